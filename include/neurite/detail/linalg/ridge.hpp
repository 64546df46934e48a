// Weighted ridge regression with an intercept, accumulated and solved in double.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/detail/linalg/gram.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Adds samples to `sum`, the Gram matrix of sqrt(weight) [1, features, targets]. Both panels have one column per
/// sample. The products of targets with targets, which only compute_mean_squared_error needs, are optional.
template <Real T>
void add_to_normal_equations(MatrixView<const T> features, MatrixView<const T> targets, const T* weights,
                             GramBlock<double>& block, double* sum, bool include_target_products = true);

/// The weighted covariances of features and targets. Centering eliminates the intercept, so it is not penalized.
/// Scalar is always double; as a template parameter, it defers the instantiation of Eigen's solver to the first
/// use.
template <Real Scalar = double>
class NormalEquations {
 public:
  /// `sum` is the result of add_to_normal_equations.
  NormalEquations(const Scalar* sum, Index feature_count, Index target_count);

  /// Minimizes mean |W f + b - t|^2 + ridge |W|^2, and returns [W, b] with one row per target. If rounding has made
  /// the matrix indefinite, `ridge` is increased until it is not. The result is NaN if the sums are not finite.
  Matrix<Scalar> solve(Scalar ridge) const;

  /// Returns the sum of the variances of the features.
  double get_feature_variance() const;

  /// Returns mean |W f + b - t|^2 for solution = [W, b], from the covariances alone.
  double compute_mean_squared_error(const Matrix<Scalar>& solution) const;

 private:
  Index feature_count_;
  Vector<Scalar> means_;       // of the features, then the targets
  Matrix<Scalar> covariance_;  // only the lower triangle is valid
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/linalg/ridge_impl.hpp"
#endif
