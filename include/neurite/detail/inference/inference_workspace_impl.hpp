// Definitions for detail/inference/inference_workspace.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/inference/inference_workspace.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/sparse_gemm.hpp"
#include "neurite/detail/kernels/transpose.hpp"
#include "neurite/detail/network/merge_networks.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
InferencePlan<T>::InferencePlan(const Network<T>& network, AlignedVector<T> scaled_zero_input)
    : diagonal_block_counts(count_diagonal_blocks(network)),
      packed_weights(pack_weights(network, diagonal_block_counts)) {
  for (const LayerLayout& layer : network.layers()) {
    max_row_stride = std::max({max_row_stride, get_conflict_free_stride<T>(layer.input_count),
                               get_conflict_free_stride<T>(layer.output_count)});
  }
  if (scaled_zero_input.empty() || !supports_sparse_kernel(0)) return;
  constexpr T max_shift = 3;  // a column with a larger |c| is not shifted, because z - c would lose precision
  input_shift = std::move(scaled_zero_input);
  for (T& shift : input_shift) {
    if (!is_finite(shift) || std::abs(shift) > max_shift) shift = 0;
  }
  const LayerLayout& layer = network.layers()[0];
  shifted_bias = AlignedVector<T>(get_padded_size<T>(layer.output_count));
  multiply_matrix_vector<T>(layer.get_weights(network.data()), input_shift.data(),
                            network.data() + layer.bias_offset, shifted_bias.data());
}

template <Real T>
bool InferencePlan<T>::supports_sparse_kernel(Index layer_index) const {
  constexpr Index min_input_count = 128;
  const PaddedMatrix<T>& first_panel = packed_weights[layer_index][0].weights;
  return first_panel.rows() >= min_input_count && first_panel.cols() == max_panel_packets * Packet<T>::size;
}

template <Real T>
InferenceWorkspace<T>::InferenceWorkspace(const Network<T>& network, const InferencePlan<T>& plan, Index capacity)
    : batch_workspace_(network, capacity,
                       is_small_batch(capacity) ? WorkspaceMode::output_only : WorkspaceMode::inference),
      row_buffer_size_((is_small_batch(capacity) ? capacity : get_padded_size<T>(capacity)) * plan.max_row_stride) {
}

template <Real T>
void InferenceWorkspace<T>::forward_layers(const Network<T>& network, const InferencePlan<T>& plan,
                                           bool is_row_layout) {
  const bool has_few_samples = is_small_batch(batch_workspace_.get_sample_count());
  for (Index l = 0; l < network.depth(); ++l) {
    const LayerLayout& layer = network.layers()[l];
    if (l > 0) {
      const MatrixView<T> inputs =
          is_row_layout ? get_input_rows(l, layer.input_count) : batch_workspace_.get_input_panel(l);
      const bool prefers_row_layout =
          has_few_samples || (plan.supports_sparse_kernel(l) && is_sparse_matrix<T>(inputs));
      if (is_row_layout != prefers_row_layout) {
        transpose<T>(inputs, prefers_row_layout ? get_input_rows(l, layer.input_count)
                                                : batch_workspace_.get_input_panel(l));
        is_row_layout = prefers_row_layout;
      }
    }
    const bool is_shifted = l == 0 && !plan.input_shift.empty();
    const T* bias = is_shifted ? plan.shifted_bias.data() : network.data() + layer.bias_offset;
    if (!is_row_layout) {
      batch_workspace_.forward_layer(network, l, bias, plan.diagonal_block_counts[l]);
      continue;
    }
    const MatrixView<const T> inputs = get_input_rows(l, layer.input_count);
    const MatrixView<T> outputs = get_input_rows(l + 1, layer.output_count);
    for (const WeightPanel<T>& panel : plan.packed_weights[l]) {
      multiply_sparse(inputs.drop_left_cols(panel.first_input).left_cols(panel.weights.rows()),
                      panel.weights.view(), bias + panel.first_unit, outputs.drop_left_cols(panel.first_unit));
    }
    if (l + 1 < network.depth()) activate_layer<T>(layer.activation, outputs, outputs);
  }
  if (!is_row_layout) return;
  const MatrixView<const T> logit_rows = get_input_rows(network.depth(), network.output_count());
  const MatrixView<T> logit_panel = batch_workspace_.get_logits();
  if (!has_few_samples) return transpose(logit_rows, logit_panel);
  for (Index i = 0; i < logit_rows.rows; ++i) {
    for (Index k = 0; k < logit_rows.cols; ++k) logit_panel(k, i) = logit_rows(i, k);
  }
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)      \
  template struct InferencePlan<T>; \
  template class InferenceWorkspace<T>;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
