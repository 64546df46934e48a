// One mini-batch update in two parallel phases. The first runs the forward and backward passes, one task per block
// of samples. The second has one task per slice of the parameters: it sums the slice's gradient over the blocks in
// a fixed order, and updates the slice while it is still in the cache.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/core/thread_tuner.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/optim/update_rule.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/network/network.hpp"
#include "neurite/optim/first_order.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
class BatchStep {
 public:
  NEURITE_OUTLINE BatchStep(const Network<T>& network, Index batch_size)
      : block_count_(std::min(ceil_div(batch_size, samples_per_block<T>), max_block_count)),
        block_losses_(block_count_),
        max_thread_count_(choose_thread_count(batch_size, products_per_parameter * network.padded_size())),
        tuner_(max_thread_count_),
        accumulates_gradient_(batch_size > block_count_ * samples_per_block<T>) {
    for (Index block = 0; block < block_count_; ++block) {
      workspaces_.emplace_back(network, std::min(batch_size, samples_per_block<T>), WorkspaceMode::training);
    }
    for (Index l = 0; l < network.depth(); ++l) {
      const LayerLayout& layer = network.layers()[l];
      const Index units_per_slice = tile_height_multiple * std::max<Index>(1, reference_stride / layer.stride);
      for (Index first_unit = 0; first_unit < layer.output_count; first_unit += units_per_slice) {
        const Index unit_count = std::min(units_per_slice, layer.output_count - first_unit);
        slices_.push_back({l, first_unit, unit_count, layer.weight_offset + first_unit * layer.stride,
                           unit_count * layer.stride});
      }
      slices_.push_back({l, 0, 0, layer.bias_offset, get_padded_size<T>(layer.output_count)});
    }
    Index max_slice_size = 0;
    for (const ParameterSlice& slice : slices_) max_slice_size = std::max(max_slice_size, slice.size);
    gradient_ = accumulates_gradient_ ? PaddedMatrix<T>(1, network.padded_size())
                                      : PaddedMatrix<T>(max_thread_count_, max_slice_size);
  }

  /// Updates `network` from the training samples at [first_position, first_position + batch_size). Returns the sum
  /// of their weighted losses.
  template <class Rule>
  double train_batch(Network<T>& network, TrainingContext<T>& context, Rule& rule, Index first_position,
                     Index batch_size) {
    double mean_batch_loss = 0;
    const Index micro_batch_size = block_count_ * samples_per_block<T>;
    const T weight_scale = T{1} / static_cast<T>(batch_size);
    tuner_.run([&](int thread_count) {
      for (Index offset = 0; offset < batch_size; offset += micro_batch_size) {
        const Index sample_count = std::min(micro_batch_size, batch_size - offset);
        const bool is_last_micro_batch = offset + sample_count == batch_size;
        mean_batch_loss +=
            compute_deltas(network, context, first_position + offset, sample_count, weight_scale, thread_count);
        parallel_for(std::ssize(slices_), thread_count, [&](Index slice_index, int thread_index) {
          const ParameterSlice& slice = slices_[slice_index];
          T* gradient = accumulates_gradient_ ? gradient_.row(0) + slice.offset : gradient_.row(thread_index);
          sum_slice_gradient(network, slice, sample_count, gradient, /*accumulate=*/offset > 0);
          if (!is_last_micro_batch) return;
          apply_gradient(rule, network.data(), slice.offset, slice.size, gradient,
                         slice.is_bias() ? 0 : context.weight_decay);
        });
      }
    });
    return mean_batch_loss * static_cast<double>(batch_size);
  }

 private:
  /// Bounds the workspace memory: a larger batch accumulates its gradient over several micro-batches.
  static constexpr Index max_block_count = 16;
  /// The forward pass, the backward pass and the gradient each take one multiply-add per parameter and sample.
  static constexpr Index products_per_parameter = 3;
  /// A layer with shorter weight rows has proportionally more units per slice, so that no task is very small.
  static constexpr Index reference_stride = 128;

  /// The range [offset, offset + size) of the parameter vector: the weights of `unit_count` units, or a layer's
  /// biases if `unit_count` is 0.
  struct ParameterSlice {
    Index layer_index;
    Index first_unit;
    Index unit_count;
    Index offset;
    Index size;

    bool is_bias() const { return unit_count == 0; }
  };

  /// Runs the forward and backward passes of a micro-batch, and returns its weighted loss times `weight_scale`.
  double compute_deltas(const Network<T>& network, TrainingContext<T>& context, Index first_position,
                        Index sample_count, T weight_scale, int thread_count) {
    const Index block_count = ceil_div(sample_count, samples_per_block<T>);
    const std::uint64_t dropout_seed = context.random.next();
    parallel_for(block_count, thread_count, [&](Index block, int /*thread_index*/) {
      BatchWorkspace<T>& workspace = workspaces_[block];
      const Index offset = block * samples_per_block<T>;
      context.training.load_block(first_position + offset, std::min(samples_per_block<T>, sample_count - offset),
                                  weight_scale, workspace);
      workspace.forward_for_training(network, {context.dropout, dropout_seed + block * network.depth()});
      const T loss =
          compute_loss_and_gradient(context.criterion, network.output_activation(), workspace.get_output_panels())
              .reduce_sum();
      block_losses_[block] = static_cast<double>(loss);
      workspace.backward(network);
    });
    return std::accumulate(block_losses_.begin(), block_losses_.begin() + block_count, 0.0);
  }

  void sum_slice_gradient(const Network<T>& network, const ParameterSlice& slice, Index sample_count, T* gradient,
                          bool accumulate) {
    const LayerLayout& layer = network.layers()[slice.layer_index];
    const Index width = slice.is_bias() ? layer.output_count : layer.input_count;
    const Index stride = slice.is_bias() ? slice.size : layer.stride;
    // The kernels write up to the end of a row's last packet, but the update also reads the padding after it.
    if (const Index written_width = round_up(width, Packet<T>::size); written_width < stride) {
      for (Index offset = 0; offset < slice.size; offset += stride) {
        std::fill(gradient + offset + written_width, gradient + offset + stride, T{0});
      }
    }
    for (Index block = 0; block * samples_per_block<T> < sample_count; ++block) {
      BatchWorkspace<T>& workspace = workspaces_[block];
      if (slice.is_bias()) {
        workspace.compute_bias_gradient(slice.layer_index, gradient, accumulate);
      } else {
        workspace.compute_weight_gradient(slice.layer_index, slice.first_unit,
                                          {gradient, slice.unit_count, width, stride}, accumulate);
      }
      accumulate = true;
    }
  }

  Index block_count_;
  std::vector<double> block_losses_;
  int max_thread_count_;
  ThreadTuner tuner_;
  bool accumulates_gradient_;
  std::vector<BatchWorkspace<T>> workspaces_;
  std::vector<ParameterSlice> slices_;
  PaddedMatrix<T> gradient_;  // the whole gradient if accumulates_gradient_, otherwise one slice per thread
};

}  // namespace neurite::inline NEURITE_ABI::detail
