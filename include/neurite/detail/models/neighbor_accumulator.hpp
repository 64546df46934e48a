// Combines the labels or targets of a query's nearest neighbors.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "neurite/detail/models/knn_state.hpp"
#include "neurite/detail/search/distance_keys.hpp"
#include "neurite/detail/search/search_types.hpp"
#include "neurite/detail/search/searcher.hpp"
#include "neurite/search/metric.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The weighted mean of the one-hot labels or the targets of neighbors, which must be added nearest first. It
/// refers to the KnnState, which must outlive it.
template <class Targets>
class NeighborAccumulator {
 public:
  template <Real T>
  explicit NeighborAccumulator(const KnnState<T, Targets>& state)
      : targets_(&state.targets),
        row_weights_(&state.row_weights),
        weighting_(state.weighting),
        metric_(state.index.options().metric),
        totals_(state.targets.get_column_count()) {}

  void clear() {
    std::fill(totals_.begin(), totals_.end(), 0);
    total_weight_ = 0;
    nearest_distance_ = -1;
  }

  void add_neighbor(const Candidate& neighbor) {
    double weight = (*row_weights_)[neighbor.row];
    if (weighting_ == NeighborWeights::distance) {  // relative to the nearest neighbor, so that nothing overflows
      const double distance = convert_key_to_distance(metric_, neighbor.key);
      if (nearest_distance_ < 0) nearest_distance_ = distance;
      if (distance > nearest_distance_) weight *= nearest_distance_ / distance;
    }
    targets_->accumulate(neighbor.row, weight, totals_.data());
    total_weight_ += weight;
  }

  void set_neighbors(std::span<const Candidate> neighbors) {
    clear();
    for (const Candidate& neighbor : neighbors) add_neighbor(neighbor);
  }

  double get_mean(Index column) const { return totals_[column] / total_weight_; }

  template <Real T>
  void write_means(T* destination) const {
    for (Index j = 0; j < std::ssize(totals_); ++j) destination[j] = static_cast<T>(get_mean(j));
  }

 private:
  const Targets* targets_;
  const Weights* row_weights_;
  NeighborWeights weighting_;
  Metric metric_;
  std::vector<double> totals_;
  double total_weight_ = 0;
  double nearest_distance_ = -1;  // negative before the first neighbor
};

/// Returns the index of the class with the largest vote. In a tie, it is the class with the nearest neighbor.
inline int find_majority_class(const StoredLabels& labels, const NeighborAccumulator<StoredLabels>& accumulator,
                               std::span<const Candidate> neighbors) {
  int best_class = labels.row_classes[neighbors[0].row];
  for (const Candidate& neighbor : neighbors) {
    const int neighbor_class = labels.row_classes[neighbor.row];
    if (accumulator.get_mean(neighbor_class) > accumulator.get_mean(best_class)) best_class = neighbor_class;
  }
  return best_class;
}

/// Returns the 0/1 loss of predicting the stored `row` from `neighbors`.
inline double compute_knn_loss(const StoredLabels& labels, Index row,
                               const NeighborAccumulator<StoredLabels>& accumulator,
                               std::span<const Candidate> neighbors) {
  return find_majority_class(labels, accumulator, neighbors) == labels.row_classes[row] ? 0 : 1;
}

/// Returns the mean squared error, over the targets, of predicting the stored `row` from `accumulator`.
template <Real T>
double compute_knn_loss(const StoredTargets<T>& targets, Index row,
                        const NeighborAccumulator<StoredTargets<T>>& accumulator,
                        std::span<const Candidate> /*neighbors*/) {
  double squared_error = 0;
  for (Index j = 0; j < targets.column_count; ++j) {
    const double residual = accumulator.get_mean(j) - targets.get_target(row, j);
    squared_error += residual * residual;
  }
  return squared_error / static_cast<double>(targets.column_count);
}

/// Calls callback(query_index, accumulator, neighbors) with the `k` nearest neighbors of each row of `x`.
template <Real T, class Targets, class Callback>
void for_each_neighborhood(const KnnState<T, Targets>& state, Index k, const MatrixRef<T>& x,
                           const Callback& callback) {
  search_batch(state.index.get_store(), state.scaler, x, {k},
               [&, accumulator = NeighborAccumulator<Targets>(state)](Index query_index, auto neighbors) mutable {
                 accumulator.set_neighbors(neighbors);
                 callback(query_index, accumulator, neighbors);
               });
}

}  // namespace neurite::inline NEURITE_ABI::detail
