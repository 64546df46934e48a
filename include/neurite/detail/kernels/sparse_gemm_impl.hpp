// Definitions for detail/kernels/sparse_gemm.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/kernels/sparse_gemm.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
bool is_sparse_matrix(MatrixView<const T> values) {
  constexpr Index sampling_stride = 21;  // at most four rows of a block
  constexpr Index max_nonzero_percent = 70;
  Index nonzero_count = 0;
  Index sampled_count = 0;
  for (Index i = 0; i < values.rows; i += sampling_stride) {
    for_each_packet<T>(values.cols, [&](Index, auto load) {
      nonzero_count += std::popcount(load(values.row(i)).get_nonzero_mask());
    });
    sampled_count += values.cols;
  }
  return 100 * nonzero_count < max_nonzero_percent * sampled_count;
}

/// Computes result = initial + sum of x[k] * (row k of b), over the set bits k of `row_mask` in ascending order.
/// `b` has the layout of a PaddedMatrix with `column_count` columns.
template <int Width = max_panel_packets, Real T>
NEURITE_INLINE void add_masked_rows(std::uint64_t row_mask, const T* x, const T* b, Index column_count,
                                    const T* initial, T* result) {
  using P = Packet<T>;
  if constexpr (Width > 1) {
    if (column_count <= (Width - 1) * P::size)
      return add_masked_rows<Width - 1>(row_mask, x, b, column_count, initial, result);
  }
  P sums[Width];
  NEURITE_UNROLL
  for (int j = 0; j < Width; ++j) sums[j] = P::load(initial + j * P::size);
  for (; row_mask != 0; row_mask &= row_mask - 1) {
    const Index k = std::countr_zero(row_mask);
    add_scaled_row<Width>(x[k], b + k * get_padded_size<T>(Width * P::size), sums);
  }
  NEURITE_UNROLL
  for (int j = 0; j < Width; ++j) sums[j].store(result + j * P::size);
}

// b is processed in chunks of rows. A chunk stays in the L1 cache for all samples, each of which also computes its
// nonzero mask for the next chunk and prefetches a part of that chunk.
template <Real T>
void multiply_sparse(MatrixView<const T> a, MatrixView<const T> b, const T* bias, MatrixView<T> c) {
  constexpr Index chunk_size = nonzero_mask_bits;
  constexpr Index prefetch_count_per_sample =
      chunk_size / samples_per_block<T> * max_panel_packets * Packet<T>::size;
  std::array<std::uint64_t, samples_per_block<T>> nonzero_masks;
  for (Index i = 0; i < a.rows; ++i) nonzero_masks[i] = find_nonzeros(a.row(i), std::min(chunk_size, a.cols));
  for (Index chunk_begin = 0; chunk_begin < a.cols; chunk_begin += chunk_size) {
    const Index chunk_end = std::min(chunk_begin + chunk_size, a.cols);
    for (Index i = 0; i < a.rows; ++i) {
      const std::uint64_t row_mask = nonzero_masks[i];
      if (chunk_end < a.cols) {
        nonzero_masks[i] = find_nonzeros(&a(i, chunk_end), std::min(chunk_size, a.cols - chunk_end));
        NEURITE_UNROLL
        for (Index offset = 0; offset < prefetch_count_per_sample; offset += get_padded_size<T>(1)) {
          prefetch_at_offset(b.row(chunk_end), i * prefetch_count_per_sample + offset);
        }
      }
      const T* initial = chunk_begin == 0 ? bias : c.row(i);
      add_masked_rows(row_mask, &a(i, chunk_begin), b.row(chunk_begin), b.cols, initial, c.row(i));
    }
  }
}

#ifdef NEURITE_COMPILED
template bool is_sparse_matrix<float>(MatrixView<const float>);
template bool is_sparse_matrix<double>(MatrixView<const double>);
template void multiply_sparse<float>(MatrixView<const float>, MatrixView<const float>, const float*,
                                     MatrixView<float>);
template void multiply_sparse<double>(MatrixView<const double>, MatrixView<const double>, const double*,
                                      MatrixView<double>);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
