// Definitions for tabular/categories.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <ranges>
#include <utility>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/tabular/categories.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API Categories::Categories(std::vector<std::string> names, std::vector<double> numbers, bool keep_case)
    : names_(std::move(names)), numbers_(std::move(numbers)), keep_case_(keep_case) {
  if (is_numeric())
    detail::check_row_count("Categories::numbers", std::ssize(numbers_), "Categories::names", size());
  for (int index = 0; index < size(); ++index) {
    if (is_numeric()) detail::check_finite("an element of Categories::numbers", numbers_[index]);
    if (!index_by_name_.emplace(names_[index], index).second)
      detail::throw_detailed_error({.parameter = "names", .value = names_[index]},
                                   "the category {} is listed twice", quote(names_[index]));
    if (!keep_case_) index_by_folded_name_.emplace(detail::fold_case(detail::trim(names_[index])), index);
    if (const std::optional<double> value =
            get_exact_value(names_[index], is_numeric() ? std::optional(numbers_[index]) : std::nullopt)) {
      const auto [entry, is_new] = index_by_value_.emplace(*value, index);
      if (!is_new) entry->second = unseen;  // several names have this value
    }
  }
}

NEURITE_API Categories Categories::learn(const Column& column, std::span<const Index> rows, Index max_count,
                                         bool keep_case) {
  struct Entry {
    std::string name;
    double value = 0;
    Index name_count = 0;  // the rows that have exactly this name
    Index total_count = 0;
  };
  struct Occurrence {
    Index first_row;
    Index count = 0;
  };
  std::map<std::pair<double, std::uint32_t>, Occurrence> cells;  // by value and source text ID
  for (const Index row : rows) {
    if (column.is_missing(row)) continue;
    const std::pair cell(column.values[row], column.get_source_text_id(row));
    Occurrence& occurrence = cells.try_emplace(cell, Occurrence{row}).first->second;
    ++occurrence.count;
  }
  std::map<std::pair<double, std::string>, Entry> entries;  // by number if any, then by key
  for (const auto& [cell, occurrence] : cells) {
    const auto [row, count] = occurrence;
    std::string name = column.text(row);
    const double value = column.is_text() ? 0 : cell.first;
    const bool is_integer = !column.is_text() && value == std::floor(value) && get_exact_value(name, value) &&
                            !detail::is_numeric_code(name);
    std::string key = is_integer ? "" : detail::fold_case(name) + (keep_case ? '\0' + name : "");
    Entry& entry = entries[{value, std::move(key)}];
    entry.total_count += count;
    if (count > entry.name_count) entry = {std::move(name), value, count, entry.total_count};
  }
  std::vector<Entry> sorted_entries =
      entries | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  std::vector<Index> kept_indices = detail::make_index_range(std::ssize(sorted_entries));
  std::ranges::stable_sort(kept_indices, std::greater(),
                           [&](Index index) { return sorted_entries[index].total_count; });
  kept_indices.resize(std::min(std::ssize(kept_indices), max_count));
  std::ranges::sort(kept_indices);
  std::vector<std::string> names;
  std::vector<double> numbers;
  for (const Index index : kept_indices) {
    names.push_back(std::move(sorted_entries[index].name));
    if (!column.is_text()) numbers.push_back(sorted_entries[index].value);
  }
  return {std::move(names), std::move(numbers), keep_case};
}

NEURITE_API int Categories::find(std::string_view cell, std::optional<double> value) const {
  const std::string name(detail::trim(cell));
  if (const auto entry = index_by_name_.find(name); entry != index_by_name_.end()) return entry->second;
  if (const auto entry = index_by_folded_name_.find(detail::fold_case(name)); entry != index_by_folded_name_.end())
    return entry->second;
  if (detail::is_missing_word(name) || (is_numeric() && detail::is_infinity_word(name))) return missing;
  value = get_exact_value(name, value);
  const auto entry = value ? index_by_value_.find(*value) : index_by_value_.end();
  return entry == index_by_value_.end() ? unseen : entry->second;
}

NEURITE_API std::vector<int> Categories::codes(const Column& column) const {
  std::vector<std::optional<int>> index_by_source_text(column.source_texts.size());
  std::unordered_map<double, std::optional<int>> index_by_cell_value;
  std::vector<int> indices(column.values.size(), missing);
  for (Index row = 0; row < std::ssize(indices); ++row) {
    const std::uint32_t source_text_id = column.get_source_text_id(row);
    if (source_text_id == 0 && column.is_missing(row)) continue;
    std::optional<int>& index =
        source_text_id > 0 ? index_by_source_text[source_text_id - 1] : index_by_cell_value[column.values[row]];
    const bool has_value = !column.is_text() && !column.is_missing(row);
    if (!index)
      index = find(column.get_source_text(row), has_value ? std::optional(column.values[row]) : std::nullopt);
    indices[row] = *index == unseen && column.is_missing(row) ? missing : *index;
  }
  return indices;
}

NEURITE_API std::optional<double> Categories::get_exact_value(std::string_view name, std::optional<double> value) {
  constexpr double exact_integer_limit = 0x1p53;
  if (!value) value = detail::parse_boolean(name).transform([](bool boolean) { return boolean ? 1.0 : 0.0; });
  if (!value && detail::is_number(detail::classify_cell(name))) {
    const detail::NumberToken token = detail::tokenize_number(name).value_or(detail::NumberToken{});
    const char decimal = detail::classify_digits(token.digits) == detail::CellKind::comma ? ',' : '.';
    const double magnitude = detail::parse_digits(token.digits, decimal, token.unit == "%" ? -2 : 0)
                                 .value_or(detail::ParsedDigits{})
                                 .value;
    value = token.is_negative ? -magnitude : magnitude;
  }
  return value && std::abs(*value) < exact_integer_limit ? value : std::nullopt;
}

}  // namespace neurite::inline NEURITE_ABI
