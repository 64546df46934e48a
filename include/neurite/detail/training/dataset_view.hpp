// A non-owning view of the training or validation samples. They are scaled as they are loaded into a workspace.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/network/sample_workspace.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the one-hot target, 1 or 0, of an output. A single output represents the second of two classes.
template <Real T>
T get_one_hot_target(Index class_index, Index output_index, Index output_count) {
  // GCC compiles a cast from bool to a branch, which is mispredicted on shuffled classes.
  static constexpr std::array<T, 2> lookup_table{0, 1};
  return lookup_table[class_index == output_index + (output_count == 1 ? 1 : 0) ? 1 : 0];
}

/// A subset of the rows of `x` and their targets. A "row" indexes `x`; a "position" indexes `row_indices`.
template <Real T>
struct DatasetView {
  MatrixView<const T> x = {};
  const Scaler<T>* input_scaler = nullptr;
  std::span<const int> class_indices = {};  // one per row of x; empty for regression
  MatrixView<const T> y = {};
  const Scaler<T>* target_scaler = nullptr;
  std::vector<Index> row_indices = {};  // the rows of x in this subset
  std::vector<T> sample_weights = {};   // one per row of x, with mean 1 over the subset; empty if all are 1

  T label_smoothing = 0;                  // the interpolation weight of `class_frequencies` in the class targets
  std::vector<T> class_frequencies = {};  // the mean target of each output

  Index size() const { return std::ssize(row_indices); }
  T get_sample_weight(Index row) const { return sample_weights.empty() ? T{1} : sample_weights[row]; }

  /// Returns the scaled regression target or the smoothed one-hot target.
  T get_target(Index row, Index output_index, Index output_count) const {
    if (class_indices.empty()) return target_scaler->scale(y(row, output_index), output_index);
    const T one_hot = get_one_hot_target<T>(class_indices[row], output_index, output_count);
    return label_smoothing > 0 ? one_hot + label_smoothing * (class_frequencies[output_index] - one_hot) : one_hot;
  }

  /// Sets each row's weight to get_raw_weight(row), normalized to mean 1 over the subset.
  template <class GetRawWeight>
  NEURITE_OUTLINE void set_sample_weights(const GetRawWeight& get_raw_weight) {
    double weight_sum = 0;
    for (const Index row : row_indices) weight_sum += get_raw_weight(row);
    sample_weights.assign(x.rows, 0);
    for (const Index row : row_indices) {
      sample_weights[row] = static_cast<T>(get_raw_weight(row) / weight_sum * static_cast<double>(size()));
    }
  }

  /// Smooths the targets toward the class frequencies. Smoothing toward the uniform distribution would bias the
  /// mean probability of a rare class.
  void smooth_labels(double amount, Index output_count);

  /// Loads the samples at [first_position, first_position + sample_count), with their weights times `weight_scale`.
  NEURITE_OUTLINE void load_block(Index first_position, Index sample_count, T weight_scale,
                                  BatchWorkspace<T>& workspace) const;

  /// Loads the sample at `position`.
  NEURITE_INLINE void load_sample(Index position, SampleWorkspace<T>& workspace) const {
    using P = Packet<T>;
    const Index row = row_indices[position];
    const OutputPanels<T> panels = workspace.get_output_panels();
    const Index output_count = panels.targets.rows;
    prefetch_sample(position);
    input_scaler->scale_row(x.row(row), workspace.get_inputs());
    for (Index k = 0; k < output_count; ++k) P(get_target(row, k, output_count)).store(panels.targets.row(k));
    P(get_sample_weight(row)).store(panels.sample_weights);
  }

  /// Prefetches a sample that follows `position`, since the hardware prefetcher cannot predict shuffled rows.
  NEURITE_INLINE void prefetch_sample(Index position) const {
    // A wide row takes longer to process, so a shorter prefetch distance covers the memory latency.
    constexpr Index max_narrow_column_count = 128;
    constexpr Index narrow_row_distance = 32;
    constexpr Index wide_row_distance = 4;
    const Index distance = x.cols > max_narrow_column_count ? wide_row_distance : narrow_row_distance;
    const Index row = row_indices[std::min(position + distance, size() - 1)];
    prefetch_row(x.row(row), x.cols);
    if (class_indices.empty()) {
      prefetch_row(y.row(row), 1);
    } else {
      prefetch_row(&class_indices[row], 1);
    }
    if (!sample_weights.empty()) prefetch_row(&sample_weights[row], 1);
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/training/dataset_view_impl.hpp"
#endif
