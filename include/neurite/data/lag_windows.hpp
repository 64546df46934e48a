/// @file
/// Converts a time series to a regression data set of sliding windows.
#pragma once

#include <vector>

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"

namespace neurite::inline NEURITE_ABI {

/// Builds lagged features, with which any regressor can forecast a time series. A series has one row per time step
/// and one column per variable. A feature row is the concatenation of `lags` consecutive steps, oldest first.
struct LagWindows {
  Index lags = 1;                   ///< The number of steps in a window, the current step included; at least 1.
  Index horizon = 1;                ///< The number of steps from the end of a window to its target; at least 1.
  std::vector<Index> targets = {};  ///< The indices of the columns to forecast; empty for all columns.

  /// Returns the step_count - lags - horizon + 1 windows of `series` and their targets, marked `time_ordered`.
  /// @throws Error if an option is out of range, or `series` is too short or not finite.
  template <Dense X>
  RegressionData<RealOf<X>> dataset(const X& series) const {
    return make_dataset<RealOf<X>>(series);
  }

  /// Returns the last window of `series` as one feature row, from which to forecast past the end of the series.
  /// @throws Error if `lags` is less than 1, or `series` has fewer than `lags` rows or is not finite.
  template <Dense X>
  Matrix<RealOf<X>> latest(const X& series) const {
    return make_last_window<RealOf<X>>(series);
  }

 private:
  template <Real T>
  RegressionData<T> make_dataset(const MatrixRef<T>& series) const;
  template <Real T>
  Matrix<T> make_last_window(const MatrixRef<T>& series) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/lag_windows_impl.hpp"
#endif
