// Definitions for models/knn_model.hpp.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "neurite/data/split_options.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/data/splitting.hpp"
#include "neurite/detail/models/neighbor_accumulator.hpp"
#include "neurite/detail/search/preprocessing.hpp"
#include "neurite/detail/search/search_types.hpp"
#include "neurite/detail/search/searcher.hpp"
#include "neurite/models/knn_model.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

template <Real T, class Targets>
struct KnnPredictorWorkspace {
  KnnPredictorWorkspace(const KnnState<T, Targets>& state, Index k)
      : searcher(state.index.get_store(), {k}, 1), accumulator(state), result(state.targets.get_column_count()) {}

  Searcher<T> searcher;
  NeighborAccumulator<Targets> accumulator;
  std::vector<T> result;
};

}  // namespace detail

template <Real T, class Targets>
KnnPredictor<T, Targets>::KnnPredictor(const detail::SharedState<detail::KnnState<T, Targets>>& state, Index k)
    : state_(state), workspace_(std::in_place, *state, k) {}

template <Real T, class Targets>
std::span<const T> KnnPredictor<T, Targets>::predict_sample(const VectorRef<T>& sample) {
  detail::KnnPredictorWorkspace<T, Targets>& workspace = *workspace_;
  T* query = workspace.searcher.get_query_buffer(0);
  const T* values = sample.read(state_->index.column_count(), query);
  detail::preprocess_row(state_->scaler, state_->index.options().metric, values, query, 0);
  workspace.searcher.search_queries(1);
  workspace.accumulator.set_neighbors(workspace.searcher.get_neighbors(0));
  workspace.accumulator.write_means(workspace.result.data());
  return workspace.result;
}

template <Real T, class Targets>
KnnModel<T, Targets>::KnnModel(detail::KnnState<T, Targets> state, std::optional<Index> k,
                               const detail::RowStructure& structure)
    : state_(std::move(state)), k_(k.value_or(1)) {
  detail::check_column_count("scaler", 1, scaler().column_count(), input_count());
  detail::check_row_count("y", state_->targets.get_row_count(), "index", index().row_count());
  if (row_weights().has_values())
    static_cast<void>(row_weights().get_positive_values(index().row_count()));  // throws if one is invalid
  NeighborIndex<T>::check_k(k_, index().row_count());
  if (!k) k_ = select_k(structure);
}

template <Real T, class Targets>
Eigen::VectorXd KnnModel<T, Targets>::compute_leave_one_out_errors(Index max_k) const {
  NeighborIndex<T>::check_k(max_k, index().row_count() - 1);
  return compute_errors_by_k(max_k, {});
}

template <Real T, class Targets>
Matrix<T> KnnModel<T, Targets>::predict_means(const MatrixRef<T>& x) const {
  Matrix<T> result(x.rows(), state_->targets.get_column_count());
  detail::for_each_neighborhood(*state_, k_, x,
                                [&](Index query_index, const auto& accumulator, auto /*neighbors*/) {
                                  accumulator.write_means(&result(query_index, 0));
                                });
  return result;
}

template <Real T, class Targets>
detail::KnnState<T, Targets> KnnModel<T, Targets>::make_extended_state(const MatrixRef<T>& x,
                                                                       std::span<const Index> row_indices,
                                                                       const Weights& weights,
                                                                       Targets all_targets) const {
  const Matrix<T> added_rows = scaler().transform(detail::gather_finite_rows("x", x, row_indices));
  const Index stored_count = index().row_count();
  Matrix<T> all_rows(stored_count + added_rows.rows(), input_count());
  all_rows << index().get_stored_rows(), added_rows;
  Eigen::VectorXd all_weights(weights.has_values() || row_weights().has_values() ? all_rows.rows() : 0);
  for (Index i = 0; i < all_weights.size(); ++i)
    all_weights[i] = i < stored_count ? row_weights()[i] : weights[row_indices[i - stored_count]];
  return {scaler(), NeighborIndex<T>(all_rows, index().options()), std::move(all_targets), all_weights,
          weighting()};
}

template <Real T, class Targets>
Index KnnModel<T, Targets>::select_k(const detail::RowStructure& structure) const {
  constexpr Index max_k = 30;
  const Index stored_count = index().row_count();
  const Matrix<T> rows = index().get_stored_rows();
  const detail::RowGroups groups = structure.resolve_groups(
      detail::make_view(rows), [&](Index row) { return state_->targets.get_first_target(row); });
  if (groups.count_groups(stored_count) < 2) return 1;
  Split split;
  if (structure.time_ordered || !groups.is_trivial()) {
    split = detail::make_holdout_split(detail::make_index_range(stored_count), {},
                                       {.kind = structure.time_ordered ? SplitKind::time_order : SplitKind::random},
                                       groups);
  }
  const Index candidate_count = split.test.empty() ? stored_count - 1 : std::ssize(split.training);
  const Eigen::VectorXd errors = compute_errors_by_k(std::min(max_k, candidate_count), split);
  Index best_index = 0;
  errors.minCoeff(&best_index);
  return best_index + 1;
}

template <Real T, class Targets>
Eigen::VectorXd KnnModel<T, Targets>::compute_errors_by_k(Index max_k, const Split& split) const {
  const bool is_leave_one_out = split.test.empty();
  const std::vector<Index> query_rows =
      is_leave_one_out ? detail::make_index_range(index().row_count()) : split.test;
  Matrix<double> errors(query_rows.size(), max_k);
  const auto record_errors = [&, accumulator = detail::NeighborAccumulator<Targets>(*state_),
                              neighbors = std::vector<detail::Candidate>()](Index i, auto candidates) mutable {
    const Index row = query_rows[i];
    accumulator.clear();
    neighbors.clear();
    for (detail::Candidate neighbor : candidates) {
      if (!is_leave_one_out) neighbor.row = static_cast<decltype(neighbor.row)>(split.training[neighbor.row]);
      if (neighbor.row == row || std::ssize(neighbors) == max_k) continue;
      accumulator.add_neighbor(neighbor);
      neighbors.push_back(neighbor);
      errors(i, std::ssize(neighbors) - 1) =
          row_weights()[row] * detail::compute_knn_loss(state_->targets, row, accumulator, neighbors);
    }
  };
  if (is_leave_one_out) {
    index().for_each_stored_row_neighbors(max_k + 1, record_errors);
  } else {
    const Matrix<T> rows = index().get_stored_rows();
    const NeighborIndex<T> training_index(rows, split.training, Scaler<T>(input_count()), index().options());
    detail::search_batch<T>(training_index.get_store(), Scaler<T>(input_count()),
                            detail::gather_rows(detail::make_view(rows), query_rows), {max_k}, record_errors);
  }
  double total_weight = 0;
  for (const Index row : query_rows) total_weight += row_weights()[row];
  return errors.colwise().sum().transpose() / total_weight;
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                          \
  template class KnnModel<T, detail::StoredLabels>;     \
  template class KnnModel<T, detail::StoredTargets<T>>; \
  template class KnnPredictor<T, detail::StoredLabels>; \
  template class KnnPredictor<T, detail::StoredTargets<T>>;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
