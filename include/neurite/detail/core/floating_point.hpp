// Floating-point limits and classification. They use the bit patterns, so that -ffast-math cannot remove a check.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The unsigned integer type with the size of T.
template <Real T>
using BitsOf = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;

template <Real T>
inline constexpr BitsOf<T> exponent_mask = BitsOf<T>(std::same_as<T, float> ? 0x7F800000U : 0x7FF0000000000000U);

template <Real T>
inline constexpr T max_finite = std::numeric_limits<T>::max();

template <Real T>
inline constexpr T epsilon = std::numeric_limits<T>::epsilon();

/// Returns `bits`, whose value and origin the optimizer cannot see. Under -ffast-math it assumes that every number
/// is finite, and removes the code around one that it knows is not.
template <class Bits>
NEURITE_INLINE Bits optimization_barrier(Bits bits) {
  asm("" : "+r"(bits));
  return bits;
}

template <Real T>
T make_infinity() {
  return std::bit_cast<T>(optimization_barrier(exponent_mask<T>));
}

template <Real T>
T make_nan() {
  return std::bit_cast<T>(optimization_barrier<BitsOf<T>>(exponent_mask<T> | exponent_mask<T> >> 1U));
}

template <Real T>
bool is_finite(T value) {
  return (optimization_barrier(std::bit_cast<BitsOf<T>>(value)) & exponent_mask<T>) != exponent_mask<T>;
}

}  // namespace neurite::inline NEURITE_ABI::detail
