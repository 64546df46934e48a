// Definitions for tabular/schema.hpp.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/tabular/name_index.hpp"
#include "neurite/tabular/schema.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API Index Schema::feature_count() const {
  Index total = 0;
  for (const InputColumn& input : inputs) total += input.feature_count();
  return total;
}

NEURITE_API std::vector<std::string> Schema::get_input_names() const {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const InputColumn& input : inputs) names.push_back(input.name);
  return names;
}

NEURITE_API void Schema::validate() const {
  const auto check_size = [](const char* member, Index size, Index expected_size) {
    if (size == expected_size) return;
    detail::throw_detailed_error({.parameter = member}, "{} has {} elements; expected {}", member, size,
                                 expected_size);
  };
  for (const InputColumn& input : inputs) input.validate();
  for (const InputColumn& target : target_columns) target.validate();
  if (!target_columns.empty())
    check_size("Schema::target_columns", std::ssize(target_columns), std::ssize(targets));
  detail::check_at_least("Schema::inputs.size()", std::ssize(inputs), 1);
  detail::check_at_least("Schema::targets.size()", std::ssize(targets), 1);
  check_size("Schema::baseline", std::ssize(baseline), output_count());
  check_size("Schema::target_spreads", std::ssize(target_spreads),
             task() == TableTask::regress ? output_count() : 0);
  if (!costs.empty()) check_size("Schema::costs", std::ssize(costs), classes.size());
  if (classes.size() > max_classes) {
    detail::throw_detailed_error({.parameter = "Schema::classes"},
                                 "Schema::classes has {} elements; expected at most {}", classes.size(),
                                 max_classes);
  }
  if (positive < 0 || positive >= output_count()) {
    detail::throw_detailed_error({.parameter = "Schema::positive", .value = std::to_string(positive)},
                                 "Schema::positive is {}; expected an index in [0, {})", positive, output_count());
  }
  for (const double value : baseline) detail::check_finite("Schema::baseline", value);
  for (const double spread : target_spreads) detail::check_positive("Schema::target_spreads", spread);
  for (const double cost : costs) detail::check_positive("Schema::costs", cost);
}

NEURITE_API std::vector<std::string> Schema::resolve_column_names(const std::vector<std::string>& table_names,
                                                                  bool table_has_header) const {
  const NameIndex name_index(table_names);
  const auto is_in_table = [&](const InputColumn& input) { return name_index.find(input.name) >= 0; };
  if (table_has_header && (has_header || std::ranges::any_of(inputs, is_in_table))) return table_names;
  std::vector<std::string> non_target_names = columns;
  for (const std::string& target : targets) std::erase(non_target_names, target);
  for (const auto& names : {columns, non_target_names, get_input_names()}) {
    if (names.size() == table_names.size()) return names;
  }
  detail::throw_error(
      "{} has no header, so columns are matched by position, but there are {} columns; expected all {} training "
      "columns, or the {} without the target",
      table_has_header ? "the training table" : "the table", table_names.size(), columns.size(),
      non_target_names.size());
}

NEURITE_API std::vector<const Column*> Schema::find_columns(const Table& table,
                                                            const std::vector<std::string>& names) const {
  const NameIndex name_index(resolve_column_names(table.names(), table.has_header()));
  std::vector<const Column*> found_columns;
  std::vector<std::string> absent_names;
  for (const std::string& name : names) {
    if (const Index column_index = name_index.find(name); column_index >= 0) {
      found_columns.push_back(&table.columns()[column_index]);
    } else {
      absent_names.push_back(name);
    }
  }
  if (!absent_names.empty()) {
    detail::throw_detailed_error(
        {.column = absent_names.front()}, "the model needs the column{} {}, but the table has only {}",
        absent_names.size() > 1 ? "s" : "", format_list(absent_names), format_list(name_index.names()));
  }
  return found_columns;
}

NEURITE_API InputColumn Schema::get_target_column(Index target_index) const {
  InputColumn target = target_columns.empty() ? InputColumn{targets[target_index]} : target_columns[target_index];
  target.categories = classes;
  return target;
}

NEURITE_API std::vector<detail::InputReader> Schema::make_readers(const Table& table) const {
  std::vector<detail::InputReader> readers;
  readers.reserve(inputs.size());
  for (const Column* column : find_columns(table, get_input_names()))
    readers.emplace_back(inputs[readers.size()], *column, table.get_origins());
  return readers;
}

NEURITE_API Matrix<double> Schema::read_raw_values(const std::vector<detail::InputReader>& readers,
                                                   std::span<const Index> rows) {
  Matrix<double> raw_values(rows.size(), readers.size());
  for (Index j = 0; j < raw_values.cols(); ++j) {
    for (Index i = 0; i < raw_values.rows(); ++i) raw_values(i, j) = readers[j][rows[i]];
  }
  return raw_values;
}

NEURITE_API void Schema::update_counts(const Matrix<double>& raw_values, InputCounts& counts) const {
  counts.missing.resize(inputs.size());
  counts.unseen.resize(inputs.size());
  counts.out_of_range.resize(inputs.size());
  for (Index i = 0; i < raw_values.rows(); ++i) {
    for (Index j = 0; j < raw_values.cols(); ++j) {
      const double raw_value = raw_values(i, j);
      if (!detail::is_finite(raw_value)) {
        ++counts.missing[j];
      } else if (inputs[j].is_categorical() && raw_value < 0) {
        ++counts.unseen[j];
      } else if (inputs[j].is_out_of_range(raw_value)) {
        ++counts.out_of_range[j];
      }
    }
  }
}

}  // namespace neurite::inline NEURITE_ABI
