// Definitions for detail/network/loss_function.hpp.
#pragma once

#include <concepts>

#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/kernels/math.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// loss = log sum_k e^z_k - sum_k t_k z_k, where z = slope (logit - max_logit) prevents overflow.
template <Real T>
Packet<T> compute_softmax_cross_entropy(Softmax softmax, OutputPanels<T> panels) {
  using P = Packet<T>;
  P loss_sum = 0.0;
  for (Index j = 0; j < panels.logits.cols; j += P::size) {
    const SoftmaxNormalizer<T> normalizer = compute_softmax_packet<T>(softmax, panels.logits, panels.outputs, j);
    const P weight = P::load(panels.sample_weights + j);
    P loss = log(normalizer.exp_sum);
    for (Index k = 0; k < panels.logits.rows; ++k) {
      const P target = P::load(&panels.targets(k, j));
      loss = madd(target * softmax.slope, normalizer.max_logit - P::load(&panels.logits(k, j)), loss);
      const P gradient = weight * softmax.slope * (P::load(&panels.outputs(k, j)) - target);
      gradient.store(&panels.logits(k, j));
    }
    loss_sum = madd(weight, loss, loss_sum);
  }
  return loss_sum;
}

/// loss = max(z, 0) - t z + log(1 + e^-|z|), where z = slope logit.
template <Real T>
Packet<T> compute_sigmoid_cross_entropy(Sigmoid sigmoid, OutputPanels<T> panels) {
  using P = Packet<T>;
  P loss_sum = 0.0;
  for_each_panel_packet(panels.logits, [&](Index k, Index j) {
    const P z = P::load(&panels.logits(k, j)) * sigmoid.slope;
    const P target = P::load(&panels.targets(k, j));
    const P weight = P::load(panels.sample_weights + j);
    const P exponential = exp(-abs(z));
    const P output = if_less(z, 0.0, exponential, 1.0) / (exponential + 1.0);
    const P gradient = weight * sigmoid.slope * (output - target);
    gradient.store(&panels.logits(k, j));
    loss_sum = madd(weight, max(z, 0.0) - target * z + log(exponential + 1.0), loss_sum);
  });
  return loss_sum;
}

/// loss = |y - t|^2 / 2, where components of magnitude below `error_margin` count as 0.
template <Real T, Differentiable Function>
Packet<T> compute_chi_squared_loss(Function activation, double error_margin, OutputPanels<T> panels) {
  using P = Packet<T>;
  if constexpr (!Elementwise<Function>) activate_panel<T>(activation, panels.logits, panels.outputs);
  P squared_error_sum = 0.0;
  for_each_panel_packet(panels.logits, [&](Index k, Index j) {
    P output;
    P derivative = 1.0;
    if constexpr (Elementwise<Function>) {
      output = activation.value(P::load(&panels.logits(k, j)));
      derivative = activation.derivative(P::load(&panels.logits(k, j)), output);
    } else {
      output = P::load(&panels.outputs(k, j));
    }
    P error = output - P::load(&panels.targets(k, j));
    if (error_margin > 0) error = if_less(abs(error), error_margin, 0.0, error);
    const P weighted_error = error * P::load(panels.sample_weights + j);
    (weighted_error * derivative).store(&panels.logits(k, j));
    squared_error_sum = madd(weighted_error, error, squared_error_sum);
  });
  if constexpr (!Elementwise<Function>) softmax_backward<T>(activation, panels.outputs, panels.logits);
  return squared_error_sum * 0.5;
}

template <Real T>
Packet<T> compute_loss_and_gradient(const Criterion& criterion, const Activation& activation,
                                    const OutputPanels<T>& panels) {
  const auto compute_loss = [&]<class Function>(const Function& function) NEURITE_INLINE_LAMBDA -> Packet<T> {
    if (criterion.loss == Loss::cross_entropy) {
      if constexpr (std::same_as<Function, Softmax>) return compute_softmax_cross_entropy(function, panels);
      if constexpr (std::same_as<Function, Sigmoid>) return compute_sigmoid_cross_entropy(function, panels);
    } else if constexpr (Differentiable<Function>) {
      return compute_chi_squared_loss(function, criterion.error_margin, panels);
    }
    throw_error("the loss has no gradient through the output activation {}", Function::name);
  };
  return activation.visit(compute_loss);
}

#ifdef NEURITE_COMPILED
template Packet<float> compute_loss_and_gradient(const Criterion&, const Activation&, const OutputPanels<float>&);
template Packet<double> compute_loss_and_gradient(const Criterion&, const Activation&, const OutputPanels<double>&);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
