// Truncated backpropagation through time (BPTT) for an Elman network, which is stored as a two-layer network whose
// input is [x_t, h_(t-1)].
//
// The time steps are partitioned into windows, one per SIMD lane. Each window starts from a zero state one window
// length earlier, or at the start of its sequence, and only its own steps contribute to the loss. Windows can
// therefore be shuffled, the gradient is exact, and each step's error propagates back at least one window length.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "neurite/detail/core/block_sum.hpp"
#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/kernels/transpose.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"
#include "neurite/detail/optim/update_rule.hpp"
#include "neurite/detail/training/dataset_view.hpp"
#include "neurite/network/network.hpp"
#include "neurite/optim/first_order.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The rows [begin, loss_begin) warm up the hidden state, and the rows [loss_begin, end) contribute to the loss.
struct BpttWindow {
  Index begin;
  Index loss_begin;
  Index end;
};

/// Partitions the rows [0, row_count) into windows of up to `window_length` steps, none of which spans two
/// sequences.
inline std::vector<BpttWindow> make_bptt_windows(std::span<const Index> sequence_starts, Index row_count,
                                                 Index window_length) {
  std::vector<BpttWindow> windows;
  for (std::size_t s = 0; s < sequence_starts.size(); ++s) {
    const Index sequence_begin = sequence_starts[s];
    const Index sequence_end =
        s + 1 < sequence_starts.size() ? std::min(sequence_starts[s + 1], row_count) : row_count;
    for (Index row = sequence_begin; row < sequence_end; row += window_length) {
      windows.push_back(
          {std::max(sequence_begin, row - window_length), row, std::min(row + window_length, sequence_end)});
    }
  }
  return windows;
}

/// Returns the number of time steps of the longest window, including its warm-up.
inline Index get_max_step_count(std::span<const BpttWindow> windows) {
  Index max_step_count = 0;
  for (const BpttWindow& window : windows) max_step_count = std::max(max_step_count, window.end - window.begin);
  return max_step_count;
}

/// The buffers of the unrolled network for up to `lane_count` windows.
template <Real T>
class BpttWorkspace {
  using P = Packet<T>;

 public:
  static constexpr Index lane_count = get_padded_size<T>(1);

  BpttWorkspace(const Network<T>& network, Index max_step_count)
      : steps_(max_step_count, {network, lane_count, WorkspaceMode::training}),
        hidden_state_gradient_(network.layers()[0].output_count, lane_count) {}

  /// Adds the gradient of the windows' weighted chi-squared loss to `gradient_sum`, and returns that loss.
  double accumulate_gradient(const Network<T>& network, const DatasetView<T>& dataset,
                             std::span<const BpttWindow> windows, T* gradient_sum) {
    const Index step_count = get_max_step_count(windows);
    double loss = 0;
    for (Index t = 0; t < step_count; ++t) {
      load_step(dataset, windows, t);
      steps_[t].forward_for_training(network);
      loss += static_cast<double>(
          compute_loss_and_gradient({Loss::chi_squared}, network.output_activation(), steps_[t].get_output_panels())
              .reduce_sum());
    }
    const MatrixView<const T> recurrent_weights =
        network.layers()[0].get_weights(network.data()).drop_left_cols(dataset.x.cols);
    const MatrixView<T> state_gradient = hidden_state_gradient_.view().left_cols(std::ssize(windows));
    // delta_t = f' * (V^T error_t) + f' * (U^T delta_(t+1)). The second term is computed first, because `backward`
    // overwrites f'.
    for (Index t = step_count - 1; t >= 0; --t) {
      const MatrixView<T> deltas = steps_[t].get_deltas(0);
      const bool has_next_step = t + 1 < step_count;
      if (has_next_step) {
        for_each_panel_packet(deltas,
                              [&](Index i, Index j) { P::load(&deltas(i, j)).store(&state_gradient(i, j)); });
        multiply_matrices<T>(make_transposed_operand(recurrent_weights), steps_[t + 1].get_deltas(0),
                             state_gradient, Epilogue::multiply);
      }
      steps_[t].backward(network);
      if (has_next_step) {
        for_each_panel_packet(deltas, [&](Index i, Index j) {
          flush_to_zero(P::load(&deltas(i, j)) + P::load(&state_gradient(i, j))).store(&deltas(i, j));
        });
      }
      steps_[t].accumulate_gradient(network, network.depth(), gradient_sum);
    }
    return loss;
  }

 private:
  /// Loads time step `t` of each window. A window that has ended repeats its last row with weight 0.
  void load_step(const DatasetView<T>& dataset, std::span<const BpttWindow> windows, Index t) {
    const MatrixView<T> input_panel = steps_[t].begin_block(std::ssize(windows));
    const MatrixView<T> input_rows = steps_[t].get_input_rows(0);
    std::fill(input_rows.row(input_rows.rows), input_rows.row(lane_count), T{0});  // unused lanes must be finite
    const OutputPanels<T> panels = steps_[t].get_output_panels();
    const Index feature_count = dataset.x.cols;
    const Index output_count = panels.targets.rows;
    std::fill_n(panels.sample_weights, lane_count, T{0});
    for (Index i = 0; i < input_rows.rows; ++i) {
      const BpttWindow& window = windows[i];
      const Index row = std::min(window.begin + t, window.end - 1);
      dataset.input_scaler->scale_row(dataset.x.row(row), input_rows.row(i));
      if (t > 0) {
        const T* previous_state = steps_[t - 1].get_input_rows(1).row(i);
        std::copy_n(previous_state, input_rows.cols - feature_count, &input_rows(i, feature_count));
      }
      for (Index k = 0; k < output_count; ++k) panels.targets(k, i) = dataset.get_target(row, k, output_count);
      const bool has_loss = window.begin + t >= window.loss_begin && window.begin + t < window.end;
      if (has_loss) panels.sample_weights[i] = dataset.get_sample_weight(row);
    }
    transpose<T>(input_rows, input_panel);
  }

  std::vector<BatchWorkspace<T>> steps_;
  PaddedMatrix<T> hidden_state_gradient_;
};

/// Sums the loss and its gradient over up to `capacity` windows. It can be the `Gradient` of a NetworkObjective.
template <Real T>
class BpttGradient {
 public:
  BpttGradient(const Network<T>& network, const DatasetView<T>& dataset, std::span<const BpttWindow> windows,
               Index capacity)
      : network_(network),
        dataset_(dataset),
        windows_(windows),
        reduction_(capacity, BpttWorkspace<T>::lane_count, network.padded_size(),
                   flops_per_parameter * get_max_step_count(windows) * network.padded_size(),
                   {network, get_max_step_count(windows)}) {}

  /// Returns the loss of `batch`, a subset of the windows, and stores its gradient for `get_gradient`.
  double compute_loss(std::span<const BpttWindow> batch) {
    return reduction_.run([&](Index first_window, Index block_size, BpttWorkspace<T>& workspace, T* gradient_sum) {
      const Index window_count = std::min(block_size, std::ssize(batch) - first_window);
      if (window_count <= 0) return 0.0;
      return workspace.accumulate_gradient(network_, dataset_, batch.subspan(first_window, window_count),
                                           gradient_sum);
    });
  }
  double compute_loss() { return compute_loss(windows_); }

  /// Returns the gradient of the last `compute_loss`, in the parameter vector's layout.
  const double* get_gradient() const { return reduction_.get_total(); }

 private:
  static constexpr Index flops_per_parameter = 6;  // per time step; the estimate selects the thread count

  const Network<T>& network_;
  const DatasetView<T>& dataset_;
  std::span<const BpttWindow> windows_;
  BlockSum<T, BpttWorkspace<T>> reduction_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
