// Distance keys. The key of two rows is their distance before any square root. Neighbors are ranked by the exact
// key, which is computed in double precision, and then by row index.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/search/metric.hpp"

namespace neurite::inline NEURITE_ABI::detail {

// A norm has add(difference, key), which accumulates one column into a partial key; merge(a, b), which combines two
// partial keys; and reduce(key), which combines the lanes of a packet.

struct SquaredL2Norm {
  static NEURITE_INLINE auto add(auto difference, auto key) { return madd(difference, difference, key); }
  static NEURITE_INLINE auto merge(auto a, auto b) { return a + b; }
  static NEURITE_INLINE auto reduce(auto key) { return key.reduce_sum(); }
};

struct L1Norm {
  static NEURITE_INLINE auto add(auto difference, auto key) { return key + abs(difference); }
  static NEURITE_INLINE auto merge(auto a, auto b) { return a + b; }
  static NEURITE_INLINE auto reduce(auto key) { return key.reduce_sum(); }
};

struct MaxNorm {
  static NEURITE_INLINE auto add(auto difference, auto key) { return max(key, abs(difference)); }
  static NEURITE_INLINE auto merge(auto a, auto b) { return max(a, b); }
  static NEURITE_INLINE auto reduce(auto key) { return key.reduce_max(); }
};

/// Returns function(norm) for the norm of `metric`.
template <class Function>
decltype(auto) dispatch_norm(Metric metric, const Function& function) {
  if (metric == Metric::manhattan) return function(L1Norm{});
  if (metric == Metric::chebyshev) return function(MaxNorm{});
  return function(SquaredL2Norm{});
}

/// Loads values of T as a packet of Key. The lanes from `count` on are zero.
template <Real Key, Real T>
NEURITE_INLINE Packet<Key> load_as(const T* source, Index count = Packet<Key>::size) {
  if constexpr (std::same_as<Key, T>) {
    return count >= Packet<T>::size ? Packet<T>::load(source) : Packet<T>::load_partial(source, count);
  } else {
    return load_widened(source, count);
  }
}

/// Returns the key of rows `a` and `b` in the precision Key, vectorized over the columns.
template <class Norm, Real Key, Real A, Real B>
NEURITE_INLINE Key compute_key(const A* a, const B* b, Index column_count) {
  using P = Packet<Key>;
  const auto add_two_packets = [&](Index column, P& first, P& second) NEURITE_INLINE_LAMBDA {
    first = Norm::add(load_as<Key>(a + column) - load_as<Key>(b + column), first);
    second = Norm::add(load_as<Key>(a + column + P::size) - load_as<Key>(b + column + P::size), second);
  };
  P key0 = 0.0;
  P key1 = 0.0;
  Index j = 0;
  if (column_count >= 16 * P::size) {  // with two accumulators, a long row would be bound by the addition latency
    P key2 = 0.0;
    P key3 = 0.0;
    for (; j + 4 * P::size <= column_count; j += 4 * P::size) {
      add_two_packets(j, key0, key1);
      add_two_packets(j + 2 * P::size, key2, key3);
    }
    key0 = Norm::merge(key0, key2);
    key1 = Norm::merge(key1, key3);
  }
  for (; j + 2 * P::size <= column_count; j += 2 * P::size) add_two_packets(j, key0, key1);
  for (; j < column_count; j += P::size) {
    key0 = Norm::add(load_as<Key>(a + j, column_count - j) - load_as<Key>(b + j, column_count - j), key0);
  }
  return Norm::reduce(Norm::merge(key0, key1));
}

/// The exact key of at most this many columns is summed sequentially, so a k-d tree leaf, which is vectorized over
/// rows, reproduces it bitwise.
inline constexpr Index max_tree_columns = 32;

/// Returns the key that defines every ranking. Converting a row to double beforehand does not change it.
template <class Norm, Real A, Real B>
NEURITE_INLINE double compute_exact_key(const A* a, const B* b, Index column_count) {
  if (column_count > max_tree_columns) return compute_key<Norm, double>(a, b, column_count);
  Packet<double> key = 0.0;
  for (Index j = 0; j < column_count; ++j) key = Norm::add(Packet<double>(a[j]) - b[j], key);
  return key.get_first_lane();
}

inline double convert_key_to_distance(Metric metric, double key) {
  if (metric == Metric::euclidean) return std::sqrt(key);
  return metric == Metric::cosine ? key / 2 : key;
}

inline double convert_distance_to_key(Metric metric, double distance) {
  if (metric == Metric::euclidean) return distance * distance;
  return metric == Metric::cosine ? 2 * distance : distance;
}

/// Converts `bound` to T with a margin for rounding, so that the result is never below it.
template <Real T>
T convert_upper_bound(double bound) {
  const double widened_bound = bound + std::abs(bound) * static_cast<double>(epsilon<T>) +
                               static_cast<double>(std::numeric_limits<T>::min());
  return widened_bound < static_cast<double>(max_finite<T>) ? static_cast<T>(widened_bound) : make_infinity<T>();
}

/// Returns an upper bound on a key that is summed in T, given that the exact key is at most `max_key`. Each term
/// and each addition rounds once.
template <Real T>
T get_key_threshold(double max_key, Index column_count) {
  const auto term_count = static_cast<double>(column_count + 4);
  return convert_upper_bound<T>(max_key + term_count * (max_key * static_cast<double>(epsilon<T>) +
                                                        static_cast<double>(std::numeric_limits<T>::min())));
}

}  // namespace neurite::inline NEURITE_ABI::detail
