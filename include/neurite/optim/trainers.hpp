/// @file
/// The options of all trainers, and the concept that they satisfy.
#pragma once

#include <concepts>

#include "neurite/optim/first_order.hpp"
#include "neurite/optim/second_order.hpp"

namespace neurite::inline NEURITE_ABI {

/// Sgd, Adam, Bfgs, Lbfgs, LevenbergMarquardt or HybridBfgs.
template <class Trainer>
concept Optimizer = FirstOrderOptimizer<Trainer> || QuasiNewtonOptimizer<Trainer> ||
                    std::same_as<Trainer, LevenbergMarquardt> || std::same_as<Trainer, HybridBfgs>;

}  // namespace neurite::inline NEURITE_ABI
