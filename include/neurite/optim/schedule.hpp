/// @file
/// Learning-rate schedules. Each returns the multiplier of the learning rate after `epoch` epochs, which may be
/// fractional, out of `epoch_count`.
#pragma once

#include <cmath>
#include <numbers>

#include "neurite/core/types.hpp"
#include "neurite/core/variant.hpp"

namespace neurite::inline NEURITE_ABI {

/// A constant learning rate.
struct ConstantRate {
  /// Returns 1.
  static double factor(double /*epoch*/, double /*epoch_count*/) { return 1; }
  /// Does nothing: there are no options to validate.
  static void validate() {}
};

/// Multiplies the learning rate by `ratio` at regular intervals.
struct StepDecay {
  double ratio = 0.95;       ///< The multiplier of each decay step, in (0, 1].
  Index epoch_interval = 1;  ///< The number of epochs between decay steps; at least 1.

  /// Returns ratio ^ floor(epoch / epoch_interval).
  double factor(double epoch, double /*epoch_count*/) const {
    return std::pow(ratio, std::floor(epoch / static_cast<double>(epoch_interval)));
  }
  /// @throws Error if an option is out of range.
  NEURITE_API void validate() const;
};

/// Decreases the learning rate in inverse proportion to time.
struct InverseTimeDecay {
  double decay = 0.1;  ///< The decay per epoch; at least 0.

  /// Returns 1 / (1 + decay * epoch).
  double factor(double epoch, double /*epoch_count*/) const { return 1 / (1 + decay * epoch); }
  /// @throws Error if `decay` is negative or not finite.
  NEURITE_API void validate() const;
};

/// Cosine annealing to 0, after an optional linear warmup.
struct CosineDecay {
  double warmup_fraction = 0;  ///< The fraction of the epochs spent in warmup, in [0, 1).

  /// With t = epoch / epoch_count and the warmup fraction w, returns 0.1 + 0.9 t / w if t < w, and otherwise
  /// (1 + cos(pi (t - w) / (1 - w))) / 2.
  double factor(double epoch, double epoch_count) const {
    const double progress = epoch / epoch_count;
    if (progress < warmup_fraction) return 0.1 + 0.9 * progress / warmup_fraction;
    return (1 + std::cos(std::numbers::pi * (progress - warmup_fraction) / (1 - warmup_fraction))) / 2;
  }
  /// @throws Error if the warmup fraction is not in [0, 1).
  NEURITE_API void validate() const;
};

/// Any of the schedules, selected at run time.
using Schedule = Variant<ConstantRate, StepDecay, InverseTimeDecay, CosineDecay>;

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/optim/schedule_impl.hpp"
#endif
