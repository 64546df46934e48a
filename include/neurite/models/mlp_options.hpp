/// @file
/// The option types of the multilayer perceptron.
#pragma once

#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "neurite/detail/core/lifetime.hpp"
#include "neurite/network/network.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI {

/// The widths of the hidden layers, from the input side.
class HiddenLayers {
 public:
  /// Specifies no hidden layer.
  HiddenLayers() = default;
  /// Specifies a layer for each of `widths`.
  HiddenLayers(std::initializer_list<Index> widths) : widths_(widths) {}
  /// Specifies a layer for each of `widths`.
  template <std::integral Integer>
  HiddenLayers(const std::vector<Integer>& widths) : widths_(std::in_place, widths.begin(), widths.end()) {}

  /// Returns the value with which `fit` selects the layers from the trainer and the number of rows.
  static HiddenLayers automatic() {
    HiddenLayers layers;
    layers.widths_.reset();
    return layers;
  }

  /// Returns the widths, or std::nullopt for `automatic()`.
  auto widths(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::optional<std::vector<Index>>&> {
    return self.widths_;
  }

 private:
  std::optional<std::vector<Index>> widths_{std::in_place};
};

/// The activations of the hidden layers: one for all, or a list with one for each.
class HiddenActivations {
 public:
  /// Specifies the default: in an MLP, Relu for Adam and Sgd, and Tanh for the second-order trainers.
  HiddenActivations() = default;
  /// Specifies one activation for all hidden layers.
  template <std::convertible_to<Activation> Function>
  HiddenActivations(const Function& activation) : activations_(1, activation) {}
  /// Specifies an activation for each hidden layer.
  HiddenActivations(std::initializer_list<Activation> activations) : activations_(activations) {}
  /// Specifies an activation for each hidden layer.
  HiddenActivations(std::vector<Activation> activations) : activations_(std::move(activations)) {}

  /// Returns whether no activation is specified.
  bool empty() const { return activations_.empty(); }

  /// Returns whether an activation is specified, and all are Linear.
  bool are_all_linear() const {
    const auto is_linear = [](const Activation& activation) { return activation.is<Linear>(); };
    return !empty() && std::all_of(activations_.begin(), activations_.end(), is_linear);
  }

  /// Pairs each of `widths` with its activation, or with `default_activation` if none is specified.
  /// @throws Error if there are several activations, and their number differs from that of `widths`.
  NEURITE_API std::vector<LayerShape> make_layer_shapes(const std::vector<Index>& widths,
                                                        const Activation& default_activation) const;

 private:
  std::vector<Activation> activations_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/mlp_options_impl.hpp"
#endif
