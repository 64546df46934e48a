// Reads a whole matrix argument and validates it.
#pragma once

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns a view of all of `x`, which points into `scratch` if `x` needs conversion.
/// @throws Error that names `parameter` if `x` is empty or not finite.
template <Real T>
MatrixView<const T> read_finite_matrix(const char* parameter, const MatrixRef<T>& x, AlignedVector<T>& scratch);

/// As read_finite_matrix, but returns a padded copy.
template <Real T>
PaddedMatrix<T> copy_finite_matrix(const char* parameter, const MatrixRef<T>& x);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/core/matrix_checks_impl.hpp"
#endif
