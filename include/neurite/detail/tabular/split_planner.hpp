// Infers the groups and the order of a table's rows. Every split, fold and validation set follows the result.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/column_statistics.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/tabular/column_profile.hpp"
#include "neurite/detail/tabular/input_learning.hpp"
#include "neurite/detail/tabular/table_columns.hpp"
#include "neurite/detail/tabular/time_order.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table.hpp"
#include "neurite/tabular/table_options.hpp"

namespace neurite::inline NEURITE_ABI::detail {

struct SplitDescription {
  TableSplit kind;                // never automatic
  std::vector<Index> group_keys;  // for every row of the table
  std::vector<std::string> reasons;
};

/// Sorts the table's rows if they have an order, and finalizes the roles that depend on the split.
class SplitPlanner {
 public:
  SplitPlanner(const Table& table, TableColumns& columns, const TableOptions& options)
      : table_(table), columns_(columns), options_(options), kind_(options.split) {}

  SplitDescription make_plan() {
    select_time_axis();
    select_group_column();
    check_has_inputs();
    group_duplicates();
    if (kind_ == TableSplit::automatic) select_undated_kind();
    if (is_ordered()) mark_time_trends();
    std::vector<Index> group_keys = make_index_range(table_.rows());
    const std::vector<Index> order = groups_.sort_rows_by_group(std::ssize(columns_.rows));
    for (const auto [previous, position] : std::views::pairwise(order)) {
      if (groups_[previous] == groups_[position])
        group_keys[columns_.rows[position]] = group_keys[columns_.rows[previous]];
    }
    if (kind_ == TableSplit::blocks)
      columns_.rows = sort_for_block_split(std::move(columns_.rows), columns_.class_indices,
                                           columns_.partial_schema.classes.size());
    if (reasons_.empty())
      reasons_.emplace_back(options_.split == TableSplit::automatic ? "no evidence of groups or of a time order"
                                                                    : "as requested");
    return {kind_, std::move(group_keys), std::move(reasons_)};
  }

 private:
  /// Fewer rows than this give no reliable evidence of an order.
  static constexpr Index min_ordered_row_count = 50;

  /// From this intraclass correlation on, each group has one label.
  static constexpr double fixed_label_similarity = 0.95;

  /// The rows before the default test set, which is the last fifth.
  Index count_early_rows() const { return count_rows() * 4 / 5; }

  bool is_ordered() const { return kind_ == TableSplit::blocks || kind_ == TableSplit::time; }
  Index count_rows() const { return std::ssize(columns_.rows); }

  void select_time_axis() {
    if (!options_.time.empty()) {
      PlannedColumn& column = columns_.get_column(options_.time);
      columns_.parse_column(column, options_);
      if (column.get_parsed().is_text())
        throw_detailed_error(
            {.parameter = "TableOptions::time", .value = options_.time, .column = column.source->name},
            "TableOptions::time is {}, which has text such as {}; expected dates or numbers",
            quote(column.source->name), quote(column.get_parsed().categories[0]));
      if (kind_ != TableSplit::automatic && !is_ordered()) {
        const char* kind_name = kind_ == TableSplit::random ? "random" : "stratified";
        throw_detailed_error({.parameter = "TableOptions::split", .value = kind_name},
                             "TableOptions::split is {}; expected time or blocks when TableOptions::time is set",
                             kind_name);
      }
      axis_ = TimeAxis{column.get_parsed(), {column.source->name}};
      reasons_.push_back(format_text("the rows are ordered by {}, as requested", quote(column.source->name)));
    } else if (kind_ == TableSplit::automatic || is_ordered()) {
      double max_dependence = is_ordered() ? -1 : 0;
      for (TimeAxis& axis : find_time_axes(columns_)) {
        const double dependence = measure_time_dependence(columns_, axis);
        if (dependence <= max_dependence) continue;
        max_dependence = dependence;
        axis_ = std::move(axis);
      }
      if (axis_)
        reasons_.push_back(format_text(
            "the rows are ordered by {}{}", format_list(axis_->column_names),
            is_ordered() ? ""
                         : format_text(", along which they have an autocorrelation of {:.2f}", max_dependence)));
    }
    if (!axis_) return;
    columns_.rows = sort_by_time(std::move(columns_.rows), axis_->times);
    groups_ = group_by_value(axis_->times, columns_.rows, true);
    if (kind_ == TableSplit::automatic)
      kind_ = options_.time.empty() && has_late_class() ? TableSplit::blocks : TableSplit::time;
  }

  /// Whether a class of ten or more rows first appears in the last fifth, where training would never see it.
  bool has_late_class() const {
    constexpr Index min_class_size = 10;
    std::vector<Index> counts(columns_.partial_schema.classes.size());
    if (counts.empty()) return false;
    for (const Index row : columns_.rows) ++counts[columns_.class_indices[row]];
    for (const Index row : columns_.rows | std::views::take(count_early_rows()))
      counts[columns_.class_indices[row]] = 0;
    return std::ranges::max(counts) >= min_class_size;
  }

  /// Returns the minimum intraclass correlation of the target series.
  double measure_target_similarity(const RowGroups& groups) const {
    double similarity = 1;
    for (const std::vector<double>& series : make_target_series(columns_, columns_.rows))
      similarity = std::min(similarity, compute_intraclass_correlation(series, groups));
    return similarity;
  }

  /// Whether the rows that share a value share the target and resemble each other in the other inputs, as the
  /// samples from one patient do. A model would then recognize the value from the other inputs.
  bool acts_as_identifier(const PlannedColumn& candidate, const RowGroups& groups) const {
    constexpr Index min_group_count = 10;
    constexpr double min_target_similarity = 0.7;
    constexpr double max_order_correlation = 0.3;
    constexpr double min_input_similarity = 0.5;
    constexpr double max_input_count = 32;
    // An input that is constant within groups is an attribute of a category, as a town's latitude is.
    constexpr double attribute_similarity = 0.9999;
    const Index missing_count =
        std::ranges::count_if(columns_.rows, [&](Index row) { return candidate.get_parsed().is_missing(row); });
    const Index group_count = groups.count_groups(count_rows()) - missing_count;
    if (group_count < min_group_count || 3 * group_count > 2 * count_rows()) return false;
    const double target_similarity = measure_target_similarity(groups);
    if (target_similarity < min_target_similarity) return false;
    // A quantity also groups similar rows, but then its order matters too.
    const bool has_fixed_labels = !columns_.class_indices.empty() && target_similarity >= fixed_label_similarity;
    const double order_correlation =
        compute_correlation(gather_values(candidate.get_parsed().values, columns_.rows),
                            gather_values(columns_.first_target, columns_.rows));
    if (!candidate.get_parsed().is_text() && std::abs(order_correlation) > max_order_correlation) return false;
    double similarity_sum = 0;
    double input_count = 0;
    for (const PlannedColumn& column : columns_.columns) {
      if (column.role != ColumnRole::quantity || &column == &candidate || input_count == max_input_count) continue;
      const double similarity =
          compute_intraclass_correlation(gather_values(column.get_parsed().values, columns_.rows), groups);
      if (similarity > attribute_similarity && !has_fixed_labels) continue;
      similarity_sum += similarity;
      ++input_count;
    }
    return input_count >= 2 && similarity_sum >= min_input_similarity * input_count;
  }

  /// Returns the rows' partition by the column. Text is case-insensitive unless TableOptions::keep_case is set.
  RowGroups group_rows(const Column& column) const {
    if (!column.is_text() || options_.keep_case) return group_by_value(column, columns_.rows, false);
    Column folded = column;
    for (std::string& cell : folded.categories) cell = fold_case(cell);
    folded.sort_categories();
    return group_by_value(folded, columns_.rows, false);
  }

  void select_group_column() {
    PlannedColumn* selected = options_.group.empty() ? nullptr : &columns_.get_column(options_.group);
    RowGroups groups = selected != nullptr ? group_rows(selected->get_parsed()) : RowGroups();
    // Of several identifiers, the one whose rows agree most on the target would leak the most.
    double max_similarity = -2;  // below any correlation
    for (PlannedColumn& column : columns_.columns) {
      const bool is_identifier = column.role == ColumnRole::identifier;
      const bool is_candidate = is_identifier || (column.is_input() && !column.is_forced && !column.is_date() &&
                                                  !axis_ && has_integer_values(column.get_parsed()));
      if (!options_.group.empty() || !is_candidate || (is_identifier && columns_.count_inputs() == 0)) continue;
      RowGroups candidate_groups = group_rows(column.get_parsed());
      if (!is_identifier && !acts_as_identifier(column, candidate_groups)) continue;
      const double similarity = measure_target_similarity(candidate_groups);
      // In panel data the same entities recur over time, so only a label fixed for each identifier needs groups.
      if (similarity <= max_similarity ||
          (axis_ && (columns_.class_indices.empty() || similarity < fixed_label_similarity)))
        continue;
      max_similarity = similarity;
      selected = &column;
      groups = std::move(candidate_groups);
    }
    for (PlannedColumn& column : columns_.columns) {
      if (column.role != ColumnRole::identifier || &column == selected) continue;
      const bool has_recurring_values =
          2 * group_rows(column.get_parsed()).count_groups(count_rows()) <= count_rows();
      column.role = has_recurring_values ? ColumnRole::category : ColumnRole::excluded;
    }
    if (selected == nullptr) return;
    const bool is_identifier_or_category =
        selected->role == ColumnRole::identifier || selected->role == ColumnRole::category;
    const bool is_requested_input = !options_.group.empty() && selected->is_input();
    if (!selected->is_forced && (is_identifier_or_category || is_requested_input))
      selected->exclude("identifiers, which define the groups");
    reasons_.push_back(format_text("rows with the same {} stay together, in {} groups",
                                   quote(selected->source->name), groups.count_groups(count_rows())));
    groups_ = std::move(groups);  // merging with the groups of equal dates would join them all
    has_group_column_ = true;
  }

  bool has_integer_values(const Column& column) const {
    return std::ranges::none_of(columns_.rows,
                                [&](Index row) { return std::floor(column.values[row]) < column.values[row]; });
  }

  void check_has_inputs() const {
    if (columns_.count_inputs() > 0) return;
    constexpr Index max_listed_column_count = 12;
    std::string roles;
    for (const PlannedColumn& column : columns_.columns | std::views::take(max_listed_column_count))
      roles += format_text("; {}: {}", quote(column.source->name), column.description);
    throw_detailed_error({.hints = {{"TableOptions::used"}}},
                         "the table has no usable input column{}. Add a column to TableOptions::used to keep it",
                         roles);
  }

  void group_duplicates() {
    std::vector<const double*> inputs;
    for (const PlannedColumn& column : columns_.columns) {
      if (column.is_input()) inputs.push_back(column.get_parsed().values.data());
    }
    const std::vector<Index>& rows = columns_.rows;
    const RowGroups duplicates = find_duplicate_rows(
        count_rows(), std::ssize(inputs), [&](Index i, Index j) { return inputs[j][rows[i]]; },
        [&](Index i) { return columns_.first_target[rows[i]]; });
    if (duplicates.is_trivial()) return;
    groups_ = groups_.merge(duplicates);
    reasons_.push_back(format_text("identical rows stay together; copies: {}",
                                   count_rows() - duplicates.count_groups(count_rows())));
  }

  /// Without dates, the order of the file is evidence if neighboring rows resemble each other.
  void select_undated_kind() {
    constexpr double max_distance_ratio = 0.5;
    kind_ = TableSplit::stratified;
    const std::vector<double> targets = gather_values(columns_.first_target, columns_.rows);
    const bool is_sorted_by_target =
        columns_.class_indices.empty() &&
        (std::ranges::is_sorted(targets) || std::ranges::is_sorted(targets, std::greater()));
    if (groups_.count_groups(count_rows()) < min_ordered_row_count || is_sorted_by_target || has_group_column_)
      return;
    Schema schema;
    const std::vector<Index> sample_rows = subsample_rows(columns_.rows, max_sample_rows);
    for (const PlannedColumn& column : columns_.columns) {
      // A file sorted by an input resembles a series in that input alone.
      if (column.is_input() && !ColumnProfile(column.get_parsed(), sample_rows).is_monotonic())
        schema.inputs.push_back(learn_input(column, sample_rows, options_.keep_case, Scaling::clipped));
    }
    if (schema.inputs.empty()) return;
    schema.has_header = table_.has_header();
    schema.columns = table_.names();
    const double ratio =
        measure_neighbor_distance_ratio(schema, table_, columns_.rows, columns_.class_indices, groups_);
    if (ratio >= max_distance_ratio) return;
    kind_ = TableSplit::blocks;
    reasons_.push_back(format_text("neighboring rows differ only {}% as much as random ones, as in a time series",
                                   std::lround(100 * ratio)));
  }

  /// An input that only grows with time is out of range in every later row. It is clamped, and it is excluded
  /// unless the target trends with it: otherwise a model uses it only to memorize the past.
  void mark_time_trends() {
    constexpr double min_trend_correlation = 0.1;
    const std::span<const Index> early_rows = std::span(columns_.rows).first(count_early_rows());
    const std::vector<std::vector<double>> target_series = make_target_series(columns_, early_rows);
    for (PlannedColumn& column : columns_.columns) {
      if (column.role != ColumnRole::quantity) continue;
      const bool is_time_axis = axis_ && axis_->column_names[0] == column.source->name;
      if (!is_time_axis && !ColumnProfile(column.get_parsed(), columns_.rows).is_monotonic()) continue;
      column.is_time_trend = true;
      const std::vector<double> values = gather_values(column.get_parsed().values, early_rows);
      const std::vector<double> trend = column.is_date() ? remove_seasonality(values) : values;
      const auto has_trend = [&](const std::vector<double>& targets) {
        return std::abs(compute_correlation(trend, targets)) >= min_trend_correlation;
      };
      if (std::ranges::any_of(target_series, has_trend)) continue;
      column.has_magnitude_feature = !column.is_date();
      if (!column.is_date() && !column.is_forced && columns_.count_inputs() > 1)
        column.exclude("monotonic in time, and the target has no trend");
    }
  }

  const Table& table_;
  TableColumns& columns_;
  const TableOptions& options_;
  TableSplit kind_;
  std::optional<TimeAxis> axis_;
  RowGroups groups_;  // by position in columns_.rows
  bool has_group_column_ = false;
  std::vector<std::string> reasons_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
