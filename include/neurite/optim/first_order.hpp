/// @file
/// The options of the minibatch optimizers: stochastic gradient descent and Adam.
#pragma once

#include <concepts>
#include <optional>

#include "neurite/core/types.hpp"
#include "neurite/optim/schedule.hpp"

namespace neurite::inline NEURITE_ABI {

/// Stochastic gradient descent with momentum. Each step updates the weights w and the velocity v:
///
///     v = momentum * v - rate * (gradient + weight_decay * w)
///     w = w + v
///
/// A learner may choose its own defaults for the options that are unset.
struct Sgd {
  /// The base learning rate; positive. Default: (1 - momentum) * min(0.005 * batch_size, 0.1).
  std::optional<double> learning_rate = {};
  double momentum = 0.9;  ///< The decay rate of the velocity, in [0, 1).
  /// The number of rows per step; 1 gives online updates. Default: the largest power of two up to row_count / 32,
  /// clamped to [32, 256]. It is limited to the row count.
  std::optional<Index> batch_size = {};
  /// The maximum number of epochs. Default: 1,000,000 / row_count clamped to [10, 150], or more if that is needed
  /// for about 1000 steps.
  std::optional<Index> epochs = {};
  Schedule schedule = CosineDecay{};  ///< The multiplier of the learning rate as a function of the epoch.
};

/// Adam (Kingma and Ba) with decoupled weight decay (AdamW). With the bias-corrected moving averages m of the
/// gradient and v of its square, each step updates the weights w:
///
///     w = w - rate * (m / (sqrt(v) + epsilon) + weight_decay * w)
///
/// A learner may choose its own defaults for the options that are unset.
struct Adam {
  /// The base learning rate; positive. Default: 0.003; for an MLP from 0.001 to 0.01, lower for wider networks.
  std::optional<double> learning_rate = {};
  double beta1 = 0.9;                    ///< The decay rate of the first moment m, in [0, 1).
  double beta2 = 0.999;                  ///< The decay rate of the second moment v, in [0, 1).
  double epsilon = 1e-8;                 ///< Added to the denominator for numerical stability; positive.
  std::optional<Index> batch_size = {};  ///< As Sgd::batch_size.
  std::optional<Index> epochs = {};      ///< As Sgd::epochs.
  /// The multiplier of the learning rate as a function of the epoch.
  Schedule schedule = CosineDecay{.warmup_fraction = 0.05};
};

/// Sgd or Adam.
template <class Trainer>
concept FirstOrderOptimizer = std::same_as<Trainer, Sgd> || std::same_as<Trainer, Adam>;

}  // namespace neurite::inline NEURITE_ABI
