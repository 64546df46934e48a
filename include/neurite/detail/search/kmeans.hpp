// The k-means algorithm: greedy k-means++ seeding, then Lloyd's iterations with Hamerly's bounds.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/detail/search/cluster_assignment.hpp"
#include "neurite/detail/search/weighted_sampling.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Selects initial centers by greedy k-means++. For each center it draws a few candidate rows, with probability
/// proportional to weight times squared distance from the nearest center so far, and keeps the one that minimizes
/// the weighted sum of those squared distances (the potential). A large data set is subsampled first.
template <Real T>
Matrix<T> select_initial_centers(MatrixView<const T> x, std::span<const double> weights, Index center_count,
                                 Random& random) {
  using P = Packet<T>;
  constexpr Index min_sample_count = 8192;
  constexpr Index samples_per_center = 16;
  const std::vector<Index> rows =
      sample_rows_by_weight(weights, std::max(min_sample_count, samples_per_center * center_count), random);
  const Index sample_count = std::ssize(rows);
  const bool is_subsampled = sample_count < x.rows;  // the sample then reflects the weights already

  // The sample is stored in narrow blocks, because the kernel would read one wide matrix with a stride of a page.
  std::vector<Centers<T>> sample_blocks;
  for (Index first = 0; first < sample_count; first += samples_per_block<T>)
    sample_blocks.emplace_back(std::min(samples_per_block<T>, sample_count - first), x.cols);
  const Index block_count = std::ssize(sample_blocks);
  AlignedVector<T> sample_weights(get_padded_size<T>(sample_count));
  for (Index i = 0; i < sample_count; ++i) {
    sample_blocks[i / samples_per_block<T>].set_center(i % samples_per_block<T>, x.row(rows[i]));
    sample_weights[i] = static_cast<T>((is_subsampled ? 1 : weights[i]) / static_cast<double>(sample_count));
  }

  const Index candidate_count = center_count < 16 ? 4 : 6;
  Matrix<T> centers(center_count, x.cols);
  Matrix<T> candidates(candidate_count, x.cols);
  PaddedMatrix<T> squared_distances(candidate_count, sample_count);
  AlignedVector<T> min_squared_distances(sample_weights.size(),
                                         1);  // 1, so that the first center is drawn by weight alone
  std::vector<double> cumulative_potentials(ceil_div(sample_count, P::size));  // up to the end of each packet

  // Returns the sample at which the cumulative potential exceeds `target`.
  const auto find_sample = [&](double target) {
    const Index packet = std::upper_bound(cumulative_potentials.begin(), cumulative_potentials.end() - 1, target) -
                         cumulative_potentials.begin();
    double sum = packet > 0 ? cumulative_potentials[packet - 1] : 0;
    Index i = packet * P::size;
    for (; i + 1 < sample_count; ++i) {
      sum += static_cast<double>(sample_weights[i] * min_squared_distances[i]);
      if (sum > target) break;
    }
    return i;
  };
  // Returns the minimum squared distances of the packet of samples at j, if `candidate` became a center.
  const auto get_updated_minima = [&](Index candidate, Index j) NEURITE_INLINE_LAMBDA {
    return min(P::load(&min_squared_distances[j]), P::load(squared_distances.row(candidate) + j));
  };

  for (Index center = 0; center < center_count; ++center) {
    double total_potential = 0;
    for (Index j = 0; j < sample_count; j += P::size) {
      total_potential +=
          static_cast<double>((P::load(&sample_weights[j]) * P::load(&min_squared_distances[j])).reduce_sum());
      cumulative_potentials[j / P::size] = total_potential;
    }
    for (Index candidate = 0; candidate < candidate_count; ++candidate)
      candidates.row(candidate) = x.map().row(rows[find_sample(random.uniform() * total_potential)]);
    if (center == 0) std::ranges::fill(min_squared_distances, max_finite<T>);

    const int thread_count = choose_thread_count(block_count, 2 * candidate_count * samples_per_block<T> * x.cols);
    parallel_for(block_count, thread_count, [&](Index block, int /*thread*/) {
      MatrixView<T> destination = squared_distances.view();
      destination.data += block * samples_per_block<T>;
      sample_blocks[block].compute_squared_distances(make_view(candidates), destination);
    });

    Index best_candidate = 0;
    T min_potential = max_finite<T>;
    for (Index candidate = 0; candidate < (center == 0 ? 1 : candidate_count); ++candidate) {
      P partial_sums = 0.0;
      for (Index j = 0; j < sample_count; j += P::size)
        partial_sums = madd(P::load(&sample_weights[j]), get_updated_minima(candidate, j), partial_sums);
      if (const T potential = partial_sums.reduce_sum(); potential < min_potential) {
        best_candidate = candidate;
        min_potential = potential;
      }
    }
    for (Index j = 0; j < sample_count; j += P::size)
      get_updated_minima(best_candidate, j).store(&min_squared_distances[j]);
    centers.row(center) = candidates.row(best_candidate);
  }
  return centers;
}

/// Lloyd's algorithm with Hamerly's bounds. Each row has a slack: a lower bound on the distance to its
/// second-nearest center minus that to its nearest, which decreases as the centers move. A row with positive slack
/// cannot change its center, so its distances are not recomputed.
template <Real T>
class LloydSolver {
 public:
  LloydSolver(MatrixView<const T> x, std::span<const double> weights, Matrix<T> initial_centers)
      : x_(x),
        centers_(std::move(initial_centers)),
        assignment_(x, weights, centers_.rows()),
        slacks_(x.rows),
        nearest_centers_(x.rows),
        active_rows_(make_index_range(x.rows)) {}

  const Matrix<T>& get_centers() const { return centers_; }

  /// Moves each center that has rows to their weighted mean. Returns the sum of the squared displacements.
  double run_iteration() {
    const Centers<T> packed_centers(make_view(centers_));
    const T rounding_margin = static_cast<T>(x_.cols + 8) * epsilon<T>;
    for_each_distance_row(packed_centers, x_, active_rows_, [&](Index row, T* squared_distances) {
      const NearestCenter<T> nearest = packed_centers.find_nearest(squared_distances);
      const NearestCenter<T> second_nearest = packed_centers.find_second_nearest(squared_distances, nearest.index);
      nearest_centers_[row] = static_cast<std::int32_t>(nearest.index);
      slacks_[row] = std::sqrt(second_nearest.squared_distance) * (1 - rounding_margin) -
                     std::sqrt(nearest.squared_distance) * (1 + rounding_margin);
    });
    for (const Index row : active_rows_) assignment_.assign_row(row, nearest_centers_[row]);

    Vector<T> displacements = Vector<T>::Zero(centers_.rows());
    for (Index center = 0; center < centers_.rows(); ++center) {
      const auto sums = assignment_.get_sums().map().row(center);
      if (sums[x_.cols] <= 0) continue;
      const auto mean = (sums.head(x_.cols) / sums[x_.cols]).template cast<T>();
      displacements[center] = (mean - centers_.row(center)).norm() * (1 + rounding_margin);
      centers_.row(center) = mean;
    }

    const T max_displacement = displacements.maxCoeff();
    active_rows_.resize(x_.rows);
    Index active_count = 0;
    for (Index row = 0; row < x_.rows; ++row) {
      slacks_[row] -= displacements[nearest_centers_[row]] + max_displacement;
      active_rows_[active_count] = row;
      active_count += slacks_[row] <= 0 ? 1 : 0;
    }
    active_rows_.resize(active_count);
    return static_cast<double>(displacements.squaredNorm());
  }

 private:
  MatrixView<const T> x_;
  Matrix<T> centers_;
  ClusterAssignment<T> assignment_;
  std::vector<T> slacks_;
  std::vector<std::int32_t> nearest_centers_;
  std::vector<Index> active_rows_;  // those without positive slack
};

}  // namespace neurite::inline NEURITE_ABI::detail
