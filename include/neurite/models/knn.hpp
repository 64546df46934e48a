/// @file
/// k-nearest-neighbor classification and regression.
#pragma once

#include <optional>

#include "neurite/data/dataset.hpp"
#include "neurite/models/knn_model.hpp"
#include "neurite/search/index_options.hpp"
#include "neurite/search/metric.hpp"

namespace neurite::inline NEURITE_ABI {

/// Classifies a sample by the weighted vote of its k nearest stored rows. The prediction functions take `x` of
/// sample_count x `input_count()`, and throw Error if it has another number of columns or a non-finite value.
template <Real T>
class KnnClassifierModel : public KnnModel<T, detail::StoredLabels> {
 public:
  using KnnModel<T, detail::StoredLabels>::KnnModel;

  /// Constructs a model from `index`, whose rows are already scaled by `scaler`, and a label for each row. An unset
  /// `k` is selected as KnnClassifier::k describes.
  /// @throws Error if the sizes do not match, `k` is out of range, or a row weight is not positive.
  KnnClassifierModel(const NeighborIndex<T>& index, const Labels& labels, std::optional<Index> k,
                     NeighborWeights weighting = {}, const std::optional<Scaler<T>>& scaler = {},
                     const Weights& row_weights = {});

  /// Returns the distinct labels, in ascending order.
  auto classes(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Eigen::VectorXi>> {
    return self.get_state().targets.classes.get_labels();
  }

  /// Returns the label of each stored row.
  Eigen::VectorXi labels() const;

  /// Returns the label with the largest vote for each row. In a tie, it is that of the nearest tied neighbor.
  Eigen::VectorXi predict(const MatrixRef<T>& x) const;

  /// Returns each class's fraction of the vote, with a column for each of `classes()`.
  Matrix<T> predict_proba(const MatrixRef<T>& x) const { return this->predict_means(x); }

  /// Returns `predict_proba(x)`; for two classes, one column with the second's fraction minus the first's.
  Matrix<T> decision_function(const MatrixRef<T>& x) const;

  /// Returns a model that also stores the rows of `x`, except those of weight 0. It rebuilds the index, so add rows
  /// in batches.
  /// @throws Error if the shapes do not match, `x` is not finite, or `weights` is invalid.
  KnnClassifierModel with_rows(const MatrixRef<T>& x, const Labels& y, const Weights& weights = {}) const;
};

/// Predicts the targets of a sample as the weighted mean over its k nearest stored rows.
template <Real T>
class KnnRegressorModel : public KnnModel<T, detail::StoredTargets<T>> {
 public:
  using KnnModel<T, detail::StoredTargets<T>>::KnnModel;

  /// Constructs a model from `index`, whose rows are already scaled by `scaler`, and a row of `targets` for each.
  /// An unset `k` is selected as KnnClassifier::k describes.
  /// @throws Error if the sizes do not match, a target is not finite, `k` is out of range, or a row weight is not
  /// positive.
  KnnRegressorModel(const NeighborIndex<T>& index, const MatrixRef<T>& targets, std::optional<Index> k,
                    NeighborWeights weighting = {}, const std::optional<Scaler<T>>& scaler = {},
                    const Weights& row_weights = {});

  /// Returns the number of targets.
  Index output_count() const { return this->get_state().targets.column_count; }

  /// Returns the targets of the stored rows, row_count x `output_count()`.
  auto targets(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Matrix<T>>> {
    return Eigen::Map<const Matrix<T>>(self.get_state().targets.values.data(), self.index().row_count(),
                                       self.output_count());
  }

  /// Returns the predictions, sample_count x `output_count()`.
  /// @throws Error if `x` does not have `input_count()` columns, or has a non-finite value.
  Matrix<T> predict(const MatrixRef<T>& x) const { return this->predict_means(x); }

  /// Returns a model that also stores the rows of `x`, except those of weight 0. It rebuilds the index, so add rows
  /// in batches.
  /// @throws Error if the shapes do not match, `x` or `y` is not finite, or `weights` is invalid.
  KnnRegressorModel with_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Weights& weights = {}) const;
};

/// Fits a k-nearest-neighbor classifier, which stores and indexes the training rows.
struct KnnClassifier {
  /// The number of neighbors. std::nullopt selects the k from 1 to 30 with the lowest leave-one-out error; or, if
  /// the rows are time-ordered or form groups, with the lowest error on a held-out quarter of them.
  std::optional<Index> k = 5;
  Metric metric = Metric::euclidean;                   ///< The distance between scaled rows.
  NeighborWeights weights = NeighborWeights::uniform;  ///< How the neighbors are weighted.
  Scaling scaling = Scaling::none;                     ///< The scaling of the features.
  SearchMethod method = SearchMethod::automatic;       ///< The search algorithm.

  /// Fits a model to the features `x`, sample_count x feature_count, and a label in `y` for each row.
  /// @throws Error if the shapes differ, `x` is not finite, or `k` is not between 1 and the row count.
  template <Dense X>
  KnnClassifierModel<RealOf<X>> fit(const X& x, const Labels& y) const {
    return fit_rows<RealOf<X>>(x, y, {}, {});
  }

  /// Fits a model to `data`. A row's weight multiplies its vote.
  template <Real T>
  KnnClassifierModel<T> fit(const LabeledData<T>& data) const;

  NEURITE_REJECT_INVALID_FIT("expected a dense Eigen matrix x and integer labels y, or LabeledData");

 private:
  template <Real T>
  KnnClassifierModel<T> fit_rows(const MatrixRef<T>& x, const Labels& y, const Weights& row_weights,
                                 const detail::RowStructure& structure) const;
};

/// Fits a k-nearest-neighbor regressor, which stores and indexes the training rows.
struct KnnRegressor {
  std::optional<Index> k = 5;                          ///< See KnnClassifier::k.
  Metric metric = Metric::euclidean;                   ///< The distance between scaled rows.
  NeighborWeights weights = NeighborWeights::uniform;  ///< How the neighbors are weighted.
  Scaling scaling = Scaling::none;                     ///< The scaling of the features.
  SearchMethod method = SearchMethod::automatic;       ///< The search algorithm.

  /// Fits a model to the features `x`, sample_count x feature_count, and the targets `y`, sample_count x
  /// target_count.
  /// @throws Error if the shapes differ, `x` or `y` is not finite, or `k` is not between 1 and the row count.
  template <Dense X, Dense Y>
  KnnRegressorModel<RealOf<X>> fit(const X& x, const Y& y) const {
    return fit_rows<RealOf<X>>(x, y, {}, {});
  }

  /// Fits a model to `data`. A row's weight multiplies its weight as a neighbor.
  template <Real T>
  KnnRegressorModel<T> fit(const RegressionData<T>& data) const;

  NEURITE_REJECT_INVALID_FIT("expected dense Eigen matrices x and y, or RegressionData");

 private:
  template <Real T>
  KnnRegressorModel<T> fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Weights& row_weights,
                                const detail::RowStructure& structure) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/knn_impl.hpp"
#endif
