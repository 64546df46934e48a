// The state of a GrnnModel, with the interface that models/model_base.hpp requires. detail/models/grnn_impl.hpp
// defines its functions.
#pragma once

#include <vector>

#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/search/kernel_sums.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
struct GrnnState {
  using Scratch = KernelSums<T>::Workspace;

  Scaler<T> scaler;
  Scaler<T> target_scaler;
  std::vector<T> targets;  // row-major, in their own units
  std::vector<double> row_weights;
  KernelSums<T> kernels;  // a row's values are its weight, and then its weight times each standardized target
  double width = 1;

  Index output_count() const { return target_scaler.column_count(); }
  Index get_flops_per_row() const { return kernels.get_flops_per_row(); }
  Scratch make_workspace(Index row_capacity) const { return {kernels, row_capacity, 1}; }

  /// Fills a row of `predictions` for each of `scaled_rows`.
  void predict_block(MatrixView<const T> scaled_rows, Scratch& workspace, MatrixView<T> predictions) const;
};

}  // namespace neurite::inline NEURITE_ABI::detail
