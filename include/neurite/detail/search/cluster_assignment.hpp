// The assignment of rows to centers, for k-means and the batch Kohonen map.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/storage.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Stores the center of each row, and incrementally updates the weighted sum of each center's rows.
template <Real T>
class ClusterAssignment {
 public:
  ClusterAssignment(MatrixView<const T> x, std::span<const double> weights, Index center_count)
      : x_(x),
        weights_(weights),
        center_indices_(x.rows, unassigned),
        sums_(center_count, x.cols + 1),
        row_counts_(center_count) {}

  /// Returns a row for each center: the weighted sum of each column, followed by the sum of the weights.
  MatrixView<const double> get_sums() const { return sums_.view(); }

  void assign_row(Index row, Index center) {
    if (center_indices_[row] == center) return;
    if (center_indices_[row] != unassigned) accumulate_row(row, center_indices_[row], -1);
    accumulate_row(row, center, 1);
    center_indices_[row] = static_cast<std::int32_t>(center);
  }

 private:
  static constexpr std::int32_t unassigned = -1;

  void accumulate_row(Index row, Index center, int sign) {
    const double weight = sign * weights_[row];
    double* sums = sums_.row(center);
    const T* values = x_.row(row);
    for (Index j = 0; j < x_.cols; ++j) sums[j] += weight * static_cast<double>(values[j]);
    sums[x_.cols] += weight;
    row_counts_[center] += sign;
    if (row_counts_[center] == 0) std::fill_n(sums, x_.cols + 1, 0.0);  // only rounding error remains
  }

  MatrixView<const T> x_;
  std::span<const double> weights_;
  std::vector<std::int32_t> center_indices_;
  PaddedMatrix<double> sums_;
  std::vector<Index> row_counts_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
