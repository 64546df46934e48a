/// @file
/// A random number generator whose sequence does not depend on the standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <numbers>
#include <utility>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI {

/// A container with a size and swappable elements that are accessed by index, such as a std::vector or an Eigen
/// vector.
template <class Range>
concept Shuffleable = requires(Range& values, Index i) {
  std::ssize(values);
  std::swap(values[i], values[i]);
};

/// The SplitMix64 generator of Steele, Lea and Flood, with the distributions that the library needs. It is not
/// thread-safe.
class Random {
 public:
  /// Starts the sequence that `seed` selects.
  explicit Random(std::uint64_t seed = 0) : state_(mix_bits(seed)) {}

  /// Returns 64 uniformly distributed bits.
  std::uint64_t next() {
    state_ += golden_gamma;
    return mix_bits(state_);
  }

  /// Returns a uniform variate on [0, 1), with 53 random bits.
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  /// Returns a uniform variate between `low` and `high`.
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// Returns a standard normal variate, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Returns a uniform integer in [0, count), with a bias below count / 2^53.
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

  /// Permutes `values` in place, by the Fisher-Yates algorithm.
  template <Shuffleable Range>
  void shuffle(Range& values) {
    for (Index i = std::ssize(values); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

 private:
  static constexpr std::uint64_t golden_gamma = 0x9E3779B97F4A7C15U;  // 2^64 divided by the golden ratio

  static std::uint64_t mix_bits(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace neurite::inline NEURITE_ABI
