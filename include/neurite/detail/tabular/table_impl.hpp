// Definitions for tabular/table.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <expected>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <span>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/number_parser.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/cells/total_rows.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/tabular/table.hpp"

namespace neurite::inline NEURITE_ABI {

namespace detail {

/// Returns the index of each cell in `classes`, or if that is empty in {no, yes} or {false, true}.
inline Eigen::VectorXi find_class_indices(const Column& column, std::span<const Index> rows,
                                          const std::vector<std::string>& classes) {
  std::map<std::string, int> indices;
  for (const auto& [index, name] : std::views::enumerate(classes)) indices.emplace(name, index);
  for (const auto& [index, name] : std::views::enumerate(classes)) indices.emplace(fold_case(name), index);
  Eigen::VectorXi labels(rows.size());
  for (const auto [position, row] : std::views::enumerate(rows)) {
    const std::string cell = column.get_source_text(row);
    if (const std::optional<bool> boolean = parse_boolean(cell); boolean && classes.empty()) {
      labels[position] = *boolean ? 1 : 0;
      continue;
    }
    const auto entry = indices.find(indices.contains(cell) ? cell : fold_case(cell));
    if (entry == indices.end() && classes.empty()) {
      throw_detailed_error(
          {.parameter = "classes", .column = column.name},
          "column {} holds text, whose labels would differ between tables; pass the class names as `classes`, the "
          "same for every table, such as the training table's column({}).categories: {}",
          quote(column.name), quote(column.name), format_list(column.categories));
    }
    if (entry == indices.end())
      throw_detailed_error({.value = cell, .row = row, .column = column.name},
                           "column {} has {} at row {} (counting from 0), but classes is {}", quote(column.name),
                           quote(cell), row, format_list(classes));
    labels[position] = entry->second;
  }
  return labels;
}

inline std::vector<std::string> collect_column_names(const std::vector<Column>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

/// @throws Error if a source text ID or a category index of the column is out of range.
inline void check_column_indices(const Column& column) {
  if (std::ranges::any_of(column.source_text_ids,
                          [&](std::uint32_t id) { return id > column.source_texts.size(); })) {
    throw_detailed_error({.column = column.name},
                         "column {} has an element of source_text_ids above {}, the size of source_texts",
                         quote(column.name), column.source_texts.size());
  }
  if (!column.is_text()) return;
  for (Index row = 0; row < std::ssize(column.values); ++row) {
    const double value = column.values[row];
    if (column.is_missing(row) || (value >= 0 && value < static_cast<double>(column.categories.size()))) continue;
    throw_detailed_error({.value = format_number(value), .row = row, .column = column.name},
                         "column {} has {} at row {}, which is not one of its categories", quote(column.name),
                         value, row);
  }
}

}  // namespace detail

NEURITE_API Table::Table(std::vector<Column> columns, bool has_header, detail::RowOrigins row_origins)
    : columns_(std::move(columns)),
      index_(detail::collect_column_names(columns_)),
      has_header_(has_header),
      origins_(std::move(row_origins)) {
  detail::check_at_least("columns.size()", std::ssize(columns_), 1);
  for (const Column& column : columns_) {
    detail::check_row_count(column.name.c_str(), std::ssize(column.values), columns_[0].name.c_str(), rows());
    detail::check_column_indices(column);
  }
}

NEURITE_API void Table::append(const Table& other) {
  if (other.columns_.size() != columns_.size())
    detail::throw_detailed_error({.parameter = "other"}, "one table has {} columns, and the next {}",
                                 columns_.size(), other.columns_.size());
  const auto has_values = [](const Column& column) {
    return std::any_of(column.values.begin(), column.values.end(), detail::is_finite<double>);
  };
  for (const Column& column : columns_) {
    const Column& other_column = other.column(column.name);
    if (column.is_text() != other_column.is_text() && has_values(column) && has_values(other_column)) {
      detail::throw_detailed_error({.column = column.name},
                                   "column {} has text in one table and numbers in another", quote(column.name));
    }
    const std::string unit = column.format.value_or(CellFormat{}).unit.value_or("");
    const std::string other_unit = other_column.format.value_or(CellFormat{}).unit.value_or("");
    const bool is_compatible = unit.empty() || other_unit.empty() ? unit != "%" && other_unit != "%"
                                                                  : detail::is_same_unit(unit, other_unit);
    if (column.format && other_column.format && !is_compatible && has_values(column) && has_values(other_column)) {
      detail::throw_detailed_error({.column = column.name},
                                   "column {} has the unit {} in one table and {} in another", quote(column.name),
                                   quote(unit), quote(other_unit));
    }
  }
  const Index row_count = rows();
  origins_.append(other.origins_, row_count);
  for (Column& column : columns_) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `other` may be this table
    const Column other_column = other.column(column.name);
    if (!has_values(column)) column.format = other_column.format;
    const auto category_offset = static_cast<double>(column.categories.size());
    for (const double value : other_column.values) column.values.push_back(value + category_offset);
    column.categories.insert(column.categories.end(), other_column.categories.begin(),
                             other_column.categories.end());
    if (!other_column.source_text_ids.empty()) column.source_text_ids.resize(row_count);
    const auto source_text_count = static_cast<std::uint32_t>(column.source_texts.size());
    for (const std::uint32_t id : other_column.source_text_ids)
      column.source_text_ids.push_back(id > 0 ? id + source_text_count : 0);
    column.source_texts.append_range(other_column.source_texts);
    column.sort_categories();
  }
}

NEURITE_API void Table::check_no_total_rows() const { detail::check_no_total_rows(*this); }

NEURITE_API std::vector<std::string> Table::names_except(const std::vector<std::string>& excluded_names) const {
  std::vector<std::string> kept_names = names();
  for (const std::string& name : excluded_names) std::erase(kept_names, column(name).name);
  return kept_names;
}

template <Real T>
Matrix<T> Table::numbers(const std::vector<std::string>& column_names) const {
  const std::vector<Index> row_indices = find_nonblank_rows();
  Matrix<T> result(row_indices.size(), column_names.size());
  for (Index j = 0; j < result.cols(); ++j) {
    const Column& source = column(column_names[j]);
    std::expected<Column, detail::CellError> parsed;
    if (source.is_text()) parsed = detail::parse_text_column(source, {.type = ValueType::number});
    if (!parsed) {
      const Index row = parsed.error().rows[0];
      ErrorDetails details = origins_.make_error_details(row);
      details.column = source.name;
      details.value = source.text(row);
      detail::throw_detailed_error(details, "column {} holds text, such as {}", quote(source.name),
                                   quote(details.value));
    }
    const std::vector<double>& values = source.is_text() ? parsed->values : source.values;
    for (Index i = 0; i < result.rows(); ++i) result(i, j) = static_cast<T>(values[row_indices[i]]);
  }
  return result;
}

NEURITE_API Eigen::VectorXi Table::labels(std::string_view name, const std::vector<std::string>& classes) const {
  const Column& source = column(name);
  const std::vector<Index> row_indices = find_nonblank_rows();
  if (source.is_text() || !classes.empty()) return detail::find_class_indices(source, row_indices, classes);
  Eigen::VectorXi result(row_indices.size());
  for (Index i = 0; i < result.size(); ++i) {
    const double value = source.values[row_indices[i]];
    if (!detail::is_finite(value) || value != std::floor(value) ||
        std::abs(value) > std::numeric_limits<int>::max()) {
      detail::throw_detailed_error(
          {.value = source.get_source_text(row_indices[i]), .row = row_indices[i], .column = source.name},
          "column {} has {} at row {} (counting from 0), which is not a class label", quote(name), value, i);
    }
    result[i] = static_cast<int>(value);
  }
  return result;
}

NEURITE_API std::vector<Index> Table::find_nonblank_rows() const {
  std::vector<Index> row_indices = detail::make_index_range(rows());
  if (columns_.size() <= 1) return row_indices;
  std::erase_if(row_indices, [&](Index row) {
    return std::ranges::all_of(columns_, [&](const Column& column) {
      return column.is_missing(row) && column.get_source_text_id(row) == 0;
    });
  });
  return row_indices;
}

#ifdef NEURITE_COMPILED
template Matrix<float> Table::numbers<float>(const std::vector<std::string>&) const;
template Matrix<double> Table::numbers<double>(const std::vector<std::string>&) const;
#endif

}  // namespace neurite::inline NEURITE_ABI
