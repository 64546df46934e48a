// The forward and backward passes for one sample, vectorized over the units of a layer.
#pragma once

#include <algorithm>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/inference/packed_weights.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/network/dropout.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The buffers for one sample. Only the constructor allocates. The output layer is exposed as a panel with the
/// sample in lane 0, so that losses and probabilities use the same code as in BatchWorkspace.
template <Real T>
class SampleWorkspace {
  using P = Packet<T>;

 public:
  NEURITE_OUTLINE explicit SampleWorkspace(const Network<T>& network)
      : layer_buffers_(network.depth()),
        logits_(network.output_count(), 1),
        outputs_(network.output_count() + 1, 1),
        targets_(network.output_count(), 1),
        sample_weight_(1, 1) {
    for (Index l = 0; l < network.depth(); ++l) {
      const LayerLayout& layer = network.layers()[l];
      layer_buffers_[l] = {AlignedVector<T>(get_padded_size<T>(layer.input_count)),
                           AlignedVector<T>(get_padded_size<T>(layer.output_count))};
    }
  }

  /// Returns a layer's inputs. The caller fills those of layer 0 with the scaled sample.
  T* get_inputs(Index layer_index = 0) { return layer_buffers_[layer_index].inputs.data(); }

  /// Computes the logits. A non-null `training_dropout` selects training mode, which stores the activation
  /// derivatives for `update_parameters`.
  NEURITE_INLINE void forward(const Network<T>& network, const PackedWeights<T>* packed_weights = nullptr,
                              const Dropout* training_dropout = nullptr) {
    const Index output_layer_index = network.depth() - 1;
    for (Index l = 0;; ++l) {
      const LayerLayout& layer = network.layers()[l];
      const T* x = layer_buffers_[l].inputs.data();
      const T* bias = network.data() + layer.bias_offset;
      const MatrixView<T> preactivations{layer_buffers_[l].deltas.data(), 1, layer.output_count, 0};
      // Packed weights vectorize over units, which wastes lanes if the units do not fill one packet.
      if (packed_weights == nullptr || (layer.output_count < P::size && layer.input_count > layer.output_count)) {
        multiply_matrix_vector<T>(layer.get_weights(network.data()), x, bias, preactivations.data);
      } else {
        const bool is_relu_fused = l < output_layer_index && layer.activation.template is<Relu>();
        const bool is_input_sparse = l > 0 && network.layers()[l - 1].activation.template is<Relu>();
        T* destination = is_relu_fused ? layer_buffers_[l + 1].inputs.data() : preactivations.data;
        for (const WeightPanel<T>& panel : (*packed_weights)[l]) {
          panel.multiply_sample(x, is_input_sparse, bias, is_relu_fused, destination);
        }
        if (is_relu_fused) continue;
      }
      if (l == output_layer_index) break;
      const MatrixView<T> activations{layer_buffers_[l + 1].inputs.data(), 1, layer.output_count, 0};
      if (training_dropout != nullptr) {
        activate_with_derivatives(layer.activation, preactivations, activations);
        training_dropout->apply(l, activations, preactivations);
      } else {
        activate_layer<T>(layer.activation, preactivations, activations);
      }
      // The activation wrote f(0) to the padding, which must be 0.
      if (const Index remainder = layer.output_count % P::size; remainder > 0) {
        T* last_packet = activations.data + layer.output_count - remainder;
        P::load(last_packet).keep_first_lanes(remainder).store(last_packet);
      }
    }
    const T* logits = layer_buffers_[output_layer_index].deltas.data();
    const MatrixView<T> logit_panel = get_logits();
    for (Index k = 0; k < logit_panel.rows; ++k) P(logits[k]).store(logit_panel.row(k));
  }

  /// Runs `forward` in training mode, and returns the sample's weighted loss.
  NEURITE_INLINE T compute_loss(const Network<T>& network, const Criterion& criterion, const Dropout& dropout) {
    forward(network, nullptr, &dropout);
    return compute_loss_and_gradient(criterion, network.output_activation(), get_output_panels()).get_first_lane();
  }

  /// Backpropagates the gradient of the last `compute_loss`, and updates each layer in the same pass.
  template <class Rule>
  NEURITE_INLINE void update_parameters(Network<T>& network, Rule& rule, double weight_decay) {
    // For rows of up to this many packets, the loop over units is the longer one, so it is the inner loop.
    constexpr Index max_short_row_packets = 4;
    const auto update_weights = rule.make_updater(network.data(), weight_decay);
    const auto update_bias = rule.make_updater(network.data(), 0);
    gather_output_deltas();
    for (Index l = network.depth() - 1; l >= 0; --l) {
      const LayerLayout& layer = network.layers()[l];
      const MatrixView<const T> weights = layer.get_weights(network.data());
      const T* deltas = layer_buffers_[l].deltas.data();
      const T* x = layer_buffers_[l].inputs.data();
      if (l > 0) {
        T* previous_deltas = layer_buffers_[l - 1].deltas.data();
        multiply_vector_matrix(
            weights, deltas, layer.activation.template is<Relu>(),
            [previous_deltas](Index j, P sum) { (sum * P::load(previous_deltas + j)).store(previous_deltas + j); });
      }
      const Index weight_offset = layer.weight_offset;
      if (weights.cols <= max_short_row_packets * P::size) {
        for (Index j = 0; j < weights.cols; j += P::size) {
          const P inputs = P::load(x + j);
          for (Index i = 0; i < weights.rows; ++i) {
            update_weights(weight_offset + i * weights.stride + j, P(deltas[i]) * inputs);
          }
        }
      } else {
        for_each_panel_packet(weights, [&](Index i, Index j) NEURITE_INLINE_LAMBDA {
          update_weights(weight_offset + i * weights.stride + j, P(deltas[i]) * P::load(x + j));
        });
      }
      for (Index i = 0; i < weights.rows; i += P::size) update_bias(layer.bias_offset + i, P::load(deltas + i));
    }
  }

  MatrixView<T> get_logits() { return logits_.view(); }
  MatrixView<T> get_outputs() { return outputs_.view(); }
  OutputPanels<T> get_output_panels() {
    return {get_logits(), get_outputs().middle_rows(0, logits_.rows()), targets_.view(), sample_weight_.row(0)};
  }

 private:
  struct LayerBuffers {
    AlignedVector<T> inputs;
    AlignedVector<T> deltas;  // preactivations, then f', then their gradient
  };

  /// Copies the logit gradient from lane 0 of its panel to the output layer's deltas. It stores whole packets,
  /// because loading a packet that was written as scalars causes a store-forwarding stall.
  NEURITE_INLINE void gather_output_deltas() {
    const MatrixView<T> gradient = get_logits();
    for (Index first_unit = 0; first_unit < gradient.rows; first_unit += P::size) {
      P packet = 0.0;
      for (Index k = std::min(P::size, gradient.rows - first_unit); k > 0; --k) {
        packet = packet.replace_first_lanes(k, P(gradient(first_unit + k - 1, 0)));
      }
      packet.store(layer_buffers_.back().deltas.data() + first_unit);
    }
  }

  std::vector<LayerBuffers> layer_buffers_;
  PaddedMatrix<T> logits_;
  PaddedMatrix<T> outputs_;
  PaddedMatrix<T> targets_;
  PaddedMatrix<T> sample_weight_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
