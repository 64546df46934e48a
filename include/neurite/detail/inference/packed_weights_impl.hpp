// Definitions for detail/inference/packed_weights.hpp.
#pragma once

#include <algorithm>
#include <vector>

#include "neurite/detail/inference/packed_weights.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
PackedWeights<T> pack_weights(const Network<T>& network, const std::vector<Index>& diagonal_block_counts) {
  constexpr Index max_panel_width = max_panel_packets * Packet<T>::size;
  PackedWeights<T> packed_weights(network.depth());
  for (Index l = 0; l < network.depth(); ++l) {
    const LayerLayout& layer = network.layers()[l];
    const Index units_per_block = layer.output_count / diagonal_block_counts[l];
    const Index inputs_per_block = layer.input_count / diagonal_block_counts[l];
    const Index panels_per_block = ceil_div(units_per_block, max_panel_width);
    const Index panel_count = diagonal_block_counts[l] * panels_per_block;
    packed_weights[l] = std::vector<WeightPanel<T>>(panel_count);
    for (Index p = 0; p < panel_count; ++p) {
      const Index block = p / panels_per_block;
      const Index unit_offset = p % panels_per_block * max_panel_width;
      const Index panel_width = std::min(max_panel_width, units_per_block - unit_offset);
      WeightPanel<T>& panel = packed_weights[l][p];
      panel = {block * inputs_per_block, block * units_per_block + unit_offset, {inputs_per_block, panel_width}};
      const MatrixView<const T> source = layer.get_weights(network.data())
                                             .middle_rows(panel.first_unit, panel_width)
                                             .drop_left_cols(panel.first_input);
      for (Index j = 0; j < inputs_per_block; ++j) {
        for (Index i = 0; i < panel_width; ++i) panel.weights.row(j)[i] = source(i, j);
      }
    }
  }
  return packed_weights;
}

#ifdef NEURITE_COMPILED
template PackedWeights<float> pack_weights(const Network<float>&, const std::vector<Index>&);
template PackedWeights<double> pack_weights(const Network<double>&, const std::vector<Index>&);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
