// Inference for a block of samples. Each layer runs in one of two layouts: a panel with one SIMD lane per sample,
// or one row per sample, which is faster for sparse inputs or very few samples. The results are bitwise identical,
// so the layout is chosen for each block and layer.
#pragma once

#include <algorithm>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/inference/packed_weights.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/kernels/sparse_gemm.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The data that inference precomputes from immutable weights.
template <Real T>
struct InferencePlan {
  /// `scaled_zero_input` is the padded input of the first layer for a sample of zeros. It is empty if zeros in a
  /// sample do not make that input sparse.
  NEURITE_OUTLINE InferencePlan(const Network<T>& network, AlignedVector<T> scaled_zero_input);

  /// Returns whether a layer is large enough for the sparse kernel to amortize transposing a block to rows and
  /// back.
  bool supports_sparse_kernel(Index layer_index) const;

  std::vector<Index> diagonal_block_counts;
  PackedWeights<T> packed_weights;
  Index max_row_stride = 0;
  // Scaling maps the zeros of images, counts and one-hot columns to some vector c. The first layer restores the
  // sparsity by computing W z + b as W (z - c) + (b + W c). Both members are empty if it does not.
  AlignedVector<T> input_shift;   // c
  AlignedVector<T> shifted_bias;  // b + W c
};

/// The buffers for up to `capacity` samples. It stores no weights.
template <Real T>
class InferenceWorkspace {
  using P = Packet<T>;

 public:
  InferenceWorkspace(const Network<T>& network, const InferencePlan<T>& plan, Index capacity);

  /// Computes the logits of `samples`. load_rows(first_sample, destination) writes the network's inputs for
  /// `destination.rows` samples to padded rows; load_panel(destination) writes those of all samples to a panel.
  template <class LoadRows, class LoadPanel>
  void forward(const Network<T>& network, const InferencePlan<T>& plan, MatrixView<const T> samples,
               const LoadRows& load_rows, const LoadPanel& load_panel) {
    const MatrixView<T> panel = batch_workspace_.begin_block(samples.rows);
    const T* shift = plan.input_shift.empty() ? nullptr : plan.input_shift.data();
    const bool is_row_layout = is_small_batch(samples.rows) || (shift != nullptr && is_sparse_matrix(samples));
    if (is_row_layout) {
      for (Index i = 0; i < samples.rows; ++i) {
        const MatrixView<T> row = get_input_rows(0, network.input_count()).middle_rows(i, 1);
        load_rows(i, row);
        if (shift == nullptr) continue;
        for_each_panel_packet(
            row, [=](Index, Index j) { (P::load(row.data + j) - P::load(shift + j)).store(row.data + j); });
      }
    } else {
      load_panel(panel);
      if (shift != nullptr) {
        for_each_panel_packet(panel,
                              [=](Index k, Index j) { (P::load(&panel(k, j)) - P(shift[k])).store(&panel(k, j)); });
      }
    }
    forward_layers(network, plan, is_row_layout);
  }

  BatchWorkspace<T>& get_batch_workspace() { return batch_workspace_; }

 private:
  /// Returns whether the block has one sample, or would fill at most a quarter of a packet's lanes.
  static bool is_small_batch(Index sample_count) { return 4 * sample_count <= std::max<Index>(P::size, 4); }

  /// Returns a layer's input buffer in the row layout. It is allocated on first use, since most blocks never need
  /// it.
  MatrixView<T> get_input_rows(Index layer_index, Index column_count) {
    if (row_buffers_.empty()) row_buffers_ = AlignedVector<T>(2 * row_buffer_size_);
    return {row_buffers_.data() + layer_index % 2 * row_buffer_size_, batch_workspace_.get_sample_count(),
            column_count, get_conflict_free_stride<T>(column_count)};
  }

  /// `is_row_layout` gives the layout of the first layer's inputs. The logits always end in the panel layout.
  NEURITE_OUTLINE void forward_layers(const Network<T>& network, const InferencePlan<T>& plan, bool is_row_layout);

  BatchWorkspace<T> batch_workspace_;
  Index row_buffer_size_;
  AlignedVector<T> row_buffers_;  // double buffer: one for the even layers and one for the odd
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/inference/inference_workspace_impl.hpp"
#endif
