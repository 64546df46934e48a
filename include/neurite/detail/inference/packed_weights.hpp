// Transposed copies of immutable weights. They vectorize a layer over its units, which avoids horizontal sums and
// lets the kernels skip inputs that are 0.
#pragma once

#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/network/network.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The weights of up to `max_panel_packets` packets of units, with one row per input of their diagonal block.
template <Real T>
struct WeightPanel {
  Index first_input;
  Index first_unit;
  PaddedMatrix<T> weights;

  /// Computes this panel's units of y = x W + bias for one sample, or of max(y, 0) if `apply_relu`. Zeros of `x`
  /// are skipped if `is_sparse`.
  template <int PacketCount = max_panel_packets>
  NEURITE_INLINE void multiply_sample(const T* x, bool is_sparse, const T* bias, bool apply_relu, T* y) const {
    if constexpr (PacketCount > 1) {
      if (weights.cols() <= (PacketCount - 1) * Packet<T>::size) {
        return multiply_sample<PacketCount - 1>(x, is_sparse, bias, apply_relu, y);
      }
    }
    multiply_packets<PacketCount>(x + first_input, is_sparse, bias + first_unit, apply_relu, y + first_unit);
  }

 private:
  template <int PacketCount>
  NEURITE_OUTLINE void multiply_packets(const T* x, bool is_sparse, const T* bias, bool apply_relu, T* y) const {
    using P = Packet<T>;
    constexpr Index width = PacketCount * P::size;
    const MatrixView<const T> padded_weights{weights.row(0), weights.rows(), width, get_padded_size<T>(width)};
    multiply_vector_panel<PacketCount>(padded_weights, x, is_sparse, [=](Index j, P sum) NEURITE_INLINE_LAMBDA {
      sum += P::load(bias + j);
      const P output = apply_relu ? Relu{}.value(sum) : sum;
      output.store(y + j);
    });
  }
};

/// The weight panels of each layer.
template <Real T>
using PackedWeights = std::vector<std::vector<WeightPanel<T>>>;

/// `diagonal_block_counts` has one value per layer, as count_diagonal_blocks returns.
template <Real T>
NEURITE_OUTLINE PackedWeights<T> pack_weights(const Network<T>& network,
                                              const std::vector<Index>& diagonal_block_counts);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/inference/packed_weights_impl.hpp"
#endif
