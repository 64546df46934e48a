// Definitions for core/inputs.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API void Labels::throw_out_of_range(const std::string& label, Index row) {
  detail::throw_detailed_error({.parameter = "labels", .value = label, .row = row},
                               "labels has {} at row {} (0-based); expected a value in the range of int", label,
                               row);
}

NEURITE_API void Weights::validate(Index row_count, bool allow_negative) const {
  if (!has_values()) return;
  detail::check_row_count("weights", std::ssize(values_), "the data", row_count);
  detail::check_finite_values<double>("weights", {values_.data(), row_count, 1, 1});
  const double scale = std::max(get_max_magnitude(), 1.0);  // keeps the sum finite
  double scaled_sum = 0;
  for (Index i = 0; i < row_count; ++i) {
    if (values_[i] < 0 && !allow_negative) {
      detail::throw_detailed_error(
          {.parameter = "weights", .value = detail::format_text("{}", values_[i]), .row = i},
          "row {} (0-based) has the negative weight {}; expected at least 0, because the loss has no minimum "
          "otherwise: remove such rows or set their weight to 0",
          i, values_[i]);
    }
    scaled_sum += values_[i] / scale;
  }
  if (scaled_sum <= 0) {
    detail::throw_detailed_error({.parameter = "weights"}, "the sum of the weights is {}; expected a value above 0",
                                 scaled_sum * scale);
  }
}

NEURITE_API std::vector<double> Weights::get_positive_values(Index row_count) const {
  validate(row_count);
  for (Index i = 0; i < std::ssize(values_); ++i) {
    if (values_[i] > 0) continue;
    detail::throw_detailed_error({.parameter = "weights", .value = detail::format_text("{}", values_[i]), .row = i},
                                 "weights has {} at row {} (0-based); expected a value above 0 for a stored row",
                                 values_[i], i);
  }
  return has_values() ? values_ : std::vector<double>(row_count, 1);
}

NEURITE_API Weights Weights::get_normalized() const {
  if (std::ranges::all_of(values_, [&](double weight) { return weight == values_[0]; })) return {};
  const double max_magnitude = get_max_magnitude();
  std::vector<double> normalized = values_;
  for (double& weight : normalized) weight /= max_magnitude;
  return normalized;
}

NEURITE_API double Weights::get_max_magnitude() const {
  double max_magnitude = 0;
  for (const double weight : values_) max_magnitude = std::max(max_magnitude, std::abs(weight));
  return max_magnitude;
}

}  // namespace neurite::inline NEURITE_ABI
