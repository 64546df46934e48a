// Definitions for detail/data/effective_dataset.hpp.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/kernels/range_check.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
Matrix<T> gather_finite_rows(const char* name, const MatrixRef<T>& values, std::span<const Index> row_indices) {
  check_not_empty(name, values.rows(), values.cols());
  Matrix<T> gathered(row_indices.size(), values.cols());
  AlignedVector<T> scratch;
  for (Index i = 0; i < gathered.rows(); ++i) {
    const MatrixView<const T> row = values.read(row_indices[i], 1, scratch);
    check_all_finite(name, row, row_indices[i]);
    std::copy_n(row.data, row.cols, &gathered(i, 0));
  }
  return gathered;
}

template <Real T, class Targets>
EffectiveDataset<T, Targets>::EffectiveDataset(const Dataset<T, Targets>& data) : original_(&data) {
  const Weights weights(data.weights);
  check_training_shapes<T>(data.x, data.y.rows(), weights);
  if (!weights.has_values()) return;
  const std::vector<Index> row_indices = find_nonzero_weight_rows(data.rows(), weights);
  if (std::ssize(row_indices) == data.rows()) return;

  subset_ = {gather_finite_rows<T>("x", data.x, row_indices), {}, data.weights(row_indices), data.time_ordered};
  if (!data.groups.empty()) {
    check_row_count("groups", std::ssize(data.groups), "x", data.rows());
    for (const Index row : row_indices) subset_->groups.push_back(data.groups[row]);
  }
  if constexpr (std::same_as<Targets, Eigen::VectorXi>) {
    subset_->y = data.y(row_indices);
  } else {
    subset_->y = gather_finite_rows<T>("y", data.y, row_indices);
  }
}

template <Real T, class Targets>
Weights EffectiveDataset<T, Targets>::get_weights() const {
  return Weights((*this)->weights).get_normalized();
}

#ifdef NEURITE_COMPILED
template Matrix<float> gather_finite_rows(const char*, const MatrixRef<float>&, std::span<const Index>);
template Matrix<double> gather_finite_rows(const char*, const MatrixRef<double>&, std::span<const Index>);
template class EffectiveDataset<float, Eigen::VectorXi>;
template class EffectiveDataset<double, Eigen::VectorXi>;
template class EffectiveDataset<float, Matrix<float>>;
template class EffectiveDataset<double, Matrix<double>>;
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
