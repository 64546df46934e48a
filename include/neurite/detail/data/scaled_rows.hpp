// The scaled copy of the training rows on which distance-based models are fitted.
#pragma once

#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The rows of nonzero weight, transformed by a scaler that is fitted to them.
template <Real T>
struct ScaledRows {
  AlignedVector<T> values;  // row-major, without padding
  Scaler<T> scaler;
  std::vector<double> weights;  // one per row, normalized to a mean of 1

  /// @throws Error if `x` is empty, a row of nonzero weight is not finite, or `sample_weights` is invalid.
  ScaledRows(const MatrixRef<T>& x, const Weights& sample_weights, Scaling scaling);

  Index get_row_count() const { return std::ssize(weights); }
  Index get_column_count() const { return scaler.column_count(); }
  MatrixView<const T> view() const {
    return {values.data(), get_row_count(), get_column_count(), get_column_count()};
  }
};

/// Returns the root mean square distance of the rows of `x` from their mean.
/// @throws Error if squared distances between the rows could overflow or underflow in T.
template <Real T>
double compute_rms_radius(MatrixView<const T> x);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/scaled_rows_impl.hpp"
#endif
