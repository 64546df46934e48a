/// @file
/// The parameters and architecture of a feed-forward network of dense layers.
#pragma once

#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/network/layer_layout.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI {

/// The parameters of one dense layer, which computes y = activation(weights x + bias).
template <Real T>
struct DenseLayer {
  Matrix<T> weights = {};            ///< output_count x input_count: one row per unit.
  Vector<T> bias = {};               ///< One value per unit.
  Activation activation = Linear{};  ///< The activation function of the units.
};

/// The architecture of one dense layer, without its parameters.
struct LayerShape {
  Index width = 1;                   ///< The number of units; at least 1.
  Activation activation = Linear{};  ///< The activation function of the units.
};

/// A sequence of dense layers whose weights and biases are stored in one flat vector. Layer indices start at 0 with
/// the layer that reads the inputs. To predict, construct a model such as MlpRegressorModel from the network.
///
/// Accessors throw Error if `layer_index` is not in [0, depth()). A moved-from network has no layers.
template <Real T>
class Network {
 public:
  /// The limit on the length of the parameter vector, padding included.
  static constexpr Index max_parameter_count = Index{1} << 30U;

  /// Constructs a network whose weights and biases are 0.
  /// @param feature_count  The number of inputs of the first layer; at least 1.
  /// @param shapes         The hidden layers, then the output layer; not empty.
  /// @throws Error if a count or an activation's parameter is out of range, Softmax is used anywhere but in an
  ///         output layer of at least 2 units, or the weights exceed max_parameter_count.
  NEURITE_OUTLINE Network(Index feature_count, const std::vector<LayerShape>& shapes);

  /// Constructs a network from copies of the parameters in `dense_layers`.
  /// @throws Error as the other constructor does, or if a layer does not have one weight column per unit of the
  ///         previous layer and one bias per weight row.
  explicit Network(const std::vector<DenseLayer<T>>& dense_layers);

  /// Applies Glorot initialization: draws each layer's weights uniformly from [-r, r], where
  /// r = sqrt(6 / (fan_in + fan_out)). Hidden biases have the same distribution; output biases are set to 0.
  NEURITE_OUTLINE void randomize(Random& random);

  /// Returns the number of inputs of the first layer.
  Index input_count() const { return get_layer(0).input_count; }
  /// Returns the number of units of the output layer.
  Index output_count() const { return get_layer(depth() - 1).output_count; }
  /// Returns the number of layers, including the output layer.
  Index depth() const { return std::ssize(layers_); }

  /// Returns a writable Eigen::Map of a layer's weights, with one row per unit and one column per input.
  auto weights(Index layer_index) & { return get_layer(layer_index).get_weights(data()).map(); }
  /// Returns a read-only Eigen::Map of a layer's weights.
  auto weights(Index layer_index) const& { return get_layer(layer_index).get_weights(data()).map(); }
  /// Returns a copy of a layer's weights, because a view of a temporary would dangle.
  Matrix<T> weights(Index layer_index) const&& { return weights(layer_index); }

  /// Returns a writable view of a layer's biases, one per unit.
  Eigen::Map<Vector<T>> bias(Index layer_index) & {
    const detail::LayerLayout& layer = get_layer(layer_index);
    return {data() + layer.bias_offset, layer.output_count};
  }
  /// Returns a read-only view of a layer's biases.
  Eigen::Map<const Vector<T>> bias(Index layer_index) const& {
    const detail::LayerLayout& layer = get_layer(layer_index);
    return {data() + layer.bias_offset, layer.output_count};
  }
  /// Returns a copy of a layer's biases, because a view of a temporary would dangle.
  Vector<T> bias(Index layer_index) const&& { return bias(layer_index); }

  /// Returns a layer's activation: a reference, or a copy if the network is a temporary.
  auto activation(this auto&& self, Index layer_index) -> detail::ViewOrCopy<decltype(self), const Activation&> {
    return self.get_layer(layer_index).activation;
  }
  /// Returns the output layer's activation: a reference, or a copy if the network is a temporary.
  auto output_activation(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Activation&> {
    return self.activation(self.depth() - 1);
  }

  /// Returns the number of weights and biases, excluding padding.
  Index parameter_count() const;

  /// Returns whether every weight and bias is finite.
  bool all_finite() const;

  /// @cond INTERNAL
  // The padded parameter vector and its layout, for the kernels.
  T* data() & { return parameters_.data(); }
  const T* data() const& { return parameters_.data(); }
  const T* data() const&& = delete;
  Index padded_size() const { return std::ssize(parameters_); }
  auto layers(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<detail::LayerLayout>&> {
    return self.layers_;
  }
  /// @endcond

 private:
  static std::vector<LayerShape> get_shapes(const std::vector<DenseLayer<T>>& dense_layers);

  [[noreturn, gnu::cold]] NEURITE_OUTLINE void throw_invalid_layer_index(Index layer_index) const;

  const detail::LayerLayout& get_layer(Index layer_index) const {
    if (layer_index < 0 || layer_index >= depth()) throw_invalid_layer_index(layer_index);
    return layers_[layer_index];
  }

  std::vector<detail::LayerLayout> layers_;
  detail::AlignedVector<T> parameters_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/network/network_impl.hpp"
#endif
