// Vectorized exp, logistic, tanh and log, accurate to a few ulp, and a vectorized counter-based random generator.
// Eigen 3.4 has no packet tanh for double, and its exp spends half its time on ranges that activations never reach.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numbers>

#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// e^x = scale (1 + expm1), where scale = 2^n and expm1 = e^r - 1 for x = n ln 2 + r.
template <Real T>
struct ExponentialParts {
  Packet<T> scale;
  Packet<T> expm1;
};

/// Prevents -ffast-math from reassociating across `value`, where an algorithm depends on its rounding.
template <Real T>
NEURITE_INLINE Packet<T> rounding_barrier(Packet<T> value) {
#ifdef __FAST_MATH__
  asm("" : "+m"(value.native));
#endif
  return value;
}

/// Decomposes e^x, after clamping x between the value at which `scale` becomes exactly 0 and `max_argument`.
template <Real T>
NEURITE_INLINE ExponentialParts<T> decompose_exponential(Packet<T> x, double max_argument) {
  using P = Packet<T>;
  constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;
  constexpr double exponent_bias = std::numeric_limits<T>::max_exponent - 1;
  // Adding this rounds to an integer n, and leaves n + exponent_bias in the low bits.
  constexpr double magic_number = 1.5 * static_cast<double>(std::uint64_t{1} << mantissa_bits) + exponent_bias;
  // ln 2 in two parts; the first is short enough for n times it to be exact.
  constexpr double ln2_high = 355.0 / 512;
  constexpr double ln2_low = -2.1219444005469058e-4;

  x = min(max(x, -exponent_bias * std::numbers::ln2), max_argument);
  const P shifted = rounding_barrier(madd(x, std::numbers::log2e, magic_number));
  const P n = rounding_barrier(shifted - magic_number);
  const P r = madd(n, -ln2_low, rounding_barrier(madd(n, -ln2_high, x)));

  // The Taylor series for |r| <= ln 2 / 2, as r + r^2 (1/2! + r/3! + ...), summed in pairs to halve the latency.
  constexpr int pair_count = std::same_as<T, float> ? 3 : 6;
  constexpr auto inverse_factorial = [] {
    std::array<double, 2 * pair_count + 2> terms{1};
    for (int i = 1; i < 2 * pair_count + 2; ++i) terms[i] = terms[i - 1] / i;
    return terms;
  }();
  const P r_squared = r * r;
  P series = madd(r, inverse_factorial[2 * pair_count + 1], inverse_factorial[2 * pair_count]);
  NEURITE_UNROLL
  for (Index i = 2 * pair_count - 2; i > 0; i -= 2) {
    series = madd(series, r_squared, madd(r, inverse_factorial[i + 1], inverse_factorial[i]));
  }
  return {P::from_bits(shifted.bits() << mantissa_bits), madd(series, r_squared, r)};
}

/// An argument at which logistic(x) and tanh(x / 2) round to 1 in double.
inline constexpr double logistic_saturation_argument = 40;

/// Returns e^x, saturating at e^80. Most results that would be subnormal are 0.
template <Real T>
NEURITE_INLINE Packet<T> exp(Packet<T> x) {
  constexpr double max_argument = 80;  // e^80 is finite in float
  const ExponentialParts<T> parts = decompose_exponential(x, max_argument);
  return madd(parts.scale, parts.expm1, parts.scale);
}

/// Returns 1 / (1 + e^-x), computed so that both limits are reached exactly.
template <Real T>
NEURITE_INLINE Packet<T> logistic(Packet<T> x) {
  const ExponentialParts<T> parts = decompose_exponential(x, logistic_saturation_argument);
  return madd(parts.scale, parts.expm1, parts.scale) / madd(parts.scale, parts.expm1, parts.scale + 1.0);
}

/// Returns (e^2x - 1) / (e^2x + 1), with the numerator formed without cancellation near 0.
template <Real T>
NEURITE_INLINE Packet<T> tanh(Packet<T> x) {
  const Packet<T> doubled = max(x + x, -logistic_saturation_argument);
  const ExponentialParts<T> parts = decompose_exponential(doubled, logistic_saturation_argument);
  const Packet<T> numerator = madd(parts.scale, parts.expm1, rounding_barrier(parts.scale - 1.0));
  return numerator / (numerator + 2.0);
}

/// Returns ln x = n ln 2 + 2 atanh((m - 1) / (m + 1)), for finite x = 2^n m >= 1 with m within a factor of sqrt 2
/// of 1. Eigen's logarithm compares with infinity, which -ffast-math makes undefined.
template <Real T>
NEURITE_INLINE Packet<T> log(Packet<T> x) {
  using P = Packet<T>;
  constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;
  constexpr auto magic_number = static_cast<double>(std::uint64_t{1} << mantissa_bits);  // its ulp is 1
  const auto exponent = (x.bits() - P(std::numbers::sqrt2 / 2).bits()) >> mantissa_bits;
  const P n = rounding_barrier(P::from_bits(exponent | P(magic_number).bits()) - magic_number);
  const P m = P::from_bits(x.bits() - (exponent << mantissa_bits));
  const P s = (m - 1.0) / (m + 1.0);
  const P s_squared = s * s;
  constexpr int term_count = std::same_as<T, float> ? 5 : 10;  // of 2 (s + s^3 / 3 + s^5 / 5 + ...)
  P series = 2.0 / (2 * term_count - 1);
  NEURITE_UNROLL
  for (int i = term_count - 2; i >= 0; --i) series = madd(series, s_squared, 2.0 / (2 * i + 1));
  return madd(n, std::numbers::ln2, series * s);
}

/// Returns uniform variates on [0, 1) by hashing consecutive counters, of which a packet uses up to 16.
template <Real T>
NEURITE_INLINE Packet<T> hash_to_uniform(std::uint32_t first_counter) {
  using P = Packet<T>;
  constexpr Index word_count = sizeof(P) / sizeof(std::uint32_t);
  Lanes<std::uint32_t, word_count> hash{};
  NEURITE_UNROLL
  for (std::uint32_t i = 0; i < word_count; ++i) hash[i] = i;
  hash += first_counter;
  hash = (hash ^ (hash >> 16U)) * 0x85EBCA6BU;  // the finalizer of MurmurHash3
  hash = (hash ^ (hash >> 13U)) * 0xC2B2AE35U;
  constexpr int non_mantissa_bits = 8 * sizeof(T) - (std::numeric_limits<T>::digits - 1);
  return P::from_bits((__builtin_bit_cast(typename P::Bits, hash) >> non_mantissa_bits) | P(1.0).bits()) - 1.0;
}

}  // namespace neurite::inline NEURITE_ABI::detail
