// Detects whether the rows form a time series, for which a random test set would give optimistic scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/data/split.hpp"
#include "neurite/detail/cells/cell_times.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/data/column_statistics.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/splitting.hpp"
#include "neurite/detail/tabular/column_profile.hpp"
#include "neurite/detail/tabular/input_reader.hpp"
#include "neurite/detail/tabular/table_columns.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// A time for each row of the table, and the columns that it comes from.
struct TimeAxis {
  Column times;
  std::vector<std::string> column_names;
};

/// Whether the name of the column is one of `keywords`.
inline bool has_column_name(const PlannedColumn& column, std::initializer_list<std::string_view> keywords) {
  const std::vector<std::string> words = split_words(column.source->name);
  return words.size() == 1 && is_keyword(words[0], keywords);
}

/// Returns a sortable time composed from the columns named year, quarter, month, week, day and hour. Only the year
/// is required.
inline std::optional<TimeAxis> compose_time_axis(const TableColumns& table) {
  constexpr double min_calendar_year = 1000;
  constexpr double radix = 400;  // greater than any component after the year
  std::optional<TimeAxis> axis;
  for (const auto& [word, abbreviation] :
       {std::pair("year", "yr"), std::pair("quarter", "qtr"), std::pair("month", "mnth"), std::pair("week", "wk"),
        std::pair("day", "dd"), std::pair("hour", "hr")}) {
    const auto component = std::ranges::find_if(table.columns, [&](const PlannedColumn& column) {
      return column.role == ColumnRole::quantity && has_column_name(column, {word, abbreviation});
    });
    if (!axis && (component == table.columns.end() ||
                  ColumnProfile(component->get_parsed(), table.rows).min_value < min_calendar_year))
      break;
    // Week numbers wrap at the turn of the year, so they are used only directly after the year.
    if (component == table.columns.end() || (std::string_view(word) == "week" && axis->column_names.size() > 1))
      continue;
    if (!axis) axis = TimeAxis{{"", std::vector<double>(component->get_parsed().values.size())}, {}};
    for (const auto& [time, value] : std::views::zip(axis->times.values, component->get_parsed().values))
      time = radix * time + value;
    axis->column_names.push_back(component->source->name);
  }
  return axis;
}

/// Whether every time has several rows, and the largest count exceeds the smallest by at most a quarter.
inline bool is_balanced_panel(const Column& times, std::span<const Index> rows) {
  const RowGroups groups = group_by_value(times, rows, true);
  std::vector<Index> sizes(groups.count_groups(std::ssize(rows)));
  for (Index position = 0; position < std::ssize(rows); ++position) ++sizes[groups[position]];
  const auto [min_size, max_size] = std::ranges::minmax(sizes);
  constexpr Index min_entity_count = 3;
  return min_size >= min_entity_count && 4 * max_size <= 5 * min_size;
}

/// Returns the candidate time axes. A date of birth is an attribute of a row, not its timestamp.
inline std::vector<TimeAxis> find_time_axes(const TableColumns& table) {
  std::vector<TimeAxis> axes;
  for (const PlannedColumn& column : table.columns) {
    if (!column.is_input() || column.role == ColumnRole::category) continue;
    const bool is_birth = std::ranges::any_of(split_words(column.source->name), [](const std::string& word) {
      return is_keyword(word, {"birth", "birthday", "birthdate", "born", "dob"});
    });
    if ((column.is_date() && !is_birth) || has_column_name(column, {"timestamp"}))
      axes.push_back({column.get_parsed(), {column.source->name}});
  }
  // A year alone is often an attribute too, as a car's model year is, unless it indexes a panel.
  std::optional<TimeAxis> composed = compose_time_axis(table);
  if (composed && (composed->column_names.size() > 1 || is_balanced_panel(composed->times, table.rows)))
    axes.push_back(std::move(*composed));
  return axes;
}

/// Returns the rows by ascending time. Those without one come first, so that they are never tested on.
inline std::vector<Index> sort_by_time(std::vector<Index> rows, const Column& times) {
  std::ranges::stable_sort(
      rows, {}, [&](Index row) { return times.is_missing(row) ? -max_finite<double> : times.values[row]; });
  return rows;
}

/// Returns the series whose autocorrelation is evidence of order: the target's values, or for classes an indicator
/// of each of the first few.
inline std::vector<std::vector<double>> make_target_series(const TableColumns& table, std::span<const Index> rows) {
  constexpr Index max_class_count = 4;
  const Index class_count = table.partial_schema.classes.size();
  std::vector series(class_count > 2 ? std::min(class_count, max_class_count) : 1,
                     gather_values(table.first_target, rows));
  for (Index k = 0; class_count > 2 && k < std::ssize(series); ++k) {
    for (double& value : series[k]) value = value == static_cast<double>(k) ? 1 : 0;
  }
  return series;
}

/// Returns the highest lag-1 autocorrelation over the distinct times, or 0 if it is not significant. It tries the
/// target, the numeric inputs on average, and each input's product with the target, which detects drift in
/// their relation.
inline double measure_time_dependence(const TableColumns& table, const TimeAxis& axis) {
  constexpr double max_input_count = 16;
  const std::vector<Index> rows = sort_by_time(table.rows, axis.times);
  const RowGroups times = group_by_value(axis.times, rows, true);
  const auto measure_autocorrelation = [&](std::span<const double> values) {
    return compute_autocorrelation(compute_group_means(values, times));
  };
  const std::vector<std::vector<double>> target_series = make_target_series(table, rows);
  const std::vector<double> target_signs = compute_signs(target_series[0]);
  double dependence = 0;
  for (const std::vector<double>& series : target_series)
    dependence = std::max(dependence, measure_autocorrelation(series));

  double input_sum = 0;
  double input_count = 0;
  for (const PlannedColumn& column : table.columns) {
    const bool is_calendar =
        column.is_date() || has_column_name(column, {"year", "yr", "month", "mnth", "day", "hour", "hr", "week",
                                                     "season", "quarter", "timestamp"});
    if (column.role != ColumnRole::quantity || is_calendar || input_count == max_input_count) continue;
    const std::vector<double> values = gather_values(column.get_parsed().values, rows);
    input_sum += measure_autocorrelation(values);
    ++input_count;
    std::vector<double> sign_products = compute_signs(values);
    std::ranges::transform(sign_products, target_signs, sign_products.begin(), std::multiplies());
    dependence = std::max(dependence, measure_autocorrelation(sign_products));
  }
  dependence = std::max(dependence, input_sum / std::max(input_count, 1.0));
  return is_significant_autocorrelation(dependence, times.count_groups(std::ssize(rows))) ? dependence : 0;
}

/// Returns the part of the dates that the position in the year does not explain, so that seasonality is not
/// mistaken for a trend. It is the number of whole years since the first date, less the mean of that number in
/// the same month.
inline std::vector<double> remove_seasonality(const std::vector<double>& seconds) {
  // In a shorter span, too few months recur to separate the trend from seasonality.
  constexpr double min_span = 1.25 * seconds_per_year;
  double min_time = max_finite<double>;
  double max_time = -max_finite<double>;
  for (const double value : seconds | std::views::filter(is_finite<double>)) {
    min_time = std::min(min_time, value);
    max_time = std::max(max_time, value);
  }
  if (max_time - min_time < min_span) return seconds;
  std::vector<double> years = seconds;
  std::vector<Index> months;
  for (double& value : years) {
    value = (value - min_time) / seconds_per_year;
    months.push_back(is_finite(value) ? static_cast<Index>(12 * value) % 12 : -1);
    value = std::floor(value);
  }
  const RowGroups groups(months);
  const std::vector<double> means = compute_group_means(years, groups);
  for (const auto& [row, value] : std::views::enumerate(years)) value -= means[groups[row]];
  return years;
}

/// Returns the distance between a row and the next of its class, over that between random rows of a class: near 1
/// for independent rows. `class_indices` has a class for each row of the table, or is empty.
inline double measure_neighbor_distance_ratio(const Schema& schema, const Table& table, std::span<const Index> rows,
                                              std::span<const int> class_indices, const RowGroups& groups) {
  constexpr Index max_pair_count = 1000;
  std::vector<Index> distinct_rows;  // copies of a row, and rows of one group, are not evidence of order
  for (const auto [position, row] : std::views::enumerate(rows)) {
    if (groups[position] == std::ssize(distinct_rows)) distinct_rows.push_back(row);
  }
  const std::vector<std::vector<Index>> shuffled =
      make_strata(distinct_rows, class_indices, SplitKind::stratified, 0);
  std::vector<std::vector<Index>> ordered = shuffled;
  for (std::vector<Index>& sequence : ordered) std::ranges::sort(sequence);
  const std::vector<InputReader> readers = schema.make_readers(table);
  Matrix<double> features(2, schema.feature_count());
  const auto sum_distances = [&](const std::vector<std::vector<Index>>& sequences) {
    double total = 0;
    for (const std::vector<Index>& sequence : sequences) {
      const Index step_count = std::max<Index>(std::ssize(sequence) - 1, 0);
      const Index pair_count =
          std::min(step_count, ceil_div(max_pair_count * step_count, std::ssize(distinct_rows)));
      for (Index i = 0; i < pair_count; ++i) {
        const Matrix<double> raw_values = Schema::read_raw_values(
            readers, std::span(sequence).subspan(get_jittered_index(i, pair_count, step_count), 2));
        schema.encode(make_view(raw_values), make_view(features));
        total += (features.row(0) - features.row(1)).norm();
      }
    }
    return total;
  };
  const double random_total = sum_distances(shuffled);
  return random_total > 0 ? sum_distances(ordered) / random_total : 1;
}

/// Returns the row order for a split into contiguous blocks. It is the given one, unless the last fifth would lack
/// some class or hold most of one; then the classes are interleaved, so that a block is a contiguous part of each.
inline std::vector<Index> sort_for_block_split(std::vector<Index> rows, std::span<const int> class_indices,
                                               Index class_count) {
  if (class_indices.empty()) return rows;
  std::vector<double> class_sizes(class_count);
  std::vector<double> tail_counts(class_count);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ++class_sizes[class_indices[rows[i]]];
    if (5 * i >= 4 * rows.size()) ++tail_counts[class_indices[rows[i]]];
  }
  constexpr double max_tail_fraction = 0.5;
  constexpr double min_tail_fraction = 0.04;
  constexpr double min_class_size = 10;  // a smaller class can be absent from the last fifth by chance
  const auto is_spread_evenly = [&](Index k) {
    return tail_counts[k] <= max_tail_fraction * class_sizes[k] &&
           (tail_counts[k] >= min_tail_fraction * class_sizes[k] || class_sizes[k] < min_class_size);
  };
  if (std::ranges::all_of(std::views::iota(Index{0}, class_count), is_spread_evenly)) return rows;
  std::vector<double> seen_counts(class_count);
  std::vector<double> relative_ranks(class_indices.size());
  for (const Index row : rows) {
    const int class_index = class_indices[row];
    relative_ranks[row] = seen_counts[class_index] / std::max(class_sizes[class_index] - 0.5, 0.5);
    ++seen_counts[class_index];
  }
  std::ranges::stable_sort(rows, {}, [&](Index row) { return relative_ranks[row]; });
  return rows;
}

}  // namespace neurite::inline NEURITE_ABI::detail
