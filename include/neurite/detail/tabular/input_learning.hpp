// Learns an input's encoding from the training rows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <span>
#include <vector>

#include "neurite/data/scaler.hpp"
#include "neurite/detail/cells/cell_times.hpp"
#include "neurite/detail/tabular/column_profile.hpp"
#include "neurite/detail/tabular/table_columns.hpp"
#include "neurite/tabular/categories.hpp"
#include "neurite/tabular/input_column.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Enables the weekday, yearly and daily features of a date, each if the training values cover its period.
inline void learn_calendar_features(InputColumn& input, std::span<const double> seconds) {
  constexpr double seconds_per_week = InputColumn::days_per_week * seconds_per_day;
  constexpr double min_yearly_span = 300 * seconds_per_day;
  constexpr double max_weekday_step = 20 * seconds_per_day;  // the weekday of monthly data is only noise
  const double span = input.max_value - input.min_value;
  const auto varies_within_period = [&](double period) {
    return std::ranges::any_of(seconds, [&](double value) { return std::fmod(value - seconds[0], period) != 0; });
  };
  const Column dates{"", {seconds.begin(), seconds.end()}};
  const Index row_count = std::ssize(seconds);
  const Index distinct_count = group_by_value(dates, make_index_range(row_count), true).count_groups(row_count);
  const double mean_step = span / static_cast<double>(distinct_count);
  input.has_weekday_features =
      span >= seconds_per_week && varies_within_period(seconds_per_week) && mean_step < max_weekday_step;
  if (span >= min_yearly_span) input.periods.append_range(std::array{seconds_per_year, seconds_per_year / 2});
  if (span >= seconds_per_day && varies_within_period(seconds_per_day))
    input.periods.append_range(std::array{seconds_per_day, seconds_per_day / 2});
}

/// Gives an indicator to each category that has at least 1% of the rows, for a column that has a target encoding.
inline void select_indicator_categories(InputColumn& input) {
  for (const auto [index, frequency] : std::views::enumerate(input.frequencies)) {
    if (frequency * InputColumn::max_categories >= 1) input.indicator_categories.push_back(static_cast<int>(index));
  }
}

/// Returns the encoding of a column, without its target encoding.
inline InputColumn learn_input(const PlannedColumn& planned, std::span<const Index> rows, bool keep_case,
                               Scaling scaling) {
  constexpr Index max_category_count = 100'000;
  const Column& column = planned.get_parsed();
  InputColumn input{.name = column.name, .missing_codes = planned.missing_codes, .format = planned.get_format()};
  std::vector<Index> present_rows(rows.begin(), rows.end());
  std::erase_if(present_rows, [&](Index row) { return column.is_missing(row); });
  input.flags_missing = present_rows.size() < rows.size();
  if (scaling != Scaling::clipped) input.clip_threshold = 0;

  if (planned.role == ColumnRole::category) {
    // A column that is empty in these rows stays categorical, with the whole table's most frequent value.
    input.categories = present_rows.empty()
                           ? Categories::learn(column, make_index_range(std::ssize(column.values)), 1, keep_case)
                           : Categories::learn(column, present_rows, max_category_count, keep_case);
    input.frequencies.resize(input.categories.size());
    const std::vector<int> category_indices = input.categories.codes(column);
    for (const Index row : present_rows) {
      if (category_indices[row] >= 0)
        input.frequencies[category_indices[row]] += 1 / static_cast<double>(present_rows.size());
    }
    return input;
  }
  if (present_rows.empty()) return input;
  const std::vector<double> values = gather_values(column.values, present_rows);
  const auto scaler =
      Scaler<double>::fit(Eigen::Map<const Vector<double>>(values.data(), std::ssize(values)), scaling);
  input.center = scaler.offset()[0];
  input.factor = scaler.factor()[0];
  input.min_value = std::ranges::min(values);
  input.max_value = std::ranges::max(values);
  input.is_time_trend = planned.is_time_trend && scaling == Scaling::clipped;
  if (planned.is_date()) learn_calendar_features(input, values);
  input.has_magnitude_feature =
      planned.has_magnitude_feature || (input.periods.empty() && !input.has_weekday_features);
  input.is_time_trend = input.is_time_trend && input.has_magnitude_feature;
  return input;
}

}  // namespace neurite::inline NEURITE_ABI::detail
