// The state of a PnnModel, with the interface that models/model_base.hpp requires. detail/models/pnn_impl.hpp
// defines its functions.
#pragma once

#include <optional>
#include <vector>

#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/search/kernel_sums.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
struct PnnState {
  using Scratch = KernelSums<T>::Workspace;

  Scaler<T> scaler;
  Classes classes;
  std::vector<int> row_classes;  // indices into `classes`
  std::vector<double> row_weights;
  std::vector<double> priors;
  PaddedMatrix<double> losses;  // may be empty
  std::vector<double> log_priors = {};
  std::optional<KernelSums<T>> kernels = {};
  double width = 1;

  Index output_count() const { return classes.size(); }
  Index get_flops_per_row() const { return kernels->get_flops_per_row(); }
  Scratch make_workspace(Index row_capacity) const { return {*kernels, row_capacity, 1}; }

  /// Fills a row of `probabilities` for each of `scaled_rows`.
  void predict_block(MatrixView<const T> scaled_rows, Scratch& workspace, MatrixView<T> probabilities) const;

  /// Fills a row of `log_ratios` for each of `scaled_rows` with the log of each class's score over the highest.
  void predict_log_ratios(MatrixView<const T> scaled_rows, Scratch& workspace, MatrixView<T> log_ratios) const;

  /// Replaces each class's kernel sum by the log of its score, minus a term that is common to all classes. Returns
  /// the highest, or NaN if every squared distance overflowed.
  double convert_to_log_scores(Scratch& workspace, Index query_index, Index width_index, T gamma) const;

  /// Replaces each class's kernel sum by its probability.
  void convert_to_probabilities(Scratch& workspace, Index query_index, Index width_index, T gamma) const;
};

}  // namespace neurite::inline NEURITE_ABI::detail
