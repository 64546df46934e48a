/// @file
/// The base class and the single-sample predictor of the k-nearest-neighbor models.
#pragma once

#include <optional>
#include <span>

#include "neurite/data/split_options.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/core/predictor_base.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/models/knn_state.hpp"
#include "neurite/detail/models/opaque_value.hpp"
#include "neurite/models/neighbor_weights.hpp"
#include "neurite/search/neighbor_index.hpp"

namespace neurite::inline NEURITE_ABI {

/// Predicts one sample at a time without allocating: `predictor(sample)` returns the class probabilities or the
/// target values. Each thread needs its own predictor. It keeps the model's rows alive.
template <Real T, class Targets>
class KnnPredictor : public detail::PredictorBase<T> {
 public:
  /// @cond INTERNAL
  KnnPredictor(const detail::SharedState<detail::KnnState<T, Targets>>& state, Index k);
  /// @endcond

 private:
  friend detail::PredictorBase<T>;

  std::span<const T> predict_sample(const VectorRef<T>& sample);

  detail::SharedState<detail::KnnState<T, Targets>> state_;
  detail::OpaqueValue<detail::KnnPredictorWorkspace<T, Targets>> workspace_;
};

/// Stored rows with their labels or targets, which predict a sample by the weighted mean over its k nearest
/// neighbors. A model is immutable, and its copies share the rows.
template <Real T, class Targets>
class KnnModel {
 public:
  using Scalar = T;  ///< The type of the stored rows and the predictions.

  /// @cond INTERNAL
  // An unset `k` is selected as KnnClassifier::k describes.
  KnnModel(detail::KnnState<T, Targets> state, std::optional<Index> k, const detail::RowStructure& structure = {});
  /// @endcond

  /// Returns the number of neighbors in a prediction.
  Index k() const { return k_; }

  /// Returns the number of features in a sample.
  Index input_count() const { return index().column_count(); }

  /// Returns how the neighbors are weighted.
  NeighborWeights weighting() const { return state_->weighting; }

  /// Returns the scaler of the features.
  auto scaler(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Scaler<T>&> {
    return self.state_->scaler;
  }

  /// Returns the weights of the stored rows.
  auto row_weights(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Weights&> {
    return self.state_->row_weights;
  }

  /// Returns the search index, which holds the scaled rows.
  auto index(this auto&& self) -> detail::ViewOrCopy<decltype(self), const NeighborIndex<T>&> {
    return self.state_->index;
  }

  /// Returns a predictor for single samples.
  KnnPredictor<T, Targets> predictor() const { return {state_, k_}; }

  /// Returns `max_k` errors, from one search. Element k - 1 is the error of predicting each stored row from its k
  /// nearest other rows: the weighted misclassification rate, or the weighted mean squared error.
  /// @throws Error unless `max_k` is at least 1 and less than the number of stored rows.
  Eigen::VectorXd compute_leave_one_out_errors(Index max_k) const;

 protected:
  const detail::KnnState<T, Targets>& get_state() const { return *state_; }

  Matrix<T> predict_means(const MatrixRef<T>& x) const;

  // Returns the state with the rows `row_indices` of `x` appended, scaled as the stored rows are.
  detail::KnnState<T, Targets> make_extended_state(const MatrixRef<T>& x, std::span<const Index> row_indices,
                                                   const Weights& weights, Targets all_targets) const;

 private:
  Index select_k(const detail::RowStructure& structure) const;

  // Returns the error for each k of predicting the test rows of `split` from its training rows; or, if `split` is
  // empty, of predicting each row from all the others.
  Eigen::VectorXd compute_errors_by_k(Index max_k, const Split& split) const;

  detail::SharedState<detail::KnnState<T, Targets>> state_;
  Index k_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/knn_model_impl.hpp"
#endif
