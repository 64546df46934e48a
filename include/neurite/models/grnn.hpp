/// @file
/// Specht's general regression neural network (GRNN).
#pragma once

#include <optional>
#include <vector>

#include "neurite/data/dataset.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/models/grnn_state.hpp"
#include "neurite/models/model_base.hpp"

namespace neurite::inline NEURITE_ABI {

/// Nadaraya-Watson kernel regression: sum_i w_i K_i y_i / sum_i w_i K_i over the stored rows x_i, with the row
/// weights w_i and K_i = exp(-|x - x_i|^2 / (2 width^2)).
template <Real T>
class GrnnModel : public ModelBase<T, detail::GrnnState<T>> {
 public:
  /// Constructs a model from its stored rows.
  /// @param rows       The features, already scaled by `scaler`.
  /// @param targets    A row of targets for each of `rows`.
  /// @param width      The kernel width. If unset, it is selected by the leave-one-out squared error.
  /// @param scaler     Scales the features of queries. If unset, they are not scaled.
  /// @param weights    Empty, or a positive weight for each row.
  /// @param structure  For Grnn::fit only: the groups and the time order that the selection of `width` respects.
  /// @throws Error if the sizes do not match, or a value is out of range.
  GrnnModel(const MatrixRef<T>& rows, const MatrixRef<T>& targets, std::optional<double> width,
            const std::optional<Scaler<T>>& scaler = {}, const Weights& weights = {},
            const detail::RowStructure& structure = {});

  /// Returns the kernel width, in scaled units.
  double width() const { return this->get_implementation().width; }

  /// Returns the number of targets.
  Index output_count() const { return this->get_implementation().output_count(); }

  /// Returns a copy of the scaled stored rows.
  Matrix<T> get_stored_rows() const;

  /// Returns the targets of the stored rows, row_count x `output_count()`.
  auto targets(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Matrix<T>>> {
    return Eigen::Map<const Matrix<T>>(self.get_implementation().targets.data(),
                                       self.get_implementation().kernels.get_row_count(), self.output_count());
  }

  /// Returns the weight of each stored row.
  auto row_weights(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<double>&> {
    return self.get_implementation().row_weights;
  }

  /// Returns the predictions, sample_count x `output_count()`.
  /// @throws Error if `x` does not have `input_count()` columns or has a non-finite value, or a row's distances
  /// overflow.
  Matrix<T> predict(const MatrixRef<T>& x) const;
};

/// Fits a GrnnModel, which stores the training rows.
struct Grnn {
  /// The kernel width, in scaled units. Unset: selected by leave-one-out cross-validation.
  std::optional<double> width = {};
  Scaling scaling = Scaling::standard;  ///< The scaling of the features.

  /// Fits a model to the features `x`, sample_count x feature_count, and the targets `y`, sample_count x
  /// target_count.
  /// @throws Error if the shapes differ, `x` or `y` is not finite, or `width` is not positive.
  template <Dense X, Dense Y>
  GrnnModel<RealOf<X>> fit(const X& x, const Y& y) const {
    return fit_rows<RealOf<X>>(x, y, {}, {});
  }

  /// Fits a model to `data`, with its row weights, groups and time order.
  template <Real T>
  GrnnModel<T> fit(const RegressionData<T>& data) const;

  NEURITE_REJECT_INVALID_FIT("expected dense Eigen matrices x and y, or RegressionData");

 private:
  template <Real T>
  GrnnModel<T> fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Weights& weights,
                        const detail::RowStructure& structure) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/grnn_impl.hpp"
#endif
