// A matrix product that skips the zeros of its left operand, whose rows are samples. It sums in the same order as
// the dense product, and a term of 0 changes no sum, so the results are bitwise identical.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/microkernel.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Estimates from a sample of rows whether `values` has enough zeros for the sparse product to be the faster one.
template <Real T>
NEURITE_OUTLINE bool is_sparse_matrix(MatrixView<const T> values);

/// Computes c = a b + bias, with one bias per column. All rows are aligned and padded as in a PaddedMatrix.
/// @pre `a` has at most samples_per_block rows, and `b` is at most max_panel_packets packets wide.
template <Real T>
void multiply_sparse(MatrixView<const T> a, MatrixView<const T> b, const T* bias, MatrixView<T> c);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/kernels/sparse_gemm_impl.hpp"
#endif
