// Definitions for detail/linalg/ridge.hpp.
#pragma once

#include <algorithm>
#include <cmath>

#include "neurite/detail/core/floating_point.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/linalg/ridge.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
void add_to_normal_equations(MatrixView<const T> features, MatrixView<const T> targets, const T* weights,
                             GramBlock<double>& block, double* sum, bool include_target_products) {
  using P = Packet<double>;
  const Index sample_count = features.cols;
  const Index first_target_row = 1 + features.rows;
  const MatrixView<double> panel = block.get_panel(sample_count);
  for (Index i = 0; i < sample_count; i += P::size) {
    const P sqrt_weight = sqrt(load_widened(weights + i));
    sqrt_weight.store(&panel(0, i));
    for (Index j = 0; j < features.rows; ++j) (sqrt_weight * load_widened(&features(j, i))).store(&panel(1 + j, i));
    for (Index k = 0; k < targets.rows; ++k) {
      (sqrt_weight * load_widened(&targets(k, i))).store(&panel(first_target_row + k, i));
    }
  }
  block.accumulate_into(sum, sample_count, include_target_products ? panel.rows : first_target_row);
}

template <Real Scalar>
NormalEquations<Scalar>::NormalEquations(const Scalar* sum, Index feature_count, Index target_count)
    : feature_count_(feature_count) {
  const Index size = feature_count + target_count;
  const auto gram = GramBlock<Scalar>::as_matrix(sum, 1 + size).map();
  means_ = gram.col(0).tail(size) / gram(0, 0);
  covariance_ = gram.bottomRightCorner(size, size) / gram(0, 0);
  for (Index i = 0; i < size; ++i) covariance_.row(i) -= means_[i] * means_.transpose();
}

template <Real Scalar>
Matrix<Scalar> NormalEquations<Scalar>::solve(Scalar ridge) const {
  constexpr int max_attempt_count = 20;
  constexpr Scalar ridge_growth_factor = 10;
  constexpr Scalar min_retry_ridge = 1e-300;  // lets the ridge grow from 0 even if all features are 0
  const Index target_count = means_.size() - feature_count_;
  Matrix<Scalar> solution = Matrix<Scalar>::Constant(target_count, feature_count_ + 1, make_nan<Scalar>());
  // The trace of the uncentered second moments, which sets the scale of the rounding errors.
  const Scalar trace =
      covariance_.diagonal().head(feature_count_).cwiseAbs().sum() + means_.head(feature_count_).squaredNorm();
  if (!is_finite(trace)) return solution;
  for (int attempt = 0; attempt < max_attempt_count; ++attempt) {
    Matrix<Scalar> regularized = covariance_.topLeftCorner(feature_count_, feature_count_);
    regularized.diagonal().array() += ridge;
    const Eigen::LLT<Eigen::Ref<Matrix<Scalar>>> cholesky(regularized);
    if (cholesky.info() != Eigen::Success) {
      ridge = std::max({ridge_growth_factor * ridge, epsilon<Scalar> * trace, min_retry_ridge});
      continue;
    }
    for (Index k = 0; k < target_count; ++k) {
      const Vector<Scalar> w =
          cholesky.solve(Vector<Scalar>(covariance_.row(feature_count_ + k).head(feature_count_)));
      solution.row(k) << w.transpose(), means_[feature_count_ + k] - w.dot(means_.head(feature_count_));
    }
    break;
  }
  return solution;
}

template <Real Scalar>
double NormalEquations<Scalar>::get_feature_variance() const {
  return covariance_.diagonal().head(feature_count_).sum();
}

// For each target t: var(t) - 2 w . cov(f, t) + (w . mean(f) + b - mean(t))^2 + w' cov(f, f) w.
template <Real Scalar>
double NormalEquations<Scalar>::compute_mean_squared_error(const Matrix<Scalar>& solution) const {
  double error = 0;
  for (Index k = 0; k < solution.rows(); ++k) {
    const auto w = solution.row(k).head(feature_count_);
    const Index t = feature_count_ + k;
    error += covariance_(t, t) - 2 * w.dot(covariance_.row(t).head(feature_count_)) +
             std::pow(w.dot(means_.head(feature_count_)) + solution(k, feature_count_) - means_[t], 2);
    for (Index i = 0; i < feature_count_; ++i) {
      error += w[i] * (2 * w.head(i).dot(covariance_.row(i).head(i)) + w[i] * covariance_(i, i));
    }
  }
  return error;
}

#ifdef NEURITE_COMPILED
template void add_to_normal_equations<float>(MatrixView<const float>, MatrixView<const float>, const float*,
                                             GramBlock<double>&, double*, bool);
template void add_to_normal_equations<double>(MatrixView<const double>, MatrixView<const double>, const double*,
                                              GramBlock<double>&, double*, bool);
template class NormalEquations<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
