// Matrix-vector products, in which a register tile would have no operand to reuse.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the number of rows that multiply_matrix_vector may read from a matrix of `row_count` rows. The extra
/// rows must exist and be finite.
template <Real T>
constexpr Index get_padded_row_count(Index row_count) {
  if (row_count >= get_padded_size<T>(1)) return get_padded_size<T>(row_count);
  return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(row_count)));
}

/// Merges lanes that are `Distance` apart. The results from `a` go to the lanes whose index has the `Distance` bit
/// clear, those from `b` to the others. Summing N packets this way takes N - 1 additions, not N horizontal sums.
template <class Reduction, std::size_t Distance, Real T, std::size_t... I>
NEURITE_INLINE Packet<T> reduce_packet_pair(Packet<T> a, Packet<T> b, std::index_sequence<I...> /*lanes*/) {
  using P = Packet<T>;
  constexpr std::size_t b_offset = sizeof...(I);
  return Reduction::merge(
      P::from_native(__builtin_shufflevector(a.native, b.native, ((I & Distance) != 0 ? b_offset + I : I)...)),
      P::from_native(__builtin_shufflevector(a.native, b.native,
                                             ((I & Distance) != 0 ? b_offset + I - Distance : I + Distance)...)));
}

struct SumReduction {
  static NEURITE_INLINE auto merge(auto a, auto b) { return a + b; }
};

/// Returns the packet whose lane i is the reduction of all lanes of packets[i % Count]. Overwrites `packets`.
template <int Count, class Reduction = SumReduction, std::size_t Distance = 1, Real T>
NEURITE_INLINE Packet<T> reduce_packets(Packet<T>* packets) {
  if constexpr (Distance == Packet<T>::size) {
    return packets[0];
  } else {
    constexpr int pair_count = std::max(Count / 2, 1);
    NEURITE_UNROLL
    for (Index i = 0; i < pair_count; ++i) {
      packets[i] = reduce_packet_pair<Reduction, Distance>(packets[2 * i], packets[Count > 1 ? 2 * i + 1 : 0],
                                                           std::make_index_sequence<Packet<T>::size>{});
    }
    return reduce_packets<pair_count, Reduction, 2 * Distance>(packets);
  }
}

/// Returns the dot products of x with `RowCount` rows, one per lane.
template <int RowCount, Real T>
NEURITE_INLINE Packet<T> multiply_row_group(const T* first_row, Index column_count, Index stride, const T* x) {
  using P = Packet<T>;
  // With few rows, several independent dependency chains per row hide the multiply-add latency.
  constexpr int chain_count = RowCount <= 2 ? 4 : 1;
  P sums[chain_count][RowCount];
  NEURITE_UNROLL
  for (int i = 0; i < chain_count * RowCount; ++i) sums[i / RowCount][i % RowCount] = 0.0;
  const auto accumulate = [&](P* chain_sums, Index column) NEURITE_INLINE_LAMBDA {
    const P x_values = P::load(x + column);
    NEURITE_UNROLL
    for (int i = 0; i < RowCount; ++i)
      chain_sums[i] = madd(P::load(first_row + i * stride + column), x_values, chain_sums[i]);
  };
  Index j = 0;
  if (chain_count > 1 && column_count > chain_count * P::size) {
    for (; j + (chain_count - 1) * P::size < column_count; j += chain_count * P::size) {
      NEURITE_UNROLL
      for (int chain = 0; chain < chain_count; ++chain) accumulate(sums[chain], j + chain * P::size);
    }
    NEURITE_UNROLL
    for (int i = 0; i < RowCount; ++i) {
      NEURITE_UNROLL
      for (int chain = 1; chain < chain_count; ++chain) sums[0][i] += sums[chain][i];
    }
  }
  for (; j < column_count; j += P::size) accumulate(sums[0], j);
  return reduce_packets<RowCount>(sums[0]);
}

/// Computes y = matrix x + bias from `row` on, while the remaining rows fill more than half of a group. Returns the
/// first remaining row. Each group size is a separate function, so that small matrices skip the setup of large
/// groups.
template <int GroupSize, Real T>
NEURITE_OUTLINE Index multiply_row_groups(const MatrixView<const T>& matrix, Index row, const T* x, const T* bias,
                                          T* y) {
  using P = Packet<T>;
  const MatrixView<const T> a = matrix;
  do {
    P products = multiply_row_group<GroupSize>(a.row(row), a.cols, a.stride, x);
    if (a.rows - row < P::size) products = products.keep_first_lanes(a.rows - row);
    const P result = bias != nullptr ? products + P::load(bias + row) : products;
    result.store(y + row);
    row += P::size;
  } while (GroupSize == P::size && a.rows - row > GroupSize / 2);
  return row;
}

/// Computes y = a x + bias, where `bias` may be null or y itself. All are padded with zeros to whole packets.
template <Real T, int GroupSize = Packet<T>::size>
NEURITE_INLINE void multiply_matrix_vector(const MatrixView<const T>& a, const T* x, const T* bias, T* y,
                                           Index first_row = 0) {
  if (a.rows - first_row > GroupSize / 2) first_row = multiply_row_groups<GroupSize>(a, first_row, x, bias, y);
  if constexpr (GroupSize > 1) multiply_matrix_vector<T, GroupSize / 2>(a, x, bias, y, first_row);
}

/// The number of elements that one result of find_nonzeros covers.
inline constexpr Index nonzero_mask_bits = 64;

/// Returns a mask whose bit i is set unless x[i] is 0. x is padded to whole packets.
/// @pre 0 < count <= nonzero_mask_bits.
template <Real T>
NEURITE_INLINE std::uint64_t find_nonzeros(const T* x, Index count) {
  using P = Packet<T>;
  std::uint64_t mask = 0;
  NEURITE_UNROLL
  for (Index i = 0; i < nonzero_mask_bits; i += P::size) {
    if (i < count) mask |= std::uint64_t{P::load(x + i).get_nonzero_mask()} << i;
  }
  return mask & (~std::uint64_t{0} >> (nonzero_mask_bits - count));
}

/// The width, in packets, of the widest column panel. Eight independent accumulators saturate two multiply-add
/// units.
inline constexpr int max_panel_packets = 8;

/// Computes sums += factor * row, over Width packets.
template <int Width, Real T>
NEURITE_INLINE void add_scaled_row(T factor, const T* row, Packet<T>* sums) {
  using P = Packet<T>;
  if constexpr (Width >= 4) asm("" : "+r"(row));  // or GCC allocates an address register for each packet
  NEURITE_UNROLL
  for (int j = 0; j < Width; ++j) sums[j] = madd(P(factor), P::load(row + j * P::size), sums[j]);
}

/// Calls epilogue(column, packet) for the first Width packets of the row vector x a. With `skip_zeros`, which suits
/// the outputs of ReLU, a wide panel skips the rows where x is 0.
template <int Width, Real T, class EpilogueFunction>
NEURITE_INLINE void multiply_vector_panel(MatrixView<const T> a, const T* x, bool skip_zeros,
                                          const EpilogueFunction& epilogue) {
  using P = Packet<T>;
  constexpr bool uses_two_chains = Width <= 5;  // a narrow panel needs both to saturate the multiply-add units
  constexpr bool is_wide = !uses_two_chains || Width * sizeof(P) >= 4 * cache_line_bytes;
  P even_sums[Width];
  P odd_sums[Width];
  const auto add_row = [&](P* sums, Index i) NEURITE_INLINE_LAMBDA { add_scaled_row<Width>(x[i], a.row(i), sums); };
  NEURITE_UNROLL
  for (int j = 0; j < Width; ++j) {
    even_sums[j] = 0.0;
    odd_sums[j] = 0.0;
  }
  if (is_wide && skip_zeros) {
    for (Index first_row = 0; first_row < a.rows; first_row += nonzero_mask_bits) {
      std::uint64_t row_mask = find_nonzeros(x + first_row, std::min(nonzero_mask_bits, a.rows - first_row));
      for (; row_mask != 0; row_mask &= row_mask - 1) {
        add_row(even_sums, first_row + std::countr_zero(row_mask));
        if constexpr (uses_two_chains) {
          row_mask &= row_mask - 1;
          if (row_mask != 0) add_row(odd_sums, first_row + std::countr_zero(row_mask));
        }
      }
    }
  } else {
    Index i = 0;
    for (; i + 1 < a.rows; i += 2) {
      add_row(even_sums, i);
      add_row(uses_two_chains ? odd_sums : even_sums, i + 1);
    }
    if (i < a.rows) add_row(even_sums, i);
  }
  NEURITE_UNROLL
  for (int j = 0; j < Width; ++j)
    epilogue(j * P::size, uses_two_chains ? even_sums[j] + odd_sums[j] : even_sums[j]);
}

/// multiply_vector_panel for a matrix of any width, from `column` on.
template <int Width = max_panel_packets, Real T, class EpilogueFunction>
NEURITE_INLINE void multiply_vector_matrix(MatrixView<const T> a, const T* x, bool skip_zeros,
                                           const EpilogueFunction& epilogue, Index column = 0) {
  using P = Packet<T>;
  for (; column + (Width - 1) * P::size < a.cols; column += Width * P::size) {
    multiply_vector_panel<Width>(a.drop_left_cols(column), x, skip_zeros,
                                 [&](Index j, P sum) NEURITE_INLINE_LAMBDA { epilogue(column + j, sum); });
  }
  if constexpr (Width > 1) multiply_vector_matrix<Width / 2>(a, x, skip_zeros, epilogue, column);
}

}  // namespace neurite::inline NEURITE_ABI::detail
