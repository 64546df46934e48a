// Evaluates a loss and its gradient with respect to the logits (the preactivations of the output layer).
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/network/loss.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The output layer for a batch. A panel has one row per unit and one SIMD lane per sample.
template <Real T>
struct OutputPanels {
  MatrixView<T> logits;  // compute_loss_and_gradient overwrites them with their gradient
  MatrixView<T> outputs;
  MatrixView<T> targets;
  T* sample_weights;  // one per sample; 0 in unused lanes
};

struct Criterion {
  Loss loss = Loss::chi_squared;
  double error_margin = 0;  // Loss::chi_squared treats errors of smaller magnitude as 0
};

/// Returns the weighted loss as per-lane partial sums, and overwrites `panels.logits` with its gradient.
template <Real T>
Packet<T> compute_loss_and_gradient(const Criterion& criterion, const Activation& activation,
                                    const OutputPanels<T>& panels);

/// Returns whether `activation` maps logits to probabilities.
inline bool has_logits(const Activation& activation) {
  return activation.is<Softmax>() || activation.is<Sigmoid>();
}

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/network/loss_function_impl.hpp"
#endif
