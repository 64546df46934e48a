/// @file
/// Vector quantization by a set of centers: the base of the k-means and Kohonen models.
#pragma once

#include <optional>

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/models/codebook_state.hpp"
#include "neurite/models/model_base.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// Assigns each row to its nearest center, by the Euclidean distance between scaled inputs. Its predictor() returns
/// two values: the index of the nearest center and the distance to it.
///
/// Each function that takes `x` throws Error if `x` does not have input_count() columns, is not finite, or has a
/// row whose distance overflows.
template <Real T>
class CodebookModel : public ModelBase<T, detail::Codebook<T>> {
 public:
  /// Constructs a model from `centers`, one per row, which are already transformed by `scaler`. Without a scaler,
  /// inputs are not scaled.
  /// @throws Error if `centers` is empty, is not finite, has more than 2^24 rows, or differs from `scaler` in
  /// columns.
  explicit CodebookModel(const MatrixRef<T>& centers, const std::optional<Scaler<T>>& scaler = {},
                         TrainingReport report = {});

  /// Returns the number of centers.
  Index center_count() const { return this->get_implementation().centers.size(); }

  /// Returns the report of the fit that produced the model.
  auto report(this auto&& self) -> detail::ViewOrCopy<decltype(self), const TrainingReport&> {
    return self.get_implementation().report;
  }

  /// Returns the centers in scaled coordinates, center_count() x input_count().
  Matrix<T> get_scaled_centers() const;

  /// Returns the centers in the units of the data, center_count() x input_count().
  Matrix<T> centers() const;

  /// Returns the index of each row's nearest center; ties go to the lower index.
  Eigen::VectorXi predict(const MatrixRef<T>& x) const;

  /// Returns the distance from each scaled row to its nearest center. It is large for a row that is unlike the
  /// training data, so it serves as a novelty score.
  Vector<T> distances(const MatrixRef<T>& x) const;

  /// Returns the mean of distances(x).
  /// @throws Error if `x` is empty.
  double quantization_error(const MatrixRef<T>& x) const;

  /// Returns the number of rows that are assigned to each center.
  Eigen::VectorXi hits(const MatrixRef<T>& x) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/codebook_impl.hpp"
#endif
