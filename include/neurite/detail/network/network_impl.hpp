// Definitions for network/network.hpp.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/range_check.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
Network<T>::Network(Index feature_count, const std::vector<LayerShape>& shapes) {
  detail::check_at_least("feature_count", feature_count, 1);
  detail::check_at_least("the number of layers", std::ssize(shapes), 1);
  Index fan_in = feature_count;
  Index offset = 0;
  for (const LayerShape& shape : shapes) {
    detail::check_at_least("LayerShape::width", shape.width, 1);
    detail::check_activation(shape.activation);
    const bool is_output_layer = &shape == &shapes.back();
    if (shape.activation.is<Softmax>() && (!is_output_layer || shape.width == 1)) {
      detail::throw_detailed_error(
          {.parameter = "activation", .value = Softmax::name},
          "the activation of layer {} is Softmax, which requires an output layer of at least 2 units",
          layers_.size());
    }
    if (shape.width > (max_parameter_count - offset) / fan_in) {
      detail::throw_detailed_error({.parameter = "LayerShape::width", .value = std::to_string(shape.width)},
                                   "layer {} has {} x {} weights; expected at most {} weights in the network",
                                   layers_.size(), shape.width, fan_in, max_parameter_count);
    }
    const Index stride = detail::get_conflict_free_stride<T>(fan_in);
    const Index bias_offset = offset + detail::get_padded_row_count<T>(shape.width) * stride;
    layers_.push_back({fan_in, shape.width, stride, offset, bias_offset, shape.activation});
    offset = bias_offset + detail::get_padded_size<T>(shape.width);
    fan_in = shape.width;
  }
  parameters_.resize(offset);
}

template <Real T>
Network<T>::Network(const std::vector<DenseLayer<T>>& dense_layers)
    : Network(dense_layers.empty() ? 1 : dense_layers[0].weights.cols(), get_shapes(dense_layers)) {
  for (Index l = 0; l < depth(); ++l) {
    const DenseLayer<T>& source = dense_layers[l];
    const detail::LayerLayout& layer = layers_[l];
    if (source.weights.cols() != layer.input_count || source.bias.size() != layer.output_count) {
      detail::throw_detailed_error(
          {.parameter = "dense_layers"},
          "dense_layers[{}] has {} x {} weights and {} biases; expected {} x {} weights and {} biases", l,
          source.weights.rows(), source.weights.cols(), source.bias.size(), layer.output_count, layer.input_count,
          layer.output_count);
    }
    weights(l) = source.weights;
    bias(l) = source.bias;
  }
}

template <Real T>
void Network<T>::randomize(Random& random) {
  for (const detail::LayerLayout& layer : layers_) {
    const bool is_output_layer = &layer == &layers_.back();
    const double limit = std::sqrt(6 / static_cast<double>(layer.input_count + layer.output_count));
    const detail::MatrixView<T> layer_weights = layer.get_weights(data());
    for (Index i = 0; i < layer.output_count; ++i) {
      for (Index j = 0; j < layer.input_count; ++j)
        layer_weights(i, j) = static_cast<T>(random.uniform(-limit, limit));
      parameters_[layer.bias_offset + i] = is_output_layer ? 0 : static_cast<T>(random.uniform(-limit, limit));
    }
  }
}

template <Real T>
Index Network<T>::parameter_count() const {
  Index count = 0;
  for (const detail::LayerLayout& layer : layers_) count += (layer.input_count + 1) * layer.output_count;
  return count;
}

template <Real T>
bool Network<T>::all_finite() const {
  return detail::all_finite<T>({data(), 1, padded_size(), padded_size()});
}

template <Real T>
std::vector<LayerShape> Network<T>::get_shapes(const std::vector<DenseLayer<T>>& dense_layers) {
  std::vector<LayerShape> shapes;
  shapes.reserve(dense_layers.size());
  for (const DenseLayer<T>& layer : dense_layers) shapes.push_back({layer.weights.rows(), layer.activation});
  return shapes;
}

template <Real T>
void Network<T>::throw_invalid_layer_index(Index layer_index) const {
  detail::throw_detailed_error({.parameter = "layer_index", .value = std::to_string(layer_index)},
                               "layer_index is {}, but the network has {} layers", layer_index, depth());
}

#ifdef NEURITE_COMPILED
template class Network<float>;
template class Network<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI
