// The entry point that trains a feed-forward network with any of the trainers.
#pragma once

#include <concepts>

#include "neurite/core/types.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/network/network.hpp"
#include "neurite/optim/first_order.hpp"
#include "neurite/optim/second_order.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The trainers that can minimize only a sum of squares.
template <class Trainer>
concept LeastSquaresOptimizer = std::same_as<Trainer, LevenbergMarquardt> || std::same_as<Trainer, HybridBfgs>;

/// Trains `network` in place, starting from its current parameters. With validation rows, it ends with the
/// parameters of the lowest validation loss. `Trainer` is Sgd, Adam, Bfgs, Lbfgs, LevenbergMarquardt or HybridBfgs.
/// The first two shuffle the training rows of `context` and advance its random number generator.
/// @throws Error if an option is out of range or unsupported by `trainer`, or training diverges with no checkpoint.
template <Real T, class Trainer>
TrainingReport train_network(Network<T>& network, TrainingContext<T>& context, const Trainer& trainer);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/training/train_impl.hpp"
#endif
