// Checks and copies of panels. A panel has a row for each unit and a column for each sample.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/floating_point.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/kernels/range_check.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns whether every value of the panel's first sample is finite.
template <Real T>
NEURITE_INLINE bool is_first_sample_finite(MatrixView<const T> panel) {
  for (Index k = 0; k < panel.rows; ++k) {
    if (!is_finite(panel(k, 0))) return false;
  }
  return true;
}

/// Returns the index of the first sample with a non-finite value, or -1. Padding lanes are ignored.
template <Real T>
Index find_non_finite_sample(MatrixView<const T> panel) {
  if (all_finite(panel)) return -1;
  Index i = 0;
  while (is_first_sample_finite(panel.drop_left_cols(i))) ++i;
  return i;
}

/// Copies the samples of `panel` into the rows of `destination` that start at `first_row`.
template <Real T>
void copy_panel_to_rows(MatrixView<const T> panel, Matrix<T>& destination, Index first_row) {
  const MatrixView<T> rows = make_view(destination).middle_rows(first_row, panel.cols);
  for (Index k = 0; k < panel.rows; ++k) {
    for (Index i = 0; i < panel.cols; ++i) rows(i, k) = panel(k, i);
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
