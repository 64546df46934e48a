// Definitions for evaluation/overtraining.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "neurite/detail/evaluation/scored_rows.hpp"
#include "neurite/evaluation/overtraining.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// Returns the survival function of the Kolmogorov distribution, 2 sum_j (-1)^(j - 1) exp(-2 j^2 lambda^2).
inline double compute_kolmogorov_survival(double lambda) {
  constexpr double min_lambda = 0.2;  // below it the series converges slowly, and the result is almost exactly 1
  constexpr int term_count = 40;
  if (lambda < min_lambda) return 1;
  double sum = 0;
  for (int j = 1; j <= term_count; ++j) sum += (j % 2 == 1 ? 2 : -2) * std::exp(-2 * j * j * lambda * lambda);
  return std::clamp(sum, 0.0, 1.0);
}

}  // namespace detail

NEURITE_API KsTest run_kolmogorov_smirnov_test(const MatrixRef<double>& a, const MatrixRef<double>& b,
                                               const Weights& a_weights, const Weights& b_weights) {
  // With `a` as the signal and `b` as the background, the efficiencies of a ROC curve are their survival functions.
  std::vector<detail::ScoredRow> rows;
  // Returns the reciprocal of the effective sample size. `signal_indicator` is 1 or 0.
  const auto append_sample = [&](const char* name, const MatrixRef<double>& sample, const Weights& sample_weights,
                                 double signal_indicator) {
    const std::vector<double> values = detail::read_score_column(name, sample);
    sample_weights.validate(sample.rows(), /*allow_negative=*/true);
    const Weights weights = sample_weights.get_normalized();
    double weight_sum = 0;
    double squared_weight_sum = 0;
    for (Index i = 0; i < sample.rows(); ++i) {
      rows.push_back({values[i], signal_indicator * weights[i], (1 - signal_indicator) * weights[i]});
      weight_sum += weights[i];
      squared_weight_sum += weights[i] * weights[i];
    }
    return squared_weight_sum / (weight_sum * weight_sum);
  };
  const double inverse_a_size = append_sample("a", a, a_weights, 1);
  const double inverse_b_size = append_sample("b", b, b_weights, 0);

  double statistic = 0;
  const RocCurve curve = detail::make_roc_curve(std::move(rows));
  for (const RocPoint& point : curve.points) {
    statistic = std::max(statistic, std::abs(point.signal_efficiency - point.background_efficiency));
  }
  // Stephens (1970): lambda = (sqrt(n) + 0.12 + 0.11 / sqrt(n)) * statistic, with 1 / n = 1 / n_a + 1 / n_b.
  const double sqrt_n = 1 / std::sqrt(inverse_a_size + inverse_b_size);
  const double lambda = (sqrt_n + 0.12 + 0.11 / sqrt_n) * statistic;
  return {statistic, detail::compute_kolmogorov_survival(lambda)};
}

}  // namespace neurite::inline NEURITE_ABI
