// The forward and backward passes for a block of samples.
//
// The passes are vectorized over samples: a layer's values form a panel with one row per unit and one SIMD lane per
// sample. Weights are broadcast, so no lanes are spent on padding, the backward pass needs no transposed weights,
// and softmax and the losses need no horizontal operations. Only the weight gradient, which sums over samples,
// needs a layer's inputs with one row per sample.
#pragma once

#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/network/dropout.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Selects the buffers that a BatchWorkspace allocates.
enum class WorkspaceMode {
  output_only,  // the output layer's only; the caller computes the logits
  inference,    // also each layer's input panel
  training,     // also each layer's input rows and deltas
};

/// The buffers for up to `capacity` samples, where `capacity` <= block_rows<T>. It stores no weights.
template <Real T>
class alignas(cache_line_bytes) BatchWorkspace {
 public:
  NEURITE_OUTLINE BatchWorkspace(const Network<T>& network, Index capacity, WorkspaceMode mode);

  /// Begins a block, and returns the panel that the caller fills with scaled inputs. Every lane of its last packet
  /// must be finite. For training, the caller also fills `get_input_rows(0)`.
  MatrixView<T> begin_block(Index sample_count) {
    sample_count_ = sample_count;
    return get_input_panel(0);
  }

  /// Sets the rows of the next block, which the forward pass prefetches.
  void set_prefetch_rows(const RowPrefetcher<T>& prefetcher) { prefetcher_ = prefetcher; }

  /// Computes the logits. The output activation is not applied.
  void forward(const Network<T>& network);

  /// Runs one layer of `forward` with the given bias. `diagonal_block_count` is from count_diagonal_blocks.
  void forward_layer(const Network<T>& network, Index layer_index, const T* bias, Index diagonal_block_count);

  /// As `forward`, but stores the activation derivatives and input rows that the gradients need.
  void forward_for_training(const Network<T>& network, const Dropout& dropout = {});

  /// Backpropagates the gradient that the loss wrote to `get_logits()`: delta_(l-1) = f' * (W_l^T delta_l).
  void backward(const Network<T>& network);

  /// Computes the weight gradient of the units [first_unit, first_unit + gradient.rows) of a layer. The result is
  /// added to `gradient` if `accumulate`, and otherwise overwrites it.
  void compute_weight_gradient(Index layer_index, Index first_unit, const MatrixView<T>& gradient, bool accumulate);

  /// As compute_weight_gradient, for all the biases of a layer.
  void compute_bias_gradient(Index layer_index, T* gradient, bool accumulate);

  /// Adds the gradient of the first `layer_count` layers to `gradient_sum`, which has the parameter vector's
  /// layout.
  void accumulate_gradient(const Network<T>& network, Index layer_count, T* gradient_sum);

  Index get_sample_count() const { return sample_count_; }
  MatrixView<T> get_logits() { return get_panel(layer_buffers_.back().deltas); }

  /// Returns the buffer for the activated outputs. It has one extra row, for the second class of a single output.
  MatrixView<T> get_outputs() { return get_panel(outputs_); }

  OutputPanels<T> get_output_panels() {
    return {get_logits(), get_outputs().middle_rows(0, targets_.unit_count), get_panel(targets_),
            get_panel(sample_factors_).row(sample_weight_row)};
  }

  MatrixView<T> get_input_panel(Index layer_index) { return get_panel(layer_buffers_[layer_index].input_panel); }
  MatrixView<T> get_deltas(Index layer_index) { return get_panel(layer_buffers_[layer_index].deltas); }

  /// Returns a layer's inputs with one row per sample. The view is empty unless the mode is `training`.
  MatrixView<T> get_input_rows(Index layer_index) {
    const BufferRange& range = layer_buffers_[layer_index].input_rows;
    const Index row_count = range.unit_count > 0 ? sample_count_ : 0;
    return {storage_.row(0) + range.offset, row_count, range.unit_count, get_padded_size<T>(range.unit_count)};
  }

 private:
  // The rows of sample_factors_. The bias gradient is the product of the deltas with the row of ones.
  static constexpr Index sample_weight_row = 0;
  static constexpr Index ones_row = 1;

  /// A range of `storage_`.
  struct BufferRange {
    Index offset = 0;
    Index unit_count = 0;
  };

  struct LayerBuffers {
    BufferRange input_rows;   // sample_count x input_count
    BufferRange input_panel;  // input_count x sample_count
    BufferRange deltas;       // output_count x sample_count: preactivations, then f', then their gradient
  };

  MatrixView<T> get_panel(const BufferRange& range) {
    return {storage_.row(0) + range.offset, range.unit_count, sample_count_, lane_count_};
  }

  void compute_preactivations(const Network<T>& network, Index layer_index, const MatrixView<T>& preactivations);

  Index lane_count_;
  std::vector<LayerBuffers> layer_buffers_;
  BufferRange outputs_;
  BufferRange targets_;
  BufferRange sample_factors_;
  PaddedMatrix<T> storage_;
  Index sample_count_ = 0;
  RowPrefetcher<T> prefetcher_;
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/network/batch_workspace_impl.hpp"
#endif
