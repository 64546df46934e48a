/// @file
/// A trained Kohonen map, and the classifier that results from labeling its units.
#pragma once

#include <optional>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/models/labeled_codebook.hpp"
#include "neurite/models/codebook.hpp"
#include "neurite/models/kohonen_grid.hpp"
#include "neurite/models/model_base.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// Classifies a row by the class probabilities of its nearest unit. KohonenModel::label_units creates it. Its
/// predictor() returns the probabilities.
///
/// Each function that takes `x` throws Error if `x` does not have input_count() columns, is not finite, or has a
/// row whose distance overflows.
template <Real T>
class KohonenClassifierModel : public ModelBase<T, detail::LabeledCodebook<T>> {
 public:
  /// Constructs a model from its parameters.
  /// @param centers  The units' weights, unit_count x feature_count, already transformed by `scaler`.
  /// @param classes  The class labels, in ascending order.
  /// @param class_frequencies  The class probabilities of each unit, unit_count x class_count.
  /// @param scaler   The scaler of the inputs; without one, inputs are not scaled.
  /// @throws Error if the shapes differ, or a matrix is empty or not finite.
  KohonenClassifierModel(const MatrixRef<T>& centers, const Labels& classes, const MatrixRef<T>& class_frequencies,
                         const std::optional<Scaler<T>>& scaler = {});

  /// Returns the class labels in ascending order, which is the order of the probability columns.
  auto classes(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Eigen::VectorXi>> {
    return self.get_implementation().classes.get_labels();
  }

  /// Returns the units' weights in scaled coordinates, unit_count x input_count().
  Matrix<T> get_scaled_centers() const;

  /// Returns the class probabilities of each unit, unit_count x class_count.
  Matrix<T> get_class_frequencies() const;

  /// Returns the label of each unit's most probable class.
  Eigen::VectorXi unit_labels() const;

  /// Returns the label of each row's most probable class.
  Eigen::VectorXi predict(const MatrixRef<T>& x) const;

  /// Returns the class probabilities of each row's nearest unit, sample_count x class_count.
  Matrix<T> predict_proba(const MatrixRef<T>& x) const;

  /// Returns predict_proba(x); for two classes, one column with the second probability minus the first.
  Matrix<T> decision_function(const MatrixRef<T>& x) const;
};

/// A trained self-organizing map. Its centers are the units' weights, in the order of the grid's unit indices.
template <Real T>
class KohonenModel : public CodebookModel<T> {
 public:
  /// Constructs a map from `centers`, one row per unit of `grid`, which are already transformed by `scaler`.
  /// @throws Error if `grid` is invalid or has a different number of units, or CodebookModel rejects `centers`.
  KohonenModel(const MapGrid& grid, const MatrixRef<T>& centers, const std::optional<Scaler<T>>& scaler = {},
               TrainingReport report = {});

  /// Returns the layout of the units.
  auto grid(this auto&& self) -> detail::ViewOrCopy<decltype(self), const MapGrid&> { return self.grid_; }

  /// Returns the U-matrix, `grid().rows` x `grid().columns`: the mean distance from each unit's scaled weights to
  /// those of its neighbors. Large values mark the boundaries between clusters.
  Matrix<T> u_matrix() const;

  /// Returns the fraction of rows whose two nearest units are not adjacent, as MapGrid::are_adjacent defines it.
  /// @throws Error if `x` is empty, or predict() would reject it.
  double topographic_error(const MatrixRef<T>& x) const;

  /// Returns a classifier in which each unit has the weighted class frequencies of the rows that are assigned to
  /// it. A unit without rows copies the unit with rows whose weights are nearest to its own.
  /// @throws Error if `x`, `y` and `weights` differ in rows, `weights` is invalid, or predict() would reject `x`.
  KohonenClassifierModel<T> label_units(const MatrixRef<T>& x, const Labels& y, const Weights& weights = {}) const;

 private:
  MapGrid grid_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/kohonen_model_impl.hpp"
#endif
