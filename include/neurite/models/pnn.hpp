/// @file
/// Specht's probabilistic neural network (PNN).
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "neurite/data/dataset.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/models/pnn_state.hpp"
#include "neurite/models/model_base.hpp"

namespace neurite::inline NEURITE_ABI {

/// A Parzen-window classifier. A class's score is its prior times the weighted mean, over its stored rows x_i, of
/// exp(-|x - x_i|^2 / (2 width^2)). The prediction functions take `x` of sample_count x `input_count()`, and throw
/// Error if it has another number of columns or a non-finite value, or if a row's distances overflow.
template <Real T>
class PnnModel : public ModelBase<T, detail::PnnState<T>> {
 public:
  /// Constructs a model from its stored rows.
  /// @param rows       The features, already scaled by `scaler`.
  /// @param labels     One label for each row, with at least two distinct values.
  /// @param width      The kernel width. If unset, it is selected by the leave-one-out Brier score.
  /// @param scaler     Scales the features of queries. If unset, they are not scaled.
  /// @param weights    Empty, or a positive weight for each row.
  /// @param priors     A positive prior for each class, in ascending order of label. If empty, each class's total
  ///                   weight.
  /// @param losses     As Pnn::losses.
  /// @param structure  For Pnn::fit only: the groups and the time order that the selection of `width` respects.
  /// @throws Error if the sizes do not match, or a value is out of range.
  PnnModel(const MatrixRef<T>& rows, const Labels& labels, std::optional<double> width,
           const std::optional<Scaler<T>>& scaler = {}, const Weights& weights = {},
           const std::vector<double>& priors = {}, const Matrix<double>& losses = {},
           const detail::RowStructure& structure = {});

  /// Returns the kernel width, in scaled units.
  double width() const { return this->get_implementation().width; }

  /// Returns the distinct labels, in ascending order.
  auto classes(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Eigen::VectorXi>> {
    return self.get_implementation().classes.get_labels();
  }

  /// Returns the prior of each of `classes()`. The priors need not sum to 1.
  auto priors(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<double>&> {
    return self.get_implementation().priors;
  }

  /// Returns a copy of the loss matrix, which may be empty.
  Matrix<double> losses() const;

  /// Returns a copy of the scaled stored rows.
  Matrix<T> get_stored_rows() const;

  /// Returns the label of each stored row.
  Eigen::VectorXi labels() const;

  /// Returns the weight of each stored row.
  auto row_weights(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<double>&> {
    return self.get_implementation().row_weights;
  }

  /// Returns the label with the lowest expected loss for each row; without a loss matrix, the most probable label.
  Eigen::VectorXi predict(const MatrixRef<T>& x) const;

  /// Returns the scores normalized to probabilities, with a column for each of `classes()`.
  Matrix<T> predict_proba(const MatrixRef<T>& x) const;

  /// Returns the log of each class's score over the highest; for two classes, one column with the log odds of the
  /// second.
  Matrix<T> decision_function(const MatrixRef<T>& x) const;
};

/// Fits a PnnModel, which stores the training rows.
struct Pnn {
  /// The kernel width, in scaled units. Unset: selected by leave-one-out cross-validation.
  std::optional<double> width = {};
  /// The prior of every class, by label. Empty: proportional to each class's total weight.
  std::map<int, double> priors = {};
  /// The loss of each decision, with a row for each true class and a column for each predicted class. Empty: 0/1
  /// loss.
  Matrix<double> losses = {};
  Scaling scaling = Scaling::standard;  ///< The scaling of the features.

  /// Fits a model to the features `x`, sample_count x feature_count, and a label in `y` for each row.
  /// @throws Error if the shapes differ, `x` is not finite, there is only one class, or an option is invalid.
  template <Dense X>
  PnnModel<RealOf<X>> fit(const X& x, const Labels& y) const {
    return fit_rows<RealOf<X>>(x, y, {}, {});
  }

  /// Fits a model to `data`, with its row weights, groups and time order.
  template <Real T>
  PnnModel<T> fit(const LabeledData<T>& data) const;

  NEURITE_REJECT_INVALID_FIT("expected a dense Eigen matrix x and integer labels y, or LabeledData");

 private:
  template <Real T>
  PnnModel<T> fit_rows(const MatrixRef<T>& x, const Labels& y, const Weights& weights,
                       const detail::RowStructure& structure) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/pnn_impl.hpp"
#endif
