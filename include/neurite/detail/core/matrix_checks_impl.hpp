// Definitions for detail/core/matrix_checks.hpp.
#pragma once

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/matrix_checks.hpp"
#include "neurite/detail/kernels/range_check.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
MatrixView<const T> read_finite_matrix(const char* parameter, const MatrixRef<T>& x, AlignedVector<T>& scratch) {
  check_not_empty(parameter, x.rows(), x.cols());
  const MatrixView<const T> values = x.read_all(scratch);
  check_all_finite(parameter, values);
  return values;
}

template <Real T>
PaddedMatrix<T> copy_finite_matrix(const char* parameter, const MatrixRef<T>& x) {
  AlignedVector<T> scratch;
  PaddedMatrix<T> result(x.rows(), x.cols());
  result.view().map() = read_finite_matrix(parameter, x, scratch).map();
  return result;
}

#ifdef NEURITE_COMPILED
template MatrixView<const float> read_finite_matrix<float>(const char*, const MatrixRef<float>&,
                                                           AlignedVector<float>&);
template MatrixView<const double> read_finite_matrix<double>(const char*, const MatrixRef<double>&,
                                                             AlignedVector<double>&);
template PaddedMatrix<float> copy_finite_matrix<float>(const char*, const MatrixRef<float>&);
template PaddedMatrix<double> copy_finite_matrix<double>(const char*, const MatrixRef<double>&);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
