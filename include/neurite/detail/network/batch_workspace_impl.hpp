// Definitions for detail/network/batch_workspace.hpp.
#pragma once

#include <algorithm>

#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/transpose.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
BatchWorkspace<T>::BatchWorkspace(const Network<T>& network, Index capacity, WorkspaceMode mode)
    : lane_count_(get_padded_size<T>(capacity)), layer_buffers_(network.depth()) {
  Index storage_size = 0;
  const auto reserve_range = [&](Index unit_count) {
    const BufferRange range{storage_size, unit_count};
    storage_size += get_padded_size<T>(unit_count) * lane_count_;
    return range;
  };
  const bool is_training = mode == WorkspaceMode::training;
  for (Index l = 0; l < network.depth(); ++l) {
    const LayerLayout& layer = network.layers()[l];
    LayerBuffers& buffers = layer_buffers_[l];
    if (is_training) buffers.input_rows = reserve_range(layer.input_count);
    if (mode != WorkspaceMode::output_only) buffers.input_panel = reserve_range(layer.input_count);
    if (is_training || l + 1 == network.depth()) buffers.deltas = reserve_range(layer.output_count);
  }
  outputs_ = reserve_range(network.output_count() + 1);
  targets_ = reserve_range(network.output_count());
  sample_factors_ = reserve_range(2);
  storage_ = PaddedMatrix<T>(1, storage_size);
  std::fill_n(get_panel(sample_factors_).row(ones_row), lane_count_, T{1});
}

template <Real T>
void BatchWorkspace<T>::forward(const Network<T>& network) {
  for (Index l = 0; l < network.depth(); ++l) {
    forward_layer(network, l, network.data() + network.layers()[l].bias_offset, 1);
  }
}

template <Real T>
void BatchWorkspace<T>::forward_layer(const Network<T>& network, Index layer_index, const T* bias,
                                      Index diagonal_block_count) {
  const LayerLayout& layer = network.layers()[layer_index];
  const bool is_hidden = layer_index + 1 < network.depth();
  const bool is_relu_fused = is_hidden && layer.activation.is<Relu>();
  const MatrixView<T> destination = is_hidden ? get_input_panel(layer_index + 1) : get_logits();
  const Index units_per_block = layer.output_count / diagonal_block_count;
  const Index inputs_per_block = layer.input_count / diagonal_block_count;
  for (Index block = 0; block < diagonal_block_count; ++block) {
    const Index first_unit = block * units_per_block;
    const Index first_input = block * inputs_per_block;
    multiply_matrices<T>(
        {&layer.get_weights(network.data())(first_unit, first_input), units_per_block, layer.stride, 1},
        get_input_panel(layer_index).middle_rows(first_input, inputs_per_block),
        destination.middle_rows(first_unit, units_per_block),
        is_relu_fused ? Epilogue::bias_relu : Epilogue::assign, bias + first_unit, &prefetcher_);
  }
  if (is_hidden && !is_relu_fused) activate_layer<T>(layer.activation, destination, destination);
}

template <Real T>
void BatchWorkspace<T>::forward_for_training(const Network<T>& network, const Dropout& dropout) {
  for (Index l = 0; l + 1 < network.depth(); ++l) {
    const MatrixView<T> activations = get_input_panel(l + 1);
    compute_preactivations(network, l, get_deltas(l));
    activate_with_derivatives(network.layers()[l].activation, get_deltas(l), activations);
    dropout.apply(l, activations, get_deltas(l));
    transpose<T>(activations, get_input_rows(l + 1));
  }
  compute_preactivations(network, network.depth() - 1, get_logits());
}

template <Real T>
void BatchWorkspace<T>::backward(const Network<T>& network) {
  for (Index l = network.depth() - 1; l > 0; --l) {
    const MatrixView<const T> weights = network.layers()[l].get_weights(network.data());
    multiply_matrices<T>(make_transposed_operand(weights), get_deltas(l), get_deltas(l - 1), Epilogue::multiply);
  }
}

template <Real T>
void BatchWorkspace<T>::compute_weight_gradient(Index layer_index, Index first_unit, const MatrixView<T>& gradient,
                                                bool accumulate) {
  const MatrixView<const T> deltas = get_deltas(layer_index).middle_rows(first_unit, gradient.rows);
  multiply_matrices<T>(make_operand(deltas), get_input_rows(layer_index), gradient,
                       accumulate ? Epilogue::add : Epilogue::assign);
}

template <Real T>
void BatchWorkspace<T>::compute_bias_gradient(Index layer_index, T* gradient, bool accumulate) {
  multiply_matrix_vector<T>(get_deltas(layer_index), get_panel(sample_factors_).row(ones_row),
                            accumulate ? gradient : nullptr, gradient);
}

template <Real T>
void BatchWorkspace<T>::accumulate_gradient(const Network<T>& network, Index layer_count, T* gradient_sum) {
  for (Index l = 0; l < layer_count; ++l) {
    const LayerLayout& layer = network.layers()[l];
    compute_weight_gradient(l, 0, layer.get_weights(gradient_sum), /*accumulate=*/true);
    compute_bias_gradient(l, gradient_sum + layer.bias_offset, /*accumulate=*/true);
  }
}

template <Real T>
void BatchWorkspace<T>::compute_preactivations(const Network<T>& network, Index layer_index,
                                               const MatrixView<T>& preactivations) {
  const LayerLayout& layer = network.layers()[layer_index];
  multiply_matrices<T>(make_operand(layer.get_weights(network.data())), get_input_panel(layer_index),
                       preactivations, Epilogue::assign, network.data() + layer.bias_offset, &prefetcher_);
}

#ifdef NEURITE_COMPILED
template class BatchWorkspace<float>;
template class BatchWorkspace<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
