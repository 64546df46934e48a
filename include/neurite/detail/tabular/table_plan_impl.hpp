// Definitions for tabular/table_plan.hpp.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/tabular/column_profile.hpp"
#include "neurite/detail/tabular/schema_learner.hpp"
#include "neurite/detail/tabular/split_planner.hpp"
#include "neurite/detail/tabular/table_columns.hpp"
#include "neurite/detail/tabular/target_leakage.hpp"
#include "neurite/tabular/table_plan.hpp"

namespace neurite::inline NEURITE_ABI {

struct TablePlan::State {
  const Table& table;
  TableOptions options;
  detail::TableColumns columns;
  detail::SplitDescription split;
  std::vector<std::string> roles;

  State(const Table& source_table, TableOptions table_options)
      : table(source_table),
        options(std::move(table_options)),
        columns(table, options),
        split(detail::SplitPlanner(table, columns, options).make_plan()) {
    for (const detail::PlannedColumn& column : columns.columns) roles.push_back(describe_role(column));
  }

  SplitKind get_split_kind() const {
    if (split.kind == TableSplit::random) return SplitKind::random;
    return split.kind == TableSplit::stratified ? SplitKind::stratified : SplitKind::time_order;
  }

  /// Returns an empty vector for regression.
  std::vector<int> get_class_indices(std::span<const Index> rows) const {
    return columns.class_indices.empty() ? std::vector<int>() : detail::gather_values(columns.class_indices, rows);
  }

  std::vector<Index> get_group_keys(std::span<const Index> rows) const {
    return detail::gather_values(split.group_keys, rows);
  }

  void check_rows(std::span<const Index> rows) const {
    detail::check_at_least("rows.size()", std::ssize(rows), 1);
    std::vector<bool> is_usable(table.rows());
    for (const Index row : columns.rows) is_usable[row] = true;
    for (const Index row : rows) {
      if (row >= 0 && row < table.rows() && is_usable[row]) continue;
      detail::throw_detailed_error(
          {.parameter = "rows", .value = std::to_string(row)},
          "rows contains {}; expected the index of a row with a target and a nonzero weight", row);
    }
  }

  detail::SchemaLearner make_schema_learner(std::span<const Index> rows) const {
    check_rows(rows);
    return {columns, options, split.group_keys, rows};
  }

  std::string describe_role(const detail::PlannedColumn& planned) const {
    if (!planned.is_input()) return planned.description;
    const Column& column = planned.get_parsed();
    const CellFormat format = planned.get_format();
    const std::string unit = format.unit.value_or("");
    std::string role = format.type == ValueType::duration ? "duration" : "number";
    if (planned.role == detail::ColumnRole::category) {
      const Index category_count = Categories::learn(column, columns.rows, table.rows(), options.keep_case).size();
      role = detail::format_text("category of {} values{}", category_count,
                                 category_count > InputColumn::max_categories ? ", target-encoded" : "");
    } else if (planned.is_date()) {
      role = planned.has_magnitude_feature ? "date, as a trend and calendar cycles" : "date, as calendar cycles";
    } else if (!unit.empty()) {
      role += " in " + quote(unit);
    }
    if (planned.is_time_trend && !planned.is_date()) role += ", a time trend";
    for (const double code : planned.missing_codes | std::views::drop(options.missing_codes.size()))
      role += detail::format_text(", with {} read as missing", detail::format_number(code));
    const Index missing_count =
        std::ranges::count_if(columns.rows, [&](Index row) { return column.is_missing(row); });
    return missing_count > 0 ? detail::format_text("{}, {} missing", role, missing_count) : role;
  }
};

NEURITE_API TablePlan::TablePlan(const Table& table, TableOptions options)
    : state_(std::in_place, table, std::move(options)) {}

NEURITE_API TableTask TablePlan::task() const { return state_->columns.partial_schema.task(); }

NEURITE_API TableSplit TablePlan::get_split_kind() const { return state_->split.kind; }

NEURITE_API std::string TablePlan::get_split_reason() const {
  return state_->split.reasons | std::views::join_with(std::string_view("; ")) | std::ranges::to<std::string>();
}

NEURITE_API const std::vector<std::string>& TablePlan::get_stored_classes() const {
  return state_->columns.partial_schema.classes.names();
}

NEURITE_API const std::vector<Index>& TablePlan::get_stored_rows() const { return state_->columns.rows; }

NEURITE_API const std::vector<std::string>& TablePlan::get_stored_roles() const { return state_->roles; }

NEURITE_API const std::vector<std::string>& TablePlan::get_stored_notes() const { return state_->columns.notes; }

NEURITE_API Split TablePlan::split(double test_fraction) const {
  const std::vector<Index>& usable_rows = state_->columns.rows;
  Split result = detail::make_holdout_split(detail::make_index_range(std::ssize(usable_rows)),
                                            state_->get_class_indices(usable_rows),
                                            {0, test_fraction, state_->get_split_kind(), state_->options.seed},
                                            detail::RowGroups(state_->get_group_keys(usable_rows)));
  result.remap_indices(usable_rows);
  return result;
}

NEURITE_API std::vector<Split> TablePlan::folds(const std::vector<Index>& rows, int fold_count) const {
  state_->check_rows(rows);
  const bool is_forward_chaining = get_split_kind() == TableSplit::time;
  std::vector<Split> result =
      detail::make_k_folds(std::ssize(rows), state_->get_class_indices(rows),
                           {fold_count, state_->get_split_kind(), state_->options.seed}, is_forward_chaining,
                           detail::RowGroups(state_->get_group_keys(rows)));
  for (Split& fold : result) fold.remap_indices(rows);
  return result;
}

NEURITE_API Schema TablePlan::schema(std::span<const Index> rows) const {
  return state_->make_schema_learner(rows).learn_schema(Scaling::clipped, nullptr);
}

NEURITE_API std::vector<std::string> TablePlan::leaks(std::vector<Index> rows) const {
  constexpr std::size_t max_row_count = 20'000;
  Random(state_->options.seed).shuffle(rows);
  rows.resize(std::min(rows.size(), max_row_count));
  const Schema learned_schema = schema(rows);
  std::vector<std::string> warnings;
  std::vector<detail::ValueAndTarget> pairs(rows.size());
  for (const auto& [input, reader] :
       std::views::zip(learned_schema.inputs, learned_schema.make_readers(state_->table))) {
    for (Index k = 0; k < std::ssize(learned_schema.targets); ++k) {
      const std::vector<double>& target_values = state_->columns.get_target_values(k);
      for (const auto& [pair, row] : std::views::zip(pairs, rows))
        pair = {detail::is_finite(reader[row]) ? reader[row] : detail::max_finite<double>, target_values[row]};
      const std::optional<std::string> warning = detail::describe_leak(learned_schema, input, pairs);
      if (warning && (warnings.empty() || warnings.back() != *warning)) warnings.push_back(*warning);
    }
  }
  return warnings;
}

template <Real T, class Targets>
TablePlan::TrainingSet<T, Targets> TablePlan::make_training_set(std::span<const Index> rows,
                                                                Scaling scaling) const {
  constexpr bool is_classifier = std::same_as<Targets, Eigen::VectorXi>;
  if (is_classifier != (task() == TableTask::classify)) {
    detail::throw_detailed_error(
        {.parameter = "learner", .hints = {{"TableOptions::task", is_classifier ? "classify" : "regress"}}},
        "the task is to {}, but learner is a {}; set TableOptions::task", is_classifier ? "regress" : "classify",
        is_classifier ? "classifier" : "regressor");
  }
  const detail::SchemaLearner schema_learner = state_->make_schema_learner(rows);
  std::vector<Matrix<double>> out_of_fold_encodings;
  TrainingSet<T, Targets> result{schema_learner.learn_schema(scaling, &out_of_fold_encodings), {}};
  Dataset<T, Targets>& data = result.data;
  data.x = schema_learner.encode_rows<T>(state_->table, result.schema, out_of_fold_encodings);
  if constexpr (is_classifier) {
    data.y = Eigen::Map<const Eigen::VectorXi>(state_->get_class_indices(rows).data(), std::ssize(rows));
  } else {
    data.y = schema_learner.get_standardized_targets(result.schema).template cast<T>();
  }
  data.weights = schema_learner.get_weights<T>();
  data.time_ordered = state_->get_split_kind() == SplitKind::time_order;
  data.groups = state_->get_group_keys(rows);
  return result;
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                                     \
  template TablePlan::TrainingSet<T, Eigen::VectorXi> TablePlan::make_training_set<T, Eigen::VectorXi>(            \
      std::span<const Index>, Scaling) const;                                                                      \
  template TablePlan::TrainingSet<T, Matrix<T>> TablePlan::make_training_set<T, Matrix<T>>(std::span<const Index>, \
                                                                                           Scaling) const;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
