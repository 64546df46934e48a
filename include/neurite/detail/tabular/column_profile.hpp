// Statistics of a column over the usable rows, from which its role and the kind of split are inferred.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/tabular/column.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the rows' partition by the column's value. Each missing cell is its own group, unless
/// `merge_missing`.
inline RowGroups group_by_value(const Column& column, std::span<const Index> rows, bool merge_missing) {
  constexpr double max_exact_integer = 0x1p53;  // larger integers are distinguished by their source text
  std::vector<Index> keys;
  keys.reserve(rows.size());
  for (const Index row : rows) {
    const double value = column.values[row];
    if (column.is_missing(row)) {
      keys.push_back(merge_missing ? -1 : -1 - row);  // NaN bit patterns, which no value has
    } else if (std::abs(value) >= max_exact_integer && column.get_source_text_id(row) > 0) {
      keys.push_back(static_cast<Index>(std::hash<std::string>()(column.text(row))));
    } else {
      keys.push_back(make_value_key(value));
    }
  }
  return RowGroups(keys);
}

/// Summary statistics of the cells that are not missing.
struct ColumnProfile {
  Index present_count = 0;
  Index distinct_count = 0;  // exact for integers; otherwise 1 if constant, else present_count
  double min_value = max_finite<double>;
  double max_value = -max_finite<double>;
  bool is_integral = true;
  bool is_ascending = true;
  bool is_descending = true;

  ColumnProfile(const Column& column, std::span<const Index> rows) {
    double previous = 0;
    for (const Index row : rows) {
      if (column.is_missing(row)) continue;
      const double value = column.values[row];
      min_value = std::min(min_value, value);
      max_value = std::max(max_value, value);
      is_integral = is_integral && value == std::floor(value);
      is_ascending = is_ascending && (present_count == 0 || value >= previous);
      is_descending = is_descending && (present_count == 0 || value <= previous);
      previous = value;
      ++present_count;
    }
    const Index row_count = std::ssize(rows);
    if (is_integral) {
      distinct_count = group_by_value(column, rows, false).count_groups(row_count) - (row_count - present_count);
    } else {
      distinct_count = min_value < max_value ? present_count : 1;
    }
  }

  bool is_monotonic() const { return is_ascending || is_descending; }
};

/// Returns the Pearson correlation over the pairs in which both values are finite, or 0 if either side is constant.
inline double compute_correlation(std::span<const double> a, std::span<const double> b) {
  double count = 0;
  std::array<double, 2> means{};
  std::array<double, 3> moments{};  // sums of aa, bb and ab about the means, by Welford's method
  for (const auto [x, y] : std::views::zip(a, b)) {
    if (!is_finite(x) || !is_finite(y)) continue;
    const double x_delta = x - means[0];
    const double y_delta = y - means[1];
    ++count;
    means = {means[0] + x_delta / count, means[1] + y_delta / count};
    moments = {moments[0] + x_delta * (x - means[0]), moments[1] + y_delta * (y - means[1]),
               moments[2] + x_delta * (y - means[1])};
  }
  const double correlation = moments[2] / std::sqrt(moments[0]) / std::sqrt(moments[1]);
  return moments[0] > 0 && moments[1] > 0 && is_finite(correlation) ? correlation : 0;
}

/// Returns values[row] for each of `rows`.
template <class Value>
std::vector<Value> gather_values(const std::vector<Value>& values, std::span<const Index> rows) {
  return rows | std::views::transform([&](Index row) { return values[row]; }) | std::ranges::to<std::vector>();
}

/// Returns each group's mean, or NaN if none of its values is finite.
inline std::vector<double> compute_group_means(std::span<const double> values, const RowGroups& groups) {
  std::vector<double> means(groups.count_groups(std::ssize(values)), missing_value);
  std::vector<double> counts(means.size());
  for (const auto [row, value] : std::views::enumerate(values)) {
    if (!is_finite(value)) continue;
    double& mean = means[groups[row]];
    double& count = counts[groups[row]];
    ++count;
    mean = count == 1 ? value : mean + (value - mean) / count;
  }
  return means;
}

/// Returns 1 for each value above the mean, -1 for each other, and 0 for a missing one.
inline std::vector<double> compute_signs(std::vector<double> values) {
  const std::vector<Index> single_group_keys(values.size());
  const double mean = compute_group_means(values, RowGroups(single_group_keys))[0];
  for (double& value : values) {
    const double sign = value > mean ? 1 : -1;
    value = is_finite(value) ? sign : 0;
  }
  return values;
}

/// Returns the correlation between a value and a random other one of its group: 1 if each group has one value, and
/// near 0 if the values are independent of the groups.
inline double compute_intraclass_correlation(std::span<const double> values, const RowGroups& groups) {
  std::vector<double> last_in_group(groups.count_groups(std::ssize(values)), missing_value);
  std::vector<double> previous(values.size());
  std::vector<Index> order = make_index_range(std::ssize(values));
  Random().shuffle(order);
  for (const Index row : order) previous[row] = std::exchange(last_in_group[groups[row]], values[row]);
  return compute_correlation(values, previous);
}

/// Returns whether a lag-1 autocorrelation is both large enough to matter and statistically significant.
inline bool is_significant_autocorrelation(double correlation, std::size_t length) {
  constexpr double min_correlation = 0.1;
  constexpr double min_z_score = 3.5;  // the standard error is 1 / sqrt(length)
  return correlation > std::max(min_correlation, min_z_score / std::sqrt(static_cast<double>(length)));
}

/// Returns the lag-1 autocorrelation, or 0 for fewer than three values.
inline double compute_autocorrelation(std::span<const double> series) {
  return series.size() < 3 ? 0 : compute_correlation(series.subspan(1), series);
}

}  // namespace neurite::inline NEURITE_ABI::detail
