// Target leakage: inputs that reveal the target because they were recorded after it.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/tabular/column_profile.hpp"
#include "neurite/tabular/column.hpp"
#include "neurite/tabular/input_column.hpp"
#include "neurite/tabular/schema.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Fewer rows than this can match the target by chance.
inline constexpr Index min_leakage_row_count = 20;

/// Whether the column is a one-to-one recoding of the target: its values map one-to-one to the classes, or it is
/// the same quantity in another unit or on a logarithmic scale. `targets` has a class index or a quantity for each
/// table row.
inline bool is_target_recoding(const Column& column, const std::vector<double>& targets,
                               std::span<const Index> rows, bool is_classification) {
  if (std::ssize(rows) < min_leakage_row_count) return false;
  // Most columns fail within their first few rows.
  constexpr std::size_t screening_row_count = 64;
  if (rows.size() > screening_row_count &&
      !is_target_recoding(column, targets, rows.first(screening_row_count), is_classification))
    return false;
  std::vector<std::pair<double, double>> pairs;
  for (const Index row : rows) {
    if (!column.is_missing(row)) pairs.emplace_back(targets[row], column.values[row]);
  }
  if (2 * pairs.size() < rows.size()) return false;
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  if (pairs.size() < 2 && rows.size() != screening_row_count) return false;
  if (std::ranges::adjacent_find(pairs, {}, &std::pair<double, double>::first) != pairs.end()) return false;
  auto values = pairs | std::views::values | std::ranges::to<std::vector>();
  if (!is_classification && !column.is_text() && pairs.size() > 1) {
    constexpr double max_unexplained_fraction = 1e-7;  // rounding, and less than any measurement's noise
    const auto quantities = pairs | std::views::keys | std::ranges::to<std::vector>();
    const auto compute_logarithms = [](const std::vector<double>& numbers) {
      return numbers | std::views::transform([](double number) { return number > 0 ? std::log(number) : 0; }) |
             std::ranges::to<std::vector>();
    };
    const double correlation = std::max({std::abs(compute_correlation(values, quantities)),
                                         std::abs(compute_correlation(compute_logarithms(values), quantities)),
                                         std::abs(compute_correlation(values, compute_logarithms(quantities)))});
    if (1 - correlation * correlation > max_unexplained_fraction) return false;
  }
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) == values.end();
}

struct ValueAndTarget {
  double value;   // the largest double if it is missing
  double target;  // a class index, or a quantity
};

/// Returns the rate at which adjacent rows' classes differ in `sorted`, divided by that rate in `shuffled`. For a
/// category, only rows with the same value count as adjacent in `sorted`.
inline double compute_unexplained_fraction(const std::vector<ValueAndTarget>& shuffled,
                                           const std::vector<ValueAndTarget>& sorted, bool is_category) {
  const auto compute_mismatch_rate = [&](const std::vector<ValueAndTarget>& rows, bool needs_equal_values) {
    double mismatch_count = 0;
    double pair_count = 0;
    for (const auto [previous, row] : std::views::pairwise(rows)) {
      if (needs_equal_values && row.value != previous.value) continue;
      if (row.target != previous.target) ++mismatch_count;
      ++pair_count;
    }
    return 2 * pair_count > static_cast<double>(rows.size()) ? mismatch_count / pair_count : max_finite<double>;
  };
  const double random_mismatch_rate = compute_mismatch_rate(shuffled, false);
  return random_mismatch_rate > 0 ? compute_mismatch_rate(sorted, is_category) / random_mismatch_rate : 1;
}

/// Returns the class that all the rows have, if they are too many for that to be chance.
inline std::optional<Index> find_pure_class(std::span<const ValueAndTarget> rows,
                                            const std::vector<double>& class_priors) {
  constexpr Index min_row_count = 15;
  constexpr double max_p_value = 1e-6;
  if (std::ssize(rows) < min_row_count ||
      std::ranges::any_of(rows, [&](const ValueAndTarget& row) { return row.target != rows[0].target; }))
    return std::nullopt;
  const auto class_index = static_cast<Index>(rows[0].target);
  return std::pow(class_priors[class_index], static_cast<double>(rows.size())) < max_p_value
             ? std::optional(class_index)
             : std::nullopt;
}

/// Returns a warning if the input leaks the target. `rows` are in random order.
inline std::optional<std::string> describe_leak(const Schema& schema, const InputColumn& input,
                                                const std::vector<ValueAndTarget>& rows) {
  if (std::ssize(rows) < min_leakage_row_count) return std::nullopt;
  std::vector<ValueAndTarget> sorted = rows;
  std::ranges::stable_sort(sorted, {}, &ValueAndTarget::value);
  const bool is_classification = schema.task() == TableTask::classify;
  const auto format_warning = [&](std::string_view evidence) {
    return format_text("column {} may leak the target: {}; exclude it unless it is known before the outcome",
                       quote(input.name), evidence);
  };
  const auto quote_class = [&](Index index) { return quote(schema.classes.names()[index]); };

  const std::span<const ValueAndTarget> present_rows(
      sorted.begin(), std::ranges::lower_bound(sorted, max_finite<double>, {}, &ValueAndTarget::value));
  const std::span<const ValueAndTarget> missing_rows = std::span(sorted).subspan(present_rows.size());
  if (is_classification && !missing_rows.empty() && input.missing_codes.empty()) {
    if (const auto index = find_pure_class(present_rows, schema.baseline))
      return format_warning("it is filled only in rows of class " + quote_class(*index));
    if (const auto index = find_pure_class(missing_rows, schema.baseline))
      return format_warning("it is empty only in rows of class " + quote_class(*index));
  }
  constexpr double max_unexplained_class_fraction = 0.02;
  constexpr double max_unexplained_variance = 1e-6;  // a legitimate input, as area is for price, leaves more
  if (is_classification &&
      compute_unexplained_fraction(rows, sorted, input.is_categorical()) < max_unexplained_class_fraction) {
    return format_warning("it alone predicts almost every row");
  }
  if (!is_classification && !input.is_categorical() && schema.inputs.size() > 1) {
    const auto gather_member = [&](double ValueAndTarget::* member) {
      return present_rows | std::views::transform(member) | std::ranges::to<std::vector>();
    };
    const double correlation =
        compute_correlation(gather_member(&ValueAndTarget::value), gather_member(&ValueAndTarget::target));
    if (std::ssize(present_rows) >= min_leakage_row_count &&
        1 - correlation * correlation < max_unexplained_variance)
      return format_warning("it is almost a multiple of the target");
  }

  constexpr double max_rare_prior = 0.2;
  if (!is_classification || schema.output_count() != 2) return std::nullopt;
  const auto have_equal_values = [](const ValueAndTarget& a, const ValueAndTarget& b) {
    return a.value == b.value;
  };
  for (const auto run : sorted | std::views::chunk_by(have_equal_values)) {
    const std::optional<Index> index = find_pure_class({run.begin(), run.end()}, schema.baseline);
    if (index && schema.baseline[*index] < max_rare_prior)
      return format_warning("one of its values always means class " + quote_class(*index));
  }
  return std::nullopt;
}

}  // namespace neurite::inline NEURITE_ABI::detail
