// Definitions for models/grnn.hpp and detail/models/grnn_state.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/matrix_checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/data/resolve_scaler.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/models/kernel_width.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/models/grnn.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

template <Real T>
void GrnnState<T>::predict_block(MatrixView<const T> scaled_rows, Scratch& workspace,
                                 MatrixView<T> predictions) const {
  const T gamma = get_gaussian_coefficient<T>(width);
  kernels.compute_sums(scaled_rows, {&gamma, 1}, workspace);
  for (Index i = 0; i < scaled_rows.rows; ++i) {
    const double* kernel_sums = workspace.get_sums(i, 0);
    for (Index k = 0; k < output_count(); ++k)
      predictions(i, k) = target_scaler.unscale(static_cast<T>(kernel_sums[1 + k] / kernel_sums[0]), k);
  }
}

/// The parameters are those of the GrnnModel constructor.
template <Real T>
GrnnState<T> make_grnn_state(const MatrixRef<T>& rows, const MatrixRef<T>& targets, std::optional<double> width,
                             const std::optional<Scaler<T>>& scaler, const Weights& weights,
                             const RowStructure& structure) {
  static constexpr double min_relative_weight = 1e-20;  // keeps the denominator of a prediction nonzero in float
  check_training_shapes(rows, targets.rows(), weights);
  check_positive("width", width.value_or(1));
  AlignedVector<T> x_copy;
  AlignedVector<T> y_copy;
  const MatrixView<const T> x = read_finite_matrix("x", rows, x_copy);
  const MatrixView<const T> y = read_finite_matrix("y", targets, y_copy);
  const auto target_scaler = Scaler<T>::fit(y);
  const auto get_standardized_target = [&](Index row, Index k) {
    return static_cast<double>(target_scaler.scale(y(row, k), k));
  };
  const std::vector<double> row_weights = weights.get_positive_values(x.rows);
  const double max_weight = *std::max_element(row_weights.begin(), row_weights.end());
  const auto get_row_value = [&](Index row, Index value_index) {
    return std::max(weights[row] / max_weight, min_relative_weight) *
           (value_index == 0 ? 1 : get_standardized_target(row, value_index - 1));
  };
  GrnnState<T> state{.scaler = resolve_scaler(scaler, x.cols),
                     .target_scaler = target_scaler,
                     .targets = std::vector<T>(y.rows * y.cols),
                     .row_weights = row_weights,
                     .kernels = {x, {make_index_range(x.rows)}, 1 + y.cols, get_row_value}};
  Eigen::Map<Matrix<T>>(state.targets.data(), y.rows, y.cols) = y.map();

  const auto compute_squared_error = [&](Index row, auto& workspace, Index query_index, Index width_index,
                                         T /*gamma*/) {
    const double* kernel_sums = workspace.get_sums(query_index, 0, width_index);
    double squared_error = 0;
    for (Index k = 0; k < y.cols; ++k)
      squared_error += std::pow(kernel_sums[1 + k] / kernel_sums[0] - get_standardized_target(row, k), 2);
    return squared_error;
  };
  state.width =
      width ? *width : select_kernel_width(state.kernels, x, row_weights, structure, compute_squared_error);
  return state;
}

}  // namespace detail

template <Real T>
GrnnModel<T>::GrnnModel(const MatrixRef<T>& rows, const MatrixRef<T>& targets, std::optional<double> width,
                        const std::optional<Scaler<T>>& scaler, const Weights& weights,
                        const detail::RowStructure& structure)
    : GrnnModel::ModelBase(detail::make_grnn_state(rows, targets, width, scaler, weights, structure)) {}

template <Real T>
Matrix<T> GrnnModel<T>::get_stored_rows() const {
  return this->get_implementation().kernels.get_stored_rows();
}

template <Real T>
Matrix<T> GrnnModel<T>::predict(const MatrixRef<T>& x) const {
  return this->predict_outputs(x);
}

template <Real T>
GrnnModel<T> Grnn::fit(const RegressionData<T>& data) const {
  const detail::EffectiveDataset effective(data);
  return fit_rows<T>(effective->x, effective->y, effective.get_weights(), detail::get_row_structure(*effective));
}

template <Real T>
GrnnModel<T> Grnn::fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Weights& weights,
                            const detail::RowStructure& structure) const {
  detail::check_training_shapes(x, y.rows(), weights);
  const detail::ScaledRows<T> data(x, weights, scaling);
  detail::AlignedVector<T> y_copy;
  const detail::MatrixView<const T> targets = detail::read_finite_matrix("y", y, y_copy);
  const auto get_target = [&](Index row) { return static_cast<double>(targets(row, 0)); };
  const detail::RowGroups groups = width ? detail::RowGroups() : structure.resolve_groups(data.view(), get_target);
  const detail::GroupedRowOrder order(groups, data.get_row_count(), structure.time_ordered);
  return {detail::gather_rows(data.view(), order.get_rows()),
          detail::gather_rows(targets, order.get_rows()),
          width,
          data.scaler,
          order.reorder_values(data.weights),
          order.get_structure()};
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                   \
  template struct detail::GrnnState<T>;                                                          \
  template class GrnnModel<T>;                                                                   \
  template GrnnModel<T> Grnn::fit(const RegressionData<T>&) const;                               \
  template GrnnModel<T> Grnn::fit_rows(const MatrixRef<T>&, const MatrixRef<T>&, const Weights&, \
                                       const detail::RowStructure&) const;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
