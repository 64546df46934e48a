// Definitions for models/radial_layer.hpp.
#pragma once

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/matrix_checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/kernels/transpose.hpp"
#include "neurite/models/radial_layer.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
RadialLayer<T>::RadialLayer(const MatrixRef<T>& centers, const VectorRef<T>& widths)
    : widths_(centers.rows()), gammas_(detail::get_padded_size<T>(centers.rows()), -1) {
  detail::AlignedVector<T> centers_copy;
  centers_ = detail::Centers<T>(detail::read_finite_matrix("centers", centers, centers_copy));
  detail::check_row_count("widths", widths.size(), "centers", center_count());
  for (Index j = 0; j < center_count(); ++j) {
    widths_[j] = widths[j];
    detail::check_positive("widths", static_cast<double>(widths[j]));
    gammas_[j] = detail::get_gaussian_coefficient<T>(static_cast<double>(widths[j]));
  }
}

template <Real T>
Index RadialLayer<T>::get_feature_count(Index network_input_count) const {
  if (network_input_count != center_count()) {
    detail::throw_detailed_error({.parameter = "network"}, "network has {} inputs, but there are {} centers",
                                 network_input_count, center_count());
  }
  return centers_.get_column_count();
}

template <Real T>
RadialLayer<T>::Workspace RadialLayer<T>::make_workspace(Index row_capacity) const {
  return {{row_capacity, centers_.get_column_count()}, {detail::get_padded_size<T>(row_capacity), center_count()}};
}

template <Real T>
void RadialLayer<T>::load_rows(Workspace& workspace, const Scaler<T>& scaler, detail::MatrixView<const T> rows,
                               Index first_row, detail::MatrixView<T> inputs) const {
  scaler.scale_rows(rows, workspace.scaled_rows.view(), first_row);
  compute_activations(workspace.scaled_rows.view().middle_rows(0, rows.rows), inputs);
}

template <Real T>
void RadialLayer<T>::load_panel(Workspace& workspace, const Scaler<T>& scaler, detail::MatrixView<const T> rows,
                                Index first_row, detail::MatrixView<T> panel) const {
  load_rows(workspace, scaler, rows, first_row, workspace.activations.view());
  detail::transpose<T>(workspace.activations.view().middle_rows(0, rows.rows), panel);
}

#ifdef NEURITE_COMPILED
template class RadialLayer<float>;
template class RadialLayer<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI
