// Orthonormalization, and the leading principal axes of a data set by subspace iteration.
#pragma once

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/storage.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Orthonormalizes the rows in order, by Gram-Schmidt in double, with reorthogonalization after cancellation. A row
/// that depends linearly on earlier ones is replaced by a direction from `random`, or by zeros if `random` is null.
/// Returns the number of nonzero rows.
/// @pre If `random` is not null, `vectors` has no more rows than columns.
template <Real T>
Index orthonormalize(MatrixView<T> vectors, Random* random);

/// Returns a matrix whose first `axis_count` rows are orthonormal and approximate the leading principal axes, in
/// order. `samples` is centered, and its rows are padded to whole packets. Each iteration multiplies by the
/// covariance matrix without forming it.
template <Real T>
PaddedMatrix<T> compute_principal_axes(MatrixView<const T> samples, Index axis_count, int iteration_count);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/linalg/principal_axes_impl.hpp"
#endif
