// The argument checks and the weighted mean that all metrics share.
#pragma once

#include "neurite/core/inputs.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Requires equal, positive row counts and valid weights, which may be negative.
inline void check_metric_arguments(Index truth_count, Index prediction_count, const Weights& weights) {
  check_at_least("the row count of truth", truth_count, 1);
  check_row_count("predicted", prediction_count, "truth", truth_count);
  weights.validate(truth_count, /*allow_negative=*/true);
}

/// Returns the weighted mean of get_value(i) for i in [0, row_count).
template <class GetValue>
double compute_weighted_mean(Index row_count, const Weights& weights, const GetValue& get_value) {
  double weighted_sum = 0;
  double total_weight = 0;
  for (Index i = 0; i < row_count; ++i) {
    weighted_sum += weights[i] * get_value(i);
    total_weight += weights[i];
  }
  return weighted_sum / total_weight;
}

}  // namespace neurite::inline NEURITE_ABI::detail
