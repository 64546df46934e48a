// Activations over a panel: a matrix with one row per unit and one column per sample, padded to whole packets.
#pragma once

#include <type_traits>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/math.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Calls body(i, j) with the row and first column of each packet of `panel`.
template <class T, class Body>
NEURITE_INLINE void for_each_panel_packet(MatrixView<T> panel, const Body& body) {
  for (Index i = 0; i < panel.rows; ++i) {
    for (Index j = 0; j < panel.cols; j += Packet<std::remove_const_t<T>>::size) body(i, j);
  }
}

/// A copy of a trivially copyable type, whose members can stay in registers across stores; else a reference.
template <class F>
using CopyIfTrivial = std::conditional_t<std::is_trivially_copyable_v<F>, const F, const F&>;

/// The terms of softmax(u) = exp(slope (u - max_logit)) / exp_sum, with one sample per lane.
template <Real T>
struct SoftmaxNormalizer {
  Packet<T> max_logit;
  Packet<T> exp_sum;
};

/// Computes the softmax of the packet of samples that starts at `column`. `outputs` may alias `logits`.
template <Real T>
NEURITE_INLINE SoftmaxNormalizer<T> compute_softmax_packet(Softmax f, MatrixView<const T> logits,
                                                           MatrixView<T> outputs, Index column) {
  using P = Packet<T>;
  P max_logit = P::load(&logits(0, column));
  for (Index k = 1; k < logits.rows; ++k) max_logit = max(max_logit, P::load(&logits(k, column)));
  P exp_sum = 0.0;
  for (Index k = 0; k < logits.rows; ++k) {
    const P exponential = exp((P::load(&logits(k, column)) - max_logit) * f.slope);
    exponential.store(&outputs(k, column));
    exp_sum += exponential;
  }
  for (Index k = 0; k < logits.rows; ++k) (P::load(&outputs(k, column)) / exp_sum).store(&outputs(k, column));
  return {max_logit, exp_sum};
}

/// Computes outputs = f(preactivations). The two panels may alias.
template <Real T, class F>
NEURITE_INLINE void activate_panel(const F& activation, MatrixView<const T> preactivations, MatrixView<T> outputs) {
  CopyIfTrivial<F> f = activation;
  if constexpr (Elementwise<F>) {
    for_each_panel_packet(preactivations, [&](Index i, Index j) {
      f.value(Packet<T>::load(&preactivations(i, j))).store(&outputs(i, j));
    });
  } else {
    for (Index j = 0; j < preactivations.cols; j += Packet<T>::size)
      compute_softmax_packet(f, preactivations, outputs, j);
  }
}

/// activate_panel for an activation that is selected at run time.
template <Real T>
void activate_layer(const Activation& activation, const MatrixView<const T>& preactivations,
                    const MatrixView<T>& outputs);

/// Computes outputs = f(u), and overwrites each preactivation u with f'(u) for the backward pass.
/// @throws Error unless the activation is elementwise and differentiable.
template <Real T>
void activate_with_derivatives(const Activation& activation, const MatrixView<T>& preactivations,
                               const MatrixView<T>& outputs);

/// Multiplies `gradient`, which is with respect to the softmax outputs y, by the Jacobian, in place:
/// g_k <- slope y_k (g_k - sum_j y_j g_j).
template <Real T>
void softmax_backward(Softmax f, MatrixView<const T> outputs, MatrixView<T> gradient) {
  using P = Packet<T>;
  for (Index j = 0; j < outputs.cols; j += P::size) {
    P mean_gradient = 0.0;
    for (Index k = 0; k < outputs.rows; ++k) {
      mean_gradient = madd(P::load(&outputs(k, j)), P::load(&gradient(k, j)), mean_gradient);
    }
    for (Index k = 0; k < outputs.rows; ++k) {
      (P::load(&outputs(k, j)) * f.slope * (P::load(&gradient(k, j)) - mean_gradient)).store(&gradient(k, j));
    }
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/neurons/layer_activation_impl.hpp"
#endif
