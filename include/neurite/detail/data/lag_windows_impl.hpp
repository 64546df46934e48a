// Definitions for data/lag_windows.hpp.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "neurite/data/lag_windows.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/matrix_checks.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// Returns the values of `series`, which must be finite and have at least lags + horizon rows. `storage` holds them
/// if they need conversion.
template <Real T>
MatrixView<const T> read_lagged_series(const MatrixRef<T>& series, Index lags, Index horizon,
                                       AlignedVector<T>& storage) {
  check_at_least("lags", lags, 1);
  if (lags > series.rows() - horizon) {
    throw_detailed_error({.parameter = "series"}, "series has {} steps; expected at least lags ({}){}",
                         series.rows(), lags,
                         horizon > 0 ? " + horizon (" + std::to_string(horizon) + ")" : std::string());
  }
  return read_finite_matrix("series", series, storage);
}

/// Returns a matrix whose row i is the concatenation of the rows i, ..., i + lags - 1 of `steps`.
template <Real T>
Matrix<T> make_lagged_features(MatrixView<const T> steps, Index lags, Index window_count) {
  Matrix<T> features(window_count, lags * steps.cols);
  for (Index i = 0; i < window_count; ++i) {
    for (Index lag = 0; lag < lags; ++lag)
      std::copy_n(steps.row(i + lag), steps.cols, &features(i, lag * steps.cols));
  }
  return features;
}

}  // namespace detail

template <Real T>
RegressionData<T> LagWindows::make_dataset(const MatrixRef<T>& series) const {
  detail::check_at_least("horizon", horizon, 1);
  detail::AlignedVector<T> storage;
  const detail::MatrixView<const T> steps = detail::read_lagged_series(series, lags, horizon, storage);
  const std::vector<Index> target_columns = targets.empty() ? detail::make_index_range(steps.cols) : targets;
  const Index window_count = steps.rows - lags - horizon + 1;
  RegressionData<T> data{.x = detail::make_lagged_features(steps, lags, window_count),
                         .y = Matrix<T>(window_count, target_columns.size()),
                         .time_ordered = true};
  for (Index k = 0; k < data.y.cols(); ++k) {
    const Index column = target_columns[k];
    if (column < 0 || column >= steps.cols) {
      detail::throw_detailed_error({.parameter = "targets", .value = std::to_string(column)},
                                   "targets[{}] is {}; expected a column index of series, in [0, {})", k, column,
                                   steps.cols);
    }
    data.y.col(k) = steps.map().col(column).tail(window_count);
  }
  return data;
}

template <Real T>
Matrix<T> LagWindows::make_last_window(const MatrixRef<T>& series) const {
  detail::AlignedVector<T> storage;
  const detail::MatrixView<const T> steps = detail::read_lagged_series(series, lags, 0, storage);
  return detail::make_lagged_features(steps.middle_rows(steps.rows - lags, lags), lags, 1);
}

#ifdef NEURITE_COMPILED
template RegressionData<float> LagWindows::make_dataset(const MatrixRef<float>&) const;
template RegressionData<double> LagWindows::make_dataset(const MatrixRef<double>&) const;
template Matrix<float> LagWindows::make_last_window(const MatrixRef<float>&) const;
template Matrix<double> LagWindows::make_last_window(const MatrixRef<double>&) const;
#endif

}  // namespace neurite::inline NEURITE_ABI
