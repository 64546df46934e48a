// Definitions for evaluation/regression.hpp.
#pragma once

#include <algorithm>
#include <cmath>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/evaluation/weighted_mean.hpp"
#include "neurite/evaluation/regression.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// Validates the arguments of a regression metric, and returns the mean over the columns of metric(y, y_hat), where
/// y is a column of `truth` and y_hat is the same column of `predicted`.
template <class Metric>
double average_column_metric(const MatrixRef<double>& truth, const MatrixRef<double>& predicted,
                             const Weights& weights, const Metric& metric) {
  check_metric_arguments(truth.rows(), predicted.rows(), weights);
  check_not_empty("truth", truth.rows(), truth.cols());
  check_column_count("predicted", predicted.rows(), predicted.cols(), truth.cols());
  AlignedVector<double> truth_storage;
  AlignedVector<double> predicted_storage;
  const MatrixView<const double> true_values = truth.read_all(truth_storage);
  const MatrixView<const double> predicted_values = predicted.read_all(predicted_storage);
  check_finite_values("truth", true_values);
  check_finite_values("predicted", predicted_values);
  double sum = 0;
  for (Index j = 0; j < truth.cols(); ++j) sum += metric(true_values.map().col(j), predicted_values.map().col(j));
  return sum / static_cast<double>(truth.cols());
}

template <class Column>
double compute_column_mse(const Column& y, const Column& y_hat, const Weights& weights) {
  return compute_weighted_mean(y.size(), weights, [&](Index i) { return (y[i] - y_hat[i]) * (y[i] - y_hat[i]); });
}

}  // namespace detail

NEURITE_API double mean_squared_error(const MatrixRef<double>& truth, const MatrixRef<double>& predicted,
                                      const Weights& weights) {
  return detail::average_column_metric(truth, predicted, weights, [&](const auto& y, const auto& y_hat) {
    return detail::compute_column_mse(y, y_hat, weights);
  });
}

NEURITE_API double rmse(const MatrixRef<double>& truth, const MatrixRef<double>& predicted,
                        const Weights& weights) {
  return std::sqrt(std::max(mean_squared_error(truth, predicted, weights), 0.0));
}

NEURITE_API double mae(const MatrixRef<double>& truth, const MatrixRef<double>& predicted, const Weights& weights) {
  return detail::average_column_metric(truth, predicted, weights, [&](const auto& y, const auto& y_hat) {
    return detail::compute_weighted_mean(y.size(), weights, [&](Index i) { return std::abs(y[i] - y_hat[i]); });
  });
}

NEURITE_API double r_squared(const MatrixRef<double>& truth, const MatrixRef<double>& predicted,
                             const Weights& weights) {
  return detail::average_column_metric(truth, predicted, weights, [&](const auto& y, const auto& y_hat) {
    // The shift by y[0] makes the variance of a constant column exactly 0.
    const double mean =
        y[0] + detail::compute_weighted_mean(y.size(), weights, [&](Index i) { return y[i] - y[0]; });
    const double variance =
        detail::compute_weighted_mean(y.size(), weights, [&](Index i) { return (y[i] - mean) * (y[i] - mean); });
    const double squared_error = detail::compute_column_mse(y, y_hat, weights);
    if (variance > 0) return 1 - squared_error / variance;
    return squared_error == 0 ? 1.0 : 0.0;
  });
}

}  // namespace neurite::inline NEURITE_ABI
