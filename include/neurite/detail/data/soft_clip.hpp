// Soft clipping, which compresses the tails of a standardized value logarithmically.
#pragma once

#include <cmath>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/kernels/math.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

inline constexpr int default_clip_threshold = 3;  // standard deviations

/// Returns z if |z| <= threshold, else sign(z) * (threshold + log(1 + |z| - threshold)).
/// @pre Every lane of `z` is finite: an infinite lane gives a finite result.
template <Real T>
NEURITE_INLINE Packet<T> soft_clip(Packet<T> z, T threshold) {
  const Packet<T> clipped_magnitude = log(max(abs(z) - threshold, 0.0) + 1.0) + threshold;
  const Packet<T> clipped = if_less(z, 0.0, -clipped_magnitude, clipped_magnitude);
  return if_less(threshold, abs(z), clipped, z);
}

/// soft_clip for a scalar. Returns `z` unchanged if it is not finite or `threshold` is 0.
template <Real T>
T soft_clip_value(T z, T threshold) {
  return threshold > 0 && std::abs(z) > threshold && is_finite(z) ? soft_clip<T>(z, threshold).get_first_lane() : z;
}

/// The inverse of soft_clip_value.
template <Real T>
T invert_soft_clip(T value, T threshold) {
  const bool is_clipped = threshold > 0 && std::abs(value) > threshold;
  return is_clipped ? std::copysign(threshold + std::expm1(std::abs(value) - threshold), value) : value;
}

}  // namespace neurite::inline NEURITE_ABI::detail
