// Definitions for detail/training/dataset_view.hpp.
#pragma once

#include <algorithm>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/training/dataset_view.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
void DatasetView<T>::smooth_labels(double amount, Index output_count) {
  check_fraction("label_smoothing", amount);
  if (amount == 0) return;
  std::vector<double> frequencies(std::max<Index>(output_count, 2));
  for (const Index row : row_indices)
    frequencies[class_indices[row]] += static_cast<double>(get_sample_weight(row)) / static_cast<double>(size());
  class_frequencies.assign(frequencies.end() - output_count, frequencies.end());
  label_smoothing = static_cast<T>(amount);
}

template <Real T>
void DatasetView<T>::load_block(Index first_position, Index sample_count, T weight_scale,
                                BatchWorkspace<T>& workspace) const {
  const MatrixView<T> input_panel = workspace.begin_block(sample_count);
  const OutputPanels<T> panels = workspace.get_output_panels();
  const Index output_count = panels.targets.rows;
  const Index* block_row_indices = row_indices.data() + first_position;
  const Index next_position = first_position + sample_count;
  workspace.set_prefetch_rows(
      {x, row_indices.data(), next_position, std::min(next_position + sample_count, size())});
  input_scaler->scale_to_panel(x, block_row_indices, input_panel, workspace.get_input_rows(0));
  for (Index k = 0; k < output_count; ++k) {
    for (Index i = 0; i < sample_count; ++i)
      panels.targets(k, i) = get_target(block_row_indices[i], k, output_count);
  }
  for (Index i = 0; i < sample_count; ++i)
    panels.sample_weights[i] = weight_scale * get_sample_weight(block_row_indices[i]);
  std::fill(panels.sample_weights + sample_count, panels.sample_weights + get_padded_size<T>(sample_count), T{0});
}

#ifdef NEURITE_COMPILED
template struct DatasetView<float>;
template struct DatasetView<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
