// Definitions for data/dataset.hpp.
#pragma once

#include <span>
#include <string>

#include "neurite/data/dataset.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T, DatasetTargets<T> Targets>
Dataset<T, Targets> Dataset<T, Targets>::subset(std::span<const Index> row_indices) const {
  const bool has_weights = weights.size() > 0;
  const bool has_groups = !groups.empty();
  detail::check_row_count("y", y.rows(), "x", rows());
  if (has_weights) detail::check_row_count("weights", weights.size(), "x", rows());
  if (has_groups) detail::check_row_count("groups", std::ssize(groups), "x", rows());

  const Index row_count = std::ssize(row_indices);
  Dataset result{Matrix<T>(row_count, x.cols()), Targets(row_count, y.cols()),
                 Vector<T>(has_weights ? row_count : 0), time_ordered};
  for (Index i = 0; i < row_count; ++i) {
    const Index row = row_indices[i];
    if (row < 0 || row >= rows()) {
      detail::throw_detailed_error({.parameter = "row_indices", .value = std::to_string(row)},
                                   "row_indices[{}] refers to row {}, but the data set has {} rows", i, row,
                                   rows());
    }
    result.x.row(i) = x.row(row);
    result.y.row(i) = y.row(row);
    if (has_weights) result.weights[i] = weights[row];
    if (has_groups) result.groups.push_back(groups[row]);
  }
  return result;
}

#ifdef NEURITE_COMPILED
template struct Dataset<float, Eigen::VectorXi>;
template struct Dataset<double, Eigen::VectorXi>;
template struct Dataset<float, Matrix<float>>;
template struct Dataset<double, Matrix<double>>;
#endif

}  // namespace neurite::inline NEURITE_ABI
