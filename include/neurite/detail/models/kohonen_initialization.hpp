// The initial weights of a Kohonen map, unit_count x feature_count.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/linalg/principal_axes.hpp"
#include "neurite/detail/search/weighted_sampling.hpp"
#include "neurite/models/kohonen_grid.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Maps the grid onto the plane of the two leading principal axes, out to two standard deviations from the mean.
/// The grid's longer side follows the first axis.
template <Real T>
Matrix<T> initialize_units_from_pca(const ScaledRows<T>& data, const MapGrid& grid, Random& random) {
  constexpr Index max_sample_count = 2000;
  constexpr int power_iteration_count = 20;
  const std::vector<Index> rows = sample_rows_by_weight(data.weights, max_sample_count, random);
  PaddedMatrix<T> sample(std::ssize(rows), data.get_column_count());
  auto values = sample.view().map();
  for (Index i = 0; i < sample.rows(); ++i) values.row(i) = data.view().map().row(rows[i]);
  const Matrix<T> mean = values.colwise().mean();
  values.rowwise() -= mean.row(0);
  const Index axis_count = std::min<Index>(2, data.get_column_count());
  const PaddedMatrix<T> axes = compute_principal_axes<T>(sample.view(), axis_count, power_iteration_count);
  Matrix<T> unit_weights = mean.replicate(grid.unit_count(), 1);
  for (Index k = 0; k < axis_count; ++k) {
    const auto axis = axes.view().map().row(k);
    const double deviation = std::sqrt(static_cast<double>(values.lazyProduct(axis.transpose()).squaredNorm()) /
                                       static_cast<double>(sample.rows()));
    const std::size_t dimension = (grid.columns >= grid.rows) == (k == 0) ? 0 : 1;
    const double half_extent = grid.get_position(grid.unit_count() - 1)[dimension] / 2;
    for (Index unit = 0; unit < grid.unit_count() && half_extent > 0; ++unit) {
      unit_weights.row(unit) +=
          static_cast<T>(2 * deviation * (grid.get_position(unit)[dimension] / half_extent - 1)) * axis;
    }
  }
  return unit_weights;
}

/// Draws distinct rows by weight. They are repeated if there are more units than rows.
template <Real T>
Matrix<T> initialize_units_from_samples(const ScaledRows<T>& data, const MapGrid& grid, Random& random) {
  std::vector<Index> rows = sample_rows_by_weight(data.weights, grid.unit_count(), random);
  random.shuffle(rows);
  for (Index i = 0; std::ssize(rows) < grid.unit_count(); ++i) rows.push_back(Index{rows[i]});
  return gather_rows(data.view(), rows);
}

}  // namespace neurite::inline NEURITE_ABI::detail
