// The online and batch update rules of a Kohonen map.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/detail/search/cluster_assignment.hpp"
#include "neurite/models/kohonen_grid.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// `coefficient` is get_gaussian_coefficient of the radius, so the neighborhood function of two units at grid
/// distance d is h = exp(coefficient d^2).
template <Real T>
class KohonenTrainer {
  using P = Packet<T>;

 public:
  KohonenTrainer(const ScaledRows<T>& data, const MapGrid& grid, const Matrix<T>& initial_weights)
      : data_(data),
        units_(make_view(initial_weights)),
        grid_positions_(grid.unit_count(), 2),
        workspace_(distance_block_rows, grid.unit_count()),
        assignment_(data.view(), data.weights, grid.unit_count()) {
    for (Index unit = 0; unit < grid.unit_count(); ++unit) {
      const auto [x, y] = grid.get_position(unit);
      grid_positions_.row(unit) << static_cast<T>(x), static_cast<T>(y);
    }
    packed_grid_positions_ = Centers<T>(make_view(grid_positions_));
  }

  const Centers<T>& get_units() const { return units_; }

  /// Applies the online rule for one row. Returns the row's weight times its distance from the nearest unit.
  double update_online(Index row, double learning_rate, T coefficient) {
    const MatrixView<const T> sample = data_.view().middle_rows(row, 1);
    units_.compute_squared_distances(sample, workspace_.view());
    const NearestCenter<T> nearest = units_.find_nearest(workspace_.row(0));
    const T* neighborhood = compute_neighborhoods(nearest.index, 1, coefficient).data;
    const P weighted_rate = std::min(learning_rate * data_.weights[row], 1.0);
    const MatrixView<T> weights = units_.get_coordinates();
    for (Index j = 0; j < weights.cols; j += P::size) {
      const P step_size = P::load(neighborhood + j) * weighted_rate;
      for (Index k = 0; k < weights.rows; ++k) {
        const P weight = P::load(&weights(k, j));
        madd(step_size, P(sample.data[k]) - weight, weight).store(&weights(k, j));
      }
    }
    return data_.weights[row] * static_cast<double>(std::sqrt(nearest.squared_distance));
  }

  /// Runs one epoch of the batch rule. Returns the weighted sum of the rows' distances from their nearest units.
  double update_batch(std::span<const Index> rows, T coefficient) {
    nearest_units_.resize(data_.get_row_count());
    for_each_distance_row(units_, data_.view(), rows, [&](Index row, const T* squared_distances) {
      nearest_units_[row] = units_.find_nearest(squared_distances);
    });
    double distance_sum = 0;
    for (const Index row : rows) {
      assignment_.assign_row(row, nearest_units_[row].index);
      distance_sum += data_.weights[row] * static_cast<double>(std::sqrt(nearest_units_[row].squared_distance));
    }
    const Index column_count = data_.get_column_count();
    Matrix<T> sums = assignment_.get_sums().map().template cast<T>();
    PaddedMatrix<T> smoothed_sums(column_count + 1, units_.size());  // sums^T h
    for (Index first = 0; first < units_.size(); first += distance_block_rows) {
      const Index count = std::min(distance_block_rows, units_.size() - first);
      multiply_matrices<T>(make_transposed_operand<T>(make_view(sums).middle_rows(first, count)),
                           compute_neighborhoods(first, count, coefficient), smoothed_sums.view(), Epilogue::add);
    }
    for (Index unit = 0; unit < units_.size(); ++unit) {
      const T total_weight = smoothed_sums.row(column_count)[unit];
      if (total_weight > 0) {
        units_.get_coordinates().map().col(unit) =
            smoothed_sums.view().map().col(unit).head(column_count) / total_weight;
      }
    }
    return distance_sum;
  }

 private:
  /// Returns h between each of the units [first_unit, first_unit + count) and every unit, in workspace_.
  NEURITE_INLINE MatrixView<const T> compute_neighborhoods(Index first_unit, Index count, T coefficient) {
    const auto get_coefficients = [coefficient](Index) { return P(coefficient); };
    packed_grid_positions_.compute_squared_distances(make_view(grid_positions_).middle_rows(first_unit, count),
                                                     workspace_.view());
    for (Index i = 0; i < count; ++i)
      packed_grid_positions_.compute_gaussians(workspace_.row(i), 0, get_coefficients, workspace_.row(i));
    return workspace_.view().middle_rows(0, count);
  }

  const ScaledRows<T>& data_;
  Centers<T> units_;
  Matrix<T> grid_positions_;  // unit_count x 2
  Centers<T> packed_grid_positions_;
  PaddedMatrix<T> workspace_;
  ClusterAssignment<T> assignment_;
  std::vector<NearestCenter<T>> nearest_units_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
