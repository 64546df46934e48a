// Definitions for detail/network/merge_networks.hpp.
#pragma once

#include <algorithm>
#include <vector>

#include "neurite/detail/network/merge_networks.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
Network<T> merge_block_diagonal(const std::vector<Network<T>>& members) {
  const Index member_count = std::ssize(members);
  const std::vector<LayerLayout>& layers = members[0].layers();
  std::vector<LayerShape> shapes;
  shapes.reserve(layers.size());
  for (const LayerLayout& layer : layers) {
    const bool is_output_layer = &layer == &layers.back();
    shapes.push_back({layer.output_count * (is_output_layer ? 1 : member_count), layer.activation});
  }
  Network<T> merged(members[0].input_count(), shapes);
  for (Index m = 0; m < member_count; ++m) {
    for (Index l = 0; l < merged.depth(); ++l) {
      const bool is_output_layer = l + 1 == merged.depth();
      const T scale = is_output_layer ? 1 / static_cast<T>(member_count) : 1;
      const LayerLayout& source = layers[l];
      const LayerLayout& destination = merged.layers()[l];
      const Index first_unit = is_output_layer ? 0 : m * source.output_count;
      const Index first_input = l == 0 ? 0 : m * source.input_count;
      for (Index i = 0; i < source.output_count; ++i) {
        T* row = destination.get_weights(merged.data()).row(first_unit + i) + first_input;
        for (Index j = 0; j < source.input_count; ++j)
          row[j] += scale * source.get_weights(members[m].data())(i, j);
        merged.data()[destination.bias_offset + first_unit + i] +=
            scale * members[m].data()[source.bias_offset + i];
      }
    }
  }
  return merged;
}

/// Returns whether `weights` is 0 outside `block_count` equal, cache-line-aligned diagonal blocks.
template <Real T>
bool is_block_diagonal(MatrixView<const T> weights, Index block_count) {
  const Index alignment = block_count * get_padded_size<T>(1);
  if (weights.rows % alignment != 0 || weights.cols % alignment != 0) return false;
  const Index units_per_block = weights.rows / block_count;
  const Index inputs_per_block = weights.cols / block_count;
  for (Index i = 0; i < weights.rows; ++i) {
    const Index first_input = i / units_per_block * inputs_per_block;
    for (Index j = 0; j < weights.cols; ++j) {
      if (weights(i, j) != 0 && (j < first_input || j >= first_input + inputs_per_block)) return false;
    }
  }
  return true;
}

template <Real T>
std::vector<Index> count_diagonal_blocks(const Network<T>& network) {
  constexpr Index max_block_count = 64;  // bounds the search
  std::vector<Index> block_counts;
  block_counts.reserve(network.depth());
  for (const LayerLayout& layer : network.layers()) {
    const MatrixView<const T> weights = layer.get_weights(network.data());
    Index block_count = std::min(weights.rows, max_block_count);
    while (block_count > 1 && !is_block_diagonal(weights, block_count)) --block_count;
    block_counts.push_back(block_count);
  }
  return block_counts;
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                              \
  template Network<T> merge_block_diagonal(const std::vector<Network<T>>&); \
  template std::vector<Index> count_diagonal_blocks(const Network<T>&);
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
