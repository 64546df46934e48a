// A SIMD register of the widest type that Eigen uses under the current compiler flags, with arithmetic operators.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/floating_point.hpp"
#include "neurite/detail/kernels/generic_simd.hpp"

namespace neurite::inline NEURITE_ABI::detail {

#ifdef EIGEN_VECTORIZE
namespace simd = Eigen::internal;
#else
namespace simd = generic_simd;
#endif

/// The compiler's vector of N values, for the integer and shuffle operations that Eigen 3.4 lacks.
template <class T, Index N>
using Lanes __attribute__((vector_size(N * sizeof(T)))) = T;

/// `size` lanes of T. A scalar converts implicitly to a packet with that value in every lane.
template <Real T>
struct Packet {
  using Scalar = T;
  using Native = simd::packet_traits<T>::type;
  static constexpr Index size = simd::packet_traits<T>::size;
  using Bits = Lanes<BitsOf<T>, size>;

  Native native;

  Packet() = default;
  template <std::floating_point Number>
  NEURITE_INLINE Packet(Number value) : native(simd::pset1<Native>(static_cast<T>(value))) {}

  static NEURITE_INLINE Packet from_native(Native native) {
    Packet packet;
    packet.native = native;
    return packet;
  }
  static NEURITE_INLINE Packet load(const T* source) { return from_native(simd::ploadu<Native>(source)); }
  static NEURITE_INLINE Packet load_aligned(const T* source) { return from_native(simd::pload<Native>(source)); }
  NEURITE_INLINE void store(T* destination) const { simd::pstoreu(destination, native); }

  /// Loads `count` values and zeroes the other lanes. Reads no memory beyond them.
  /// @pre 0 < count <= size.
  static NEURITE_INLINE Packet load_partial(const T* source, Index count) {
#if defined(EIGEN_VECTORIZE_AVX512)
    const unsigned mask = (1U << count) - 1;
    if constexpr (std::same_as<T, float>)
      return from_native(_mm512_maskz_loadu_ps(static_cast<__mmask16>(mask), source));
    if constexpr (std::same_as<T, double>)
      return from_native(_mm512_maskz_loadu_pd(static_cast<__mmask8>(mask), source));
#elif defined(EIGEN_VECTORIZE_AVX)
    const auto mask = reinterpret_cast<__m256i>(make_prefix_mask(count).native);
    if constexpr (std::same_as<T, float>) return from_native(_mm256_maskload_ps(source, mask));
    if constexpr (std::same_as<T, double>) return from_native(_mm256_maskload_pd(source, mask));
#else
    Lanes<T, size> lanes{};
    NEURITE_UNROLL
    for (Index i = 0; i < size; ++i) lanes[i] = i < count ? source[i] : T{0};
    return __builtin_bit_cast(Packet, lanes);
#endif
  }

  /// Stores the first `count` lanes.
  NEURITE_INLINE void store_partial(T* destination, Index count) const {
    std::array<T, size> lanes;
    store(lanes.data());
    NEURITE_UNROLL
    for (Index i = 0; i < size; ++i) {
      if (i == count) break;
      destination[i] = lanes[i];
    }
  }

  NEURITE_INLINE Bits bits() const { return __builtin_bit_cast(Bits, native); }
  static NEURITE_INLINE Packet from_bits(Bits bits) { return from_native(__builtin_bit_cast(Native, bits)); }

  /// Returns the packet 0, 1, 2, ...
  static NEURITE_INLINE Packet make_lane_indices() { return from_native(simd::plset<Native>(0)); }

  /// Returns a copy with zeros in the lanes from `count` on.
  /// @pre 0 <= count <= size.
  NEURITE_INLINE Packet keep_first_lanes(Index count) const {
    return from_bits(bits() & make_prefix_mask(count).bits());
  }

  /// Returns a copy whose first `count` lanes come from `other`.
  NEURITE_INLINE Packet replace_first_lanes(Index count, Packet other) const {
    const Bits mask = make_prefix_mask(count).bits();
    return from_bits((other.bits() & mask) | (bits() & ~mask));
  }

  /// Returns the last lane of `previous`, followed by all lanes of this packet but the last.
  NEURITE_INLINE Packet shift_in(Packet previous) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) NEURITE_INLINE_LAMBDA {
      return from_native(__builtin_shufflevector(previous.native, native, (size - 1 + I)...));
    }(std::make_index_sequence<size>{});
  }

  NEURITE_INLINE T get_first_lane() const { return simd::pfirst(native); }
  NEURITE_INLINE T reduce_sum() const { return simd::predux(native); }
  NEURITE_INLINE T reduce_max() const { return simd::predux_max(native); }
  NEURITE_INLINE T reduce_min() const { return simd::predux_min(native); }

  friend NEURITE_INLINE Packet operator+(Packet a, Packet b) { return from_native(simd::padd(a.native, b.native)); }
  friend NEURITE_INLINE Packet operator-(Packet a, Packet b) { return from_native(simd::psub(a.native, b.native)); }
  friend NEURITE_INLINE Packet operator*(Packet a, Packet b) { return from_native(simd::pmul(a.native, b.native)); }
  friend NEURITE_INLINE Packet operator/(Packet a, Packet b) { return from_native(simd::pdiv(a.native, b.native)); }
  friend NEURITE_INLINE Packet operator-(Packet a) { return from_native(-a.native); }
  NEURITE_INLINE Packet& operator+=(Packet other) { return *this = *this + other; }

  /// Returns a * b + c, fused if the instruction set has FMA.
  friend NEURITE_INLINE Packet madd(Packet a, Packet b, Packet c) {
    return from_native(simd::pmadd(a.native, b.native, c.native));
  }
  /// A NaN in the first argument of `max` or `min` propagates; one in the second may not.
  friend NEURITE_INLINE Packet max(Packet a, Packet b) { return from_native(simd::pmax(a.native, b.native)); }
  friend NEURITE_INLINE Packet min(Packet a, Packet b) { return from_native(simd::pmin(a.native, b.native)); }
  friend NEURITE_INLINE Packet abs(Packet a) { return from_native(simd::pabs(a.native)); }
  /// Requires finite lanes. Eigen's Newton steps are slower than the instruction under AVX. Under AVX-512 they
  /// compare with infinity, which lets Clang's -ffast-math discard the whole result.
  friend NEURITE_INLINE Packet sqrt(Packet a) {
#if defined(EIGEN_VECTORIZE_AVX512)
    if constexpr (std::same_as<T, float>) {
      const Packet inverse_root =
          from_native(_mm512_maskz_rsqrt14_ps(0xFFFF, max(a, std::numeric_limits<T>::min()).native));
      const Packet root = a * inverse_root;
      return madd(madd(-root, root, a), inverse_root * 0.5, root);
    }
    if constexpr (std::same_as<T, double>) return from_native(_mm512_maskz_sqrt_pd(0xFF, a.native));
#elif defined(EIGEN_VECTORIZE_AVX)
    if constexpr (std::same_as<T, float>) return from_native(_mm256_sqrt_ps(a.native));
#endif
    return from_native(simd::psqrt(a.native));
  }

  /// Returns a < b ? if_true : if_false, for each lane.
  friend NEURITE_INLINE Packet if_less(Packet a, Packet b, Packet if_true, Packet if_false) {
    return from_native(a.native < b.native ? if_true.native : if_false.native);
  }

  /// Returns a mask whose bit i is set unless lane i of `a` exceeds lane i of `b`, so a NaN sets it.
  friend NEURITE_INLINE unsigned get_not_greater_mask(Packet a, Packet b) { return compare_negated<false>(a, b); }
  /// Returns a mask whose bit i is set unless lane i is 0.
  NEURITE_INLINE unsigned get_nonzero_mask() const { return compare_negated<true>(*this, 0.0); }

 private:
  /// Returns a mask of the lanes in which !(left == right) if TestEquality is set, else !(left > right).
  template <bool TestEquality>
  static NEURITE_INLINE unsigned compare_negated(Packet left, Packet right) {
    const Native a = left.native;
    const Native b = right.native;
#if defined(EIGEN_VECTORIZE_AVX)
    constexpr int predicate = TestEquality ? _CMP_NEQ_UQ : _CMP_NGT_UQ;
#endif
#if defined(EIGEN_VECTORIZE_AVX512)
    if constexpr (std::same_as<T, float>) return _mm512_cmp_ps_mask(a, b, predicate);
    if constexpr (std::same_as<T, double>) return _mm512_cmp_pd_mask(a, b, predicate);
#elif defined(EIGEN_VECTORIZE_AVX)
    if constexpr (std::same_as<T, float>) return _mm256_movemask_ps(_mm256_cmp_ps(a, b, predicate));
    if constexpr (std::same_as<T, double>) return _mm256_movemask_pd(_mm256_cmp_pd(a, b, predicate));
#elif defined(EIGEN_VECTORIZE_SSE2)
    if constexpr (std::same_as<T, float>)
      return _mm_movemask_ps(TestEquality ? _mm_cmpneq_ps(a, b) : _mm_cmpngt_ps(a, b));
    if constexpr (std::same_as<T, double>)
      return _mm_movemask_pd(TestEquality ? _mm_cmpneq_pd(a, b) : _mm_cmpngt_pd(a, b));
#else
    const Bits negated =
        from_native((TestEquality ? a == b : a > b) ? Packet(0.0).native : Packet(1.0).native).bits();
    unsigned mask = 0;
    for (Index i = 0; i < size; ++i) mask |= (negated[i] != 0 ? 1U : 0U) << i;
    return mask;
#endif
  }

  /// Returns a packet with all bits set in the first `count` lanes, and none in the others.
  static NEURITE_INLINE Packet make_prefix_mask(Index count) {
    static constexpr auto ones_then_zeros = [] {
      std::array<BitsOf<T>, 2 * size> masks{};
      for (Index i = 0; i < size; ++i) masks[i] = ~BitsOf<T>{0};
      return masks;
    }();
    Bits mask;
    std::memcpy(&mask, ones_then_zeros.data() + size - count, sizeof mask);
    return from_bits(mask);
  }
};

/// Loads floats or doubles into a packet of doubles, with zeros in the lanes from `available_count` on.
template <Real T>
NEURITE_INLINE Packet<double> load_widened(const T* source, Index available_count = Packet<double>::size) {
  Lanes<T, Packet<double>::size> source_lanes;
  if (available_count >= Packet<double>::size) {
    std::memcpy(&source_lanes, source, sizeof source_lanes);
  } else {
    const auto partial = Packet<T>::load_partial(source, available_count);
    std::memcpy(&source_lanes, &partial, sizeof source_lanes);
  }

  return __builtin_bit_cast(Packet<double>,
                            __builtin_convertvector(source_lanes, Lanes<double, Packet<double>::size>));
}

/// Calls body(j, load) for each packet of `count` values. load(data) reads the packet at data + j, with zeros
/// beyond the end, so the last partial packet goes through the same arithmetic as the others.
template <Real T, class Body>
NEURITE_INLINE void for_each_packet(Index count, const Body& body) {
  Index j = 0;
  for (; j + Packet<T>::size <= count; j += Packet<T>::size) {
    body(j, [j](const T* data) NEURITE_INLINE_LAMBDA { return Packet<T>::load(data + j); });
  }
  if (j < count)
    body(j, [=](const T* data) NEURITE_INLINE_LAMBDA { return Packet<T>::load_partial(data + j, count - j); });
}

/// Prefetches the cache line at data + offset, which may be out of bounds.
template <class T>
NEURITE_INLINE void prefetch_at_offset(const T* data, Index offset) {
  __builtin_prefetch(std::bit_cast<const T*>(std::bit_cast<std::uintptr_t>(data) + offset * sizeof(T)));
}

/// Prefetches the start of a row of `count` values. The hardware prefetcher loads the rest of a long row.
template <class T>
NEURITE_INLINE void prefetch_row(const T* row, Index count) {
  constexpr Index max_line_count = 8;
  const Index byte_count = std::min<Index>(count * Index{sizeof(T)}, max_line_count * cache_line_bytes);
  const char* start = reinterpret_cast<const char*>(row);
  for (Index offset = 0; offset < byte_count; offset += cache_line_bytes) __builtin_prefetch(start + offset);
  __builtin_prefetch(start + byte_count - 1);
}

}  // namespace neurite::inline NEURITE_ABI::detail
