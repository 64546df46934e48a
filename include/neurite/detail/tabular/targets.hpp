// Infers the task from a target column, and learns its classes, the positive class and the costs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/tabular/categories.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table.hpp"
#include "neurite/tabular/table_options.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns `classify` for text, for at most two values, or for a few recurring values that look like labels.
inline TableTask infer_task(const Column& target, std::span<const Index> rows) {
  if (target.is_text()) return TableTask::classify;
  constexpr Index max_class_count = 20;
  constexpr Index min_mean_class_size = 5;
  std::set<double> values;
  bool has_numeric_code = false;
  for (const Index row : rows) {
    const bool is_new = values.insert(target.values[row]).second;
    if (is_new && is_numeric_code(target.text(row))) has_numeric_code = true;
    if (std::ssize(values) > max_class_count) return TableTask::regress;
  }
  // Leading zeros, or 1.1 beside 1.10, show that the numbers are labels.
  const Index label_count = Categories::learn(target, rows, max_class_count + 1, false).size();
  const bool are_labels = has_numeric_code || label_count > std::ssize(values) ||
                          std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
  const bool is_classification = label_count <= 2 || (are_labels && label_count <= max_class_count &&
                                                      std::ssize(rows) >= min_mean_class_size * label_count);
  return is_classification ? TableTask::classify : TableTask::regress;
}

/// Checks a text target for missing-value words that could be classes: None always, and NA if it is in a fifth of
/// the rows or all the classes are two capital letters.
/// @throws Error if there is such a word.
inline void check_missing_words(const Table& table, const Column& target) {
  const auto is_boolean = [](const std::string& name) { return parse_boolean(name).has_value(); };
  if (!target.is_text() || std::ranges::all_of(target.categories, is_boolean)) return;
  const auto is_two_capitals = [](const std::string& name) {
    return name.size() == 2 && std::ranges::all_of(name, [](char c) { return c >= 'A' && c <= 'Z'; });
  };
  for (const auto& [index, word] : std::views::enumerate(target.source_texts)) {
    const auto spelling_number = static_cast<std::uint32_t>(index + 1);
    const Index count = std::ranges::count(target.source_text_ids, spelling_number);
    const bool is_ambiguous =
        is_keyword(word, {"none"}) ||
        (is_keyword(word, {"na"}) &&
         (5 * count >= table.rows() || std::ranges::all_of(target.categories, is_two_capitals)));
    if (count == 0 || !is_ambiguous) continue;
    const Index row = std::ranges::find(target.source_text_ids, spelling_number) - target.source_text_ids.begin();
    table.get_origins().throw_cell_error(
        target.name,
        {{row},
         format_text("{0} is ambiguous: in {1} rows it could be a class or a missing value. To keep it as a class, "
                     "quote it or "
                     "add {2} to CsvOptions::text_columns; to exclude the rows, add {0} to CsvOptions::missing",
                     quote(word), count, quote(target.name)),
         word,
         {{"CsvOptions::text_columns", target.name}, {"CsvOptions::missing", word}}});
  }
}

/// Returns the index of the class `name`, which is the value of `parameter`.
/// @throws Error if there is no such class.
inline Index require_class_index(const Schema& schema, const char* parameter, const std::string& name) {
  const int class_index = schema.classes.find(name);
  if (class_index < 0) {
    throw_detailed_error({.parameter = parameter, .value = name}, "{} names the class {}; expected one of {}",
                         parameter, quote(name), format_list(schema.classes.names()));
  }
  return class_index;
}

/// Of two classes, returns the larger number or an affirmative word; otherwise the rarest class, the last of a tie.
inline Index select_default_positive_class(const Categories& classes, std::span<const int> class_indices,
                                           std::span<const Index> rows) {
  if (classes.is_numeric() && classes.size() == 2) return 1;
  for (const char* word : {"yes", "true", "y", "positive", "signal"}) {
    if (classes.size() == 2 && classes.find(word) >= 0) return classes.find(word);
  }
  std::vector<Index> counts(classes.size());
  for (const Index row : rows) ++counts[class_indices[row]];
  return counts.rend() - 1 - std::min_element(counts.rbegin(), counts.rend());
}

/// Fills in the schema's classes, positive class and costs. Returns the class index of every row of the table.
inline std::vector<int> learn_classes(Schema& schema, const Column& target, std::span<const Index> rows,
                                      const TableOptions& options) {
  schema.classes = Categories::learn(target, rows, Schema::max_classes + 1, options.keep_case);
  constexpr Index min_checked_class_count = 21;  // fewer classes are accepted however few rows they have
  const Index class_count = schema.classes.size();
  const ErrorDetails details{.column = target.name};
  if (class_count == 1) {
    throw_detailed_error(details, "the target {} is {} in every row; a classifier needs at least two classes",
                         quote(target.name), quote(schema.classes.names()[0]));
  }
  if (class_count > Schema::max_classes) {
    throw_detailed_error(details, "the target {} has more than {} distinct values, which is the limit for classes",
                         quote(target.name), Schema::max_classes);
  }
  if (class_count >= min_checked_class_count && 2 * class_count > std::ssize(rows)) {
    throw_detailed_error(details, "the target {} has {} distinct values in {} rows, too many to be classes",
                         quote(target.name), class_count, rows.size());
  }
  std::vector<int> class_indices = schema.classes.codes(target);
  schema.positive = options.positive.empty()
                        ? select_default_positive_class(schema.classes, class_indices, rows)
                        : require_class_index(schema, "TableOptions::positive", options.positive);
  if (!options.costs.empty()) schema.costs.assign(class_count, 1);
  for (const auto& [name, cost] : options.costs) {
    check_positive(format_text("TableOptions::costs[{}]", quote(name)).c_str(), cost);
    schema.costs[require_class_index(schema, "TableOptions::costs", name)] = cost;
  }
  return class_indices;
}

}  // namespace neurite::inline NEURITE_ABI::detail
