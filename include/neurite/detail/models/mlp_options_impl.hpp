// Definitions for models/mlp_options.hpp.
#pragma once

#include <vector>

#include "neurite/detail/core/throw_error.hpp"
#include "neurite/models/mlp_options.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API std::vector<LayerShape> HiddenActivations::make_layer_shapes(
    const std::vector<Index>& widths, const Activation& default_activation) const {
  if (activations_.size() > 1 && activations_.size() != widths.size()) {
    detail::throw_detailed_error(
        {.parameter = "activation"},
        "activation has {} activations for {} hidden layers; expected one, or one for each layer",
        activations_.size(), widths.size());
  }
  std::vector<LayerShape> layer_shapes;
  layer_shapes.reserve(widths.size() + 1);  // the caller appends the output layer
  for (std::size_t i = 0; i < widths.size(); ++i)
    layer_shapes.push_back({widths[i], empty() ? default_activation : activations_[i % activations_.size()]});
  return layer_shapes;
}

}  // namespace neurite::inline NEURITE_ABI
