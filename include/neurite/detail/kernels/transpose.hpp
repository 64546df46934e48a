// Matrix transposition in registers, one square tile of packets at a time.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The number of lanes in a 128-bit segment, the unit of the x86 shuffle instructions.
template <Real T>
inline constexpr Index lanes_per_segment = 16 / sizeof(T);

/// Returns the lane of two concatenated packets that a shuffle moves to `lane`. Within segments, it interleaves
/// their low (half = 0) or high (half = 1) halves. Across segments, it selects the even or odd segments. Each is
/// one instruction at every SIMD level.
template <Real T>
constexpr Index get_source_lane(bool across_segments, Index half, Index lane) {
  constexpr Index width = lanes_per_segment<T>;
  if (across_segments) return (lane / width * 2 + half) * width + lane % width;
  return lane % 2 * Packet<T>::size + lane / width * width + half * width / 2 + lane % width / 2;
}

/// Runs one of the log2(packet size) stages of a transposition. It permutes the packets as it permutes their lanes.
template <bool AcrossSegments, Real T, std::size_t... I>
NEURITE_INLINE void shuffle_tile(Packet<T>* tile, std::index_sequence<I...> /*lanes*/) {
  using P = Packet<T>;
  constexpr Index distance = AcrossSegments ? lanes_per_segment<T> : lanes_per_segment<T> / 2;
  const P inputs[] = {tile[I]...};
  NEURITE_UNROLL
  for (Index pair = 0; pair < P::size / 2; ++pair) {
    const Index input_index = pair / distance * 2 * distance + pair % distance;
    const auto a = inputs[input_index].native;
    const auto b = inputs[input_index + distance].native;
    tile[AcrossSegments ? pair : 2 * pair] =
        P::from_native(__builtin_shufflevector(a, b, get_source_lane<T>(AcrossSegments, 0, I)...));
    tile[AcrossSegments ? pair + P::size / 2 : 2 * pair + 1] =
        P::from_native(__builtin_shufflevector(a, b, get_source_lane<T>(AcrossSegments, 1, I)...));
  }
}

/// Stores the packets load_row(0), load_row(1), ... as the columns of the square tile at `destination`. Eigen's
/// ptranspose takes nearly twice as many shuffles under AVX-512, and goes through memory there.
template <Real T, class LoadRow>
NEURITE_INLINE void store_transposed(const LoadRow& load_row, T* destination, Index stride) {
  using P = Packet<T>;
  constexpr std::make_index_sequence<P::size> lanes;
  P tile[P::size];
  NEURITE_UNROLL
  for (Index i = 0; i < P::size; ++i) tile[i] = load_row(i);
  shuffle_tile<false>(tile, lanes);
  if constexpr (std::same_as<T, float>) shuffle_tile<false>(tile, lanes);
  if constexpr (sizeof(P) >= 32) shuffle_tile<true>(tile, lanes);
  if constexpr (sizeof(P) == 64) shuffle_tile<true>(tile, lanes);
  NEURITE_UNROLL
  for (Index i = 0; i < P::size; ++i) tile[i].store(destination + i * stride);
}

/// Sets destination(j, i) = source(i, j). It moves whole tiles, so the rows and columns of both must be allocated
/// up to a multiple of the packet size.
template <Real T>
NEURITE_OUTLINE void transpose(MatrixView<const T> source, MatrixView<T> destination);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/kernels/transpose_impl.hpp"
#endif
