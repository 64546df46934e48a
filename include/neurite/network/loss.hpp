/// @file
/// The loss functions that a network can be trained with.
#pragma once

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// The loss of one sample with outputs y and targets t. Training minimizes its weighted mean over the samples.
enum class Loss {
  /// -sum t log y for a Softmax output, or -sum (t log y + (1 - t) log(1 - y)) for a Sigmoid output. It is computed
  /// from the logits, and supports no other output activation.
  cross_entropy,
  /// Half the squared error, |y - t|^2 / 2.
  chi_squared,
};

}  // namespace neurite::inline NEURITE_ABI
