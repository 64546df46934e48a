// General matrix-matrix products.
#pragma once

#include <algorithm>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/microkernel.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// How a product is combined with its destination c. It is a run-time value so that a program compiles each tile
/// shape once.
enum class Epilogue {
  assign,     // c = a b + bias
  bias_relu,  // c = max(a b + bias, 0)
  add,        // c += a b
  multiply,   // c *= a b, elementwise
};

/// The rows of the caller's data that the next block will read. A product prefetches a few before each tile, which
/// overlaps the memory latency with computation.
template <Real T>
struct RowPrefetcher {
  MatrixView<const T> x = {};
  const Index* row_indices = nullptr;  // null if the rows are consecutive
  Index next_index = 0;
  Index end_index = 0;

  NEURITE_OUTLINE void prefetch_next_rows() {
    constexpr Index rows_per_call = 3;
    constexpr int read_access = 0;
    constexpr int l2_locality = 2;
    for (const Index stop_index = std::min(next_index + rows_per_call, end_index); next_index < stop_index;
         ++next_index) {
      const T* row = x.row(row_indices != nullptr ? row_indices[next_index] : next_index);
      for (Index j = 0; j < x.cols; j += get_padded_size<T>(1))
        __builtin_prefetch(row + j, read_access, l2_locality);
      __builtin_prefetch(row + x.cols - 1, read_access, l2_locality);
    }
  }
};

/// Combines the product of a (rows x depth) and b (depth x cols) with c, according to `epilogue`. The rows of b and
/// c are aligned and padded as in a PaddedMatrix. `bias` has one value per row of c, or is null.
template <Real T>
void multiply_matrices(const StridedOperand<T>& a, const MatrixView<const T>& b, const MatrixView<T>& c,
                       Epilogue epilogue, const T* bias = nullptr, RowPrefetcher<T>* prefetcher = nullptr);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/kernels/gemm_impl.hpp"
#endif
