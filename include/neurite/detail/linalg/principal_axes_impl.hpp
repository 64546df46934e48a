// Definitions for detail/linalg/compute_principal_axes.hpp.
#pragma once

#include <algorithm>

#include "neurite/detail/core/floating_point.hpp"
#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/linalg/principal_axes.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
Index orthonormalize(MatrixView<T> vectors, Random* random) {
  constexpr double max_norm_reduction = 16;    // a projection that shrinks the norm by more is repeated
  constexpr double min_input_norm = 1e-100;    // a shorter input row counts as zero
  constexpr double min_residual_norm = 1e-12;  // a unit vector with a shorter residual is linearly dependent
  Index rank = 0;
  PaddedMatrix<double> basis(get_padded_size<double>(vectors.rows), vectors.cols);
  PaddedMatrix<double> scratch(2, std::max(vectors.rows, vectors.cols));
  double* residual_data = scratch.row(0);
  double* coefficients = scratch.row(1);
  Eigen::Map<Eigen::RowVectorXd> residual(residual_data, vectors.cols);
  const auto subtract_projection = [residual_data](Index j, Packet<double> projection) {
    (Packet<double>::load(residual_data + j) - projection).store(residual_data + j);
  };
  for (Index i = 0; i < vectors.rows; ++i) {
    residual = vectors.map().row(i).template cast<double>();
    const MatrixView<const double> previous_basis = basis.view().middle_rows(0, i);
    double norm = residual.norm();
    double previous_norm = max_finite<double>;
    double min_norm = min_input_norm;
    while (norm < previous_norm / max_norm_reduction) {
      if (norm < min_norm) {
        for (double& value : residual) value = random != nullptr ? random->normal() : 0;
        if (random == nullptr) break;
      }
      residual.normalize();
      multiply_matrix_vector<double>(previous_basis, residual_data, nullptr, coefficients);
      multiply_vector_matrix(previous_basis, coefficients, /*skip_zeros=*/false, subtract_projection);
      previous_norm = 1;
      min_norm = min_residual_norm;
      norm = residual.norm();
    }
    basis.view().map().row(i) = residual.normalized();
    rank += residual.isZero(0) ? 0 : 1;
  }
  vectors.map() = basis.view().map().topRows(vectors.rows).template cast<T>();
  return rank;
}

template <Real T>
PaddedMatrix<T> compute_principal_axes(MatrixView<const T> samples, Index axis_count, int iteration_count) {
  Random random;
  PaddedMatrix<T> padded_axes(get_padded_row_count<T>(axis_count), samples.cols);
  const MatrixView<T> axes = padded_axes.view().middle_rows(0, axis_count);
  PaddedMatrix<T> transposed_axes(samples.cols, axis_count);
  PaddedMatrix<T> scores(samples.rows, axis_count);
  for (Index i = 0; i < samples.rows; ++i) {
    for (Index k = 0; k < axis_count; ++k) scores.row(i)[k] = static_cast<T>(random.uniform(-1, 1));
  }
  for (int iteration = 0;; ++iteration) {
    multiply_matrices<T>(make_transposed_operand<T>(scores.view()), samples, axes, Epilogue::assign);
    orthonormalize(axes, &random);
    if (iteration == iteration_count) return padded_axes;
    transposed_axes.view().map() = axes.map().transpose();
    multiply_matrices<T>(make_operand(samples), transposed_axes.view(), scores.view(), Epilogue::assign);
  }
}

#ifdef NEURITE_COMPILED
template Index orthonormalize<float>(MatrixView<float>, Random*);
template Index orthonormalize<double>(MatrixView<double>, Random*);
template PaddedMatrix<float> compute_principal_axes<float>(MatrixView<const float>, Index, int);
template PaddedMatrix<double> compute_principal_axes<double>(MatrixView<const double>, Index, int);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
