// Parses a table's columns, and assigns each its role in learning.
#pragma once

#include <algorithm>
#include <expected>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "neurite/detail/cells/number_parser.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/cells/time_parser.hpp"
#include "neurite/detail/cells/total_rows.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/tabular/column_profile.hpp"
#include "neurite/detail/tabular/column_roles.hpp"
#include "neurite/detail/tabular/row_weights.hpp"
#include "neurite/detail/tabular/target_leakage.hpp"
#include "neurite/detail/tabular/targets.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table.hpp"
#include "neurite/tabular/table_options.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// `identifier` is provisional: SplitPlanner makes it the group column, a category or excluded.
enum class ColumnRole { target, weight, excluded, identifier, quantity, category };

/// A column of the table, and the decisions about it.
struct PlannedColumn {
  const Column* source;
  std::shared_ptr<const Column> converted = {};  // if parsing or a missing-value code changed the source
  ColumnRole role = ColumnRole::excluded;
  std::string description = {};  // why it is excluded, or what it is
  std::vector<double> missing_codes = {};
  bool is_forced = false;  // exempt from the heuristics that exclude a column
  bool is_time_trend = false;
  bool has_magnitude_feature = true;

  const Column& get_parsed() const { return converted ? *converted : *source; }
  CellFormat get_format() const { return get_parsed().format.value_or(CellFormat{}); }
  bool is_date() const { return get_format().type == ValueType::date; }
  bool is_input() const { return role == ColumnRole::quantity || role == ColumnRole::category; }

  void exclude(std::string_view reason) {
    role = ColumnRole::excluded;
    description = format_text("left out: {}", reason);
  }
};

/// Chooses the rows, the task and each column's role. It refers to the table.
class TableColumns {
 public:
  std::vector<PlannedColumn> columns;
  std::vector<Index> rows;           // those with a target and a nonzero weight
  std::vector<double> weights;       // for every row of the table, or empty
  std::vector<int> class_indices;    // likewise; empty for regression
  std::vector<double> first_target;  // likewise: the class index, or the first target's value
  Schema partial_schema;             // without the members that are learned from training rows
  std::vector<std::string> notes;

  TableColumns(const Table& table, const TableOptions& options) : table_(&table) {
    check_at_least("table.rows()", table.rows(), 1);
    check_at_least("TableOptions::targets.size()", std::ssize(options.targets), 1);
    check_no_total_rows(table);
    for (const Column& column : table.columns()) columns.push_back({&column});
    partial_schema = {
        .columns = table.names(), .has_header = table.has_header(), .missing_cells = options.missing_cells};
    for (const std::string& name : options.used) get_column(name).is_forced = true;
    for (const std::string& name : options.ignored) get_column(name).description = "left out as requested";
    for (const std::string& name : options.categorical) categorical_columns_.insert(get_column(name).source);
    select_rows(options);
    select_task(options);
    select_inputs(options);
  }

  PlannedColumn& get_column(std::string_view name) { return columns[table_->index().get_index(name)]; }
  const PlannedColumn& get_column(std::string_view name) const { return columns[table_->index().get_index(name)]; }
  Index count_inputs() const { return std::ranges::count_if(columns, &PlannedColumn::is_input); }

  /// Returns a target's value, or the class index, for every row of the table.
  const std::vector<double>& get_target_values(Index target_index) const {
    if (partial_schema.task() == TableTask::classify) return first_target;
    return get_column(partial_schema.targets[target_index]).get_parsed().values;
  }

  /// Parses the column's cells as numbers, dates or durations if they are, and replaces its missing-value
  /// codes with NaN.
  void parse_column(PlannedColumn& column, const TableOptions& options, bool is_category = false) const {
    const auto store_parsed = [&](std::expected<Column, CellError> parsed) {
      if (!parsed) table_->get_origins().throw_cell_error(column.source->name, parsed.error());
      column.converted = std::make_shared<const Column>(std::move(*parsed));
    };
    if (column.converted) return;
    if (column.source->is_text() && !column.source->format)
      store_parsed(
          parse_text_column(*column.source, {.type = is_category ? std::optional(ValueType::text) : std::nullopt}));
    if (!column.get_parsed().is_text()) {
      column.missing_codes = options.missing_codes;
      if (!column.is_forced && !is_category)
        column.missing_codes.append_range(find_missing_codes(column.get_parsed(), rows));
      if (!column.missing_codes.empty()) {
        Column masked = column.get_parsed();
        for (const double code : column.missing_codes) std::ranges::replace(masked.values, code, missing_value);
        store_parsed(std::move(masked));
      }
    }
    if (is_category || column.get_parsed().is_verbatim) return;
    if (std::optional<CellFormat> format = infer_time_format(column.get_parsed())) {
      if (column.get_parsed().is_text()) format->date_format = options.date_format;
      store_parsed(parse_time_column(column.get_parsed(), *format));
    }
  }

 private:
  void select_rows(const TableOptions& options) {
    const auto assign_role = [&](const std::string& name, ColumnRole role,
                                 const char* description) -> PlannedColumn& {
      PlannedColumn& column = get_column(name);
      if (column.role != ColumnRole::excluded)
        throw_detailed_error({.column = column.source->name},
                             "column {} occurs twice in TableOptions::targets and TableOptions::weight",
                             quote(column.source->name));
      column.role = role;
      column.description = description;
      return column;
    };
    rows = make_index_range(table_->rows());
    for (const std::string& name : options.targets) {
      PlannedColumn& target = assign_role(name, ColumnRole::target, "target");
      partial_schema.targets.push_back(target.source->name);
      parse_column(target, options);
      if (target.get_format().type == ValueType::date ||
          (target.get_format().type == ValueType::duration && options.task == TableTask::classify)) {
        target.converted = nullptr;  // its values are classes
        parse_column(target, options, true);
      }
      check_missing_words(*table_, target.get_parsed());
      std::erase_if(rows, [&](Index row) { return target.get_parsed().is_missing(row); });
      for (const double code : target.missing_codes | std::views::drop(options.missing_codes.size())) {
        notes.push_back(format_text(
            "{0} in the target {1} is read as a missing value; add {1} to TableOptions::used to keep it",
            format_number(code), quote(target.source->name)));
      }
      partial_schema.target_columns.push_back(
          {.name = target.source->name, .missing_codes = target.missing_codes, .format = target.get_format()});
    }
    if (rows.empty()) {
      throw_detailed_error({.column = partial_schema.targets.front()}, "no row has a value for the target {}",
                           format_list(partial_schema.targets));
    }
    if (const Index count = table_->rows() - std::ssize(rows); count > 0) {
      notes.push_back(format_text("{} {} left out", count,
                                  count == 1 ? "row has no target, and is" : "rows have no target, and are"));
    }
    if (options.weight.empty()) return;
    const Column& weight_column = *assign_role(options.weight, ColumnRole::weight, "row weight").source;
    partial_schema.weight = weight_column.name;
    weights = read_row_weights(*table_, weight_column, rows, /*allow_negative=*/false);
    const auto zero_weight_count = std::erase_if(rows, [&](Index row) { return weights[row] == 0; });
    if (rows.empty())
      throw_detailed_error({.column = weight_column.name}, "every weight in column {} is 0",
                           quote(weight_column.name));
    if (zero_weight_count > 0) notes.push_back(format_text("rows of weight 0 are left out: {}", zero_weight_count));
  }

  void select_task(const TableOptions& options) {
    const Column& target = get_column(options.targets[0]).get_parsed();
    if (options.task.value_or(options.targets.size() > 1 ? TableTask::regress : infer_task(target, rows)) ==
        TableTask::classify) {
      if (options.targets.size() > 1)
        throw_detailed_error({.parameter = "TableOptions::targets"},
                             "TableOptions::targets has {} columns; expected 1 for classification",
                             options.targets.size());
      class_indices = learn_classes(partial_schema, target, rows, options);
      first_target.assign(class_indices.begin(), class_indices.end());
      add_case_folding_note(target, options);
      return;
    }
    for (const std::string& name : options.targets) {
      const Column& column = get_column(name).get_parsed();
      if (column.is_text())
        throw_detailed_error({.value = column.categories[0], .column = column.name},
                             "the target {} has text, such as {}; expected numbers for regression",
                             quote(column.name), quote(column.categories[0]));
    }
    if (!options.costs.empty() || !options.positive.empty()) {
      const char* parameter = options.costs.empty() ? "TableOptions::positive" : "TableOptions::costs";
      throw_detailed_error({.parameter = parameter},
                           "{} is set, but the task is regression; it applies only to classification", parameter);
    }
    first_target = target.values;
  }

  /// Adds a note if two of the column's values differ only in letter case.
  void add_case_folding_note(const Column& column, const TableOptions& options) {
    if (options.keep_case) return;
    std::unordered_map<std::string, const std::string*> first_variants;
    for (const std::string& cell : column.categories) {
      const auto [entry, is_new] = first_variants.emplace(fold_case(cell), &cell);
      if (is_new) continue;
      notes.push_back(
          format_text("in column {}, values that differ only in letter case are merged, such as {}; set "
                      "TableOptions::keep_case to keep them distinct",
                      quote(column.name), format_list({*entry->second, cell})));
      return;
    }
  }

  void select_inputs(const TableOptions& options) {
    const auto is_candidate = [](const PlannedColumn& column) { return column.description.empty(); };
    const bool has_one_candidate = std::ranges::count_if(columns, is_candidate) == 1;
    for (const auto& [index, column] : std::views::enumerate(columns)) {
      if (!is_candidate(column)) continue;
      const bool is_categorical = categorical_columns_.contains(column.source);
      parse_column(column, options, is_categorical);
      column.is_forced =
          column.is_forced || is_categorical || (has_one_candidate && !column.get_parsed().is_text());
      const bool is_unnamed =
          table_->has_header() && column.source->name == std::to_string(index + 1) && index == 0;
      assign_input_role(column, is_categorical, is_unnamed);
      if (column.role == ColumnRole::category) add_case_folding_note(column.get_parsed(), options);
    }
    Index input_count = count_inputs();
    for (PlannedColumn& column : columns) {
      if (!column.is_input() || column.is_forced || input_count == 1) continue;
      if (!is_target_recoding(column.get_parsed(), first_target, rows, !class_indices.empty())) continue;
      const ColumnProfile profile(column.get_parsed(), rows);
      const bool has_unit_steps =
          !column.get_parsed().is_text() && profile.distinct_count == std::ssize(rows) &&
          profile.max_value - profile.min_value == static_cast<double>(profile.distinct_count - 1);
      if (has_unit_steps) continue;  // an independent variable, of which the target is a function
      column.exclude("a one-to-one recoding of the target");
      --input_count;
    }
  }

  void assign_input_role(PlannedColumn& planned, bool is_categorical, bool is_unnamed) const {
    const Column& column = planned.get_parsed();
    const ColumnProfile profile(column, rows);
    const Index row_count = std::ssize(rows);
    if (profile.present_count == 0) return planned.exclude("empty");
    if (profile.distinct_count == 1 && profile.present_count == row_count)
      return planned.exclude("the same in every row");
    planned.role = ColumnRole::quantity;
    if (planned.get_format().type == ValueType::date || planned.get_format().type == ValueType::duration) return;

    const bool is_mostly_unique = 2 * profile.distinct_count > profile.present_count;
    const bool is_identifier = profile.is_integral && has_identifier_name(column.name);
    const bool is_code = !column.is_text() && has_numeric_codes(column, profile);
    if (column.is_text() || is_categorical || ((is_identifier || is_code) && !is_mostly_unique))
      planned.role = ColumnRole::category;
    if (planned.is_forced) return;

    const bool is_index =
        profile.is_integral && profile.distinct_count == row_count && (is_unnamed || has_index_name(column.name));
    if (!column.is_text() && (is_index || (is_row_number_sequence(profile, row_count) &&
                                           (is_identifier || !is_parameter_sweep(profile)))))
      return planned.exclude("row numbers");
    const std::optional<std::string> text_reason =
        column.is_text() ? get_text_exclusion_reason(column, profile, row_count) : std::nullopt;
    // A few ids, or those of a catalog, are categories that recur in new rows.
    constexpr Index max_category_id_count = 20;
    if (is_identifier &&
        ((profile.distinct_count > max_category_id_count && !has_catalog_name(column.name)) || is_mostly_unique)) {
      planned.exclude(text_reason.value_or("identifiers"));
      if (profile.distinct_count < profile.present_count) planned.role = ColumnRole::identifier;
    } else if (text_reason) {
      planned.exclude(*text_reason);
    }
  }

  /// Whether a sorted row number is a swept parameter, along which a regression target varies smoothly. If the file
  /// is sorted by the target, the row number leaks the target instead.
  bool is_parameter_sweep(const ColumnProfile& profile) const {
    if (!profile.is_monotonic() || !class_indices.empty()) return false;
    const std::vector<double> targets = gather_values(first_target, rows);
    constexpr double min_autocorrelation = 0.8;
    return compute_autocorrelation(targets) > min_autocorrelation && !std::ranges::is_sorted(targets) &&
           !std::ranges::is_sorted(targets, std::greater());
  }

  const Table* table_;
  std::set<const Column*> categorical_columns_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
