/// @file
/// Activations and their derivatives on scalars and Eigen arrays, bitwise identical to those that networks compute.
#pragma once

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/neurons/array_activation.hpp"
#include "neurite/detail/neurons/check_activation.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI {

/// A float, a double, or a dense Eigen object of either.
template <class U>
concept RealOrDense = Real<U> || (Dense<U> && Real<std::remove_const_t<typename U::Scalar>>);

/// Returns f(u) for a scalar, or for each element of an Eigen array or matrix, in the shape of `u`.
/// @throws Error if `u` is not finite or a parameter of `f` is invalid.
template <Elementwise F, RealOrDense U>
auto activate(const F& f, const U& u) {
  detail::check_activation(f);
  return detail::transform_elements(u, [&](auto packet) { return f.value(packet); });
}

/// Returns f'(u), in the shape of `u`. It is 0 for Step, Sign and MultiThreshold, and the left derivative at u = 0
/// for Relu and LeakyRelu.
/// @throws Error if `u` is not finite or a parameter of `f` is invalid.
template <Elementwise F, RealOrDense U>
auto derivative(const F& f, const U& u) {
  detail::check_activation(f);
  return detail::transform_elements(u, [&](auto packet) {
    if constexpr (Differentiable<F>) return f.derivative(packet, f.value(packet));
    return decltype(packet)(0.0);
  });
}

/// Returns the softmax of each row of `u`.
/// @throws Error if `u` is empty or not finite, or `f.slope` is invalid.
template <Dense X>
Matrix<RealOf<X>> activate(Softmax f, const X& u) {
  const detail::PaddedMatrix<RealOf<X>> outputs = detail::compute_softmax_panel<RealOf<X>>(f, u);
  return outputs.view().map().transpose();
}

/// Returns each row g of `direction` times the Jacobian of the softmax y at that row of `u`:
/// slope y_k (g_k - sum_j y_j g_j).
/// @throws Error if the shapes differ, `u` is empty or not finite, or `f.slope` is invalid.
template <Dense X, Dense Direction>
Matrix<RealOf<X>> derivative(Softmax f, const X& u, const Direction& direction) {
  using T = RealOf<X>;
  detail::check_row_count("direction", direction.rows(), "u", u.rows());
  detail::check_column_count("direction", direction.rows(), direction.cols(), u.cols());
  const detail::PaddedMatrix<T> outputs = detail::compute_softmax_panel<T>(f, u);
  detail::PaddedMatrix<T> product(u.cols(), u.rows());
  product.view().map() = direction.matrix().transpose().template cast<T>();
  detail::softmax_backward<T>(f, outputs.view(), product.view());
  return product.view().map().transpose();
}

}  // namespace neurite::inline NEURITE_ABI
