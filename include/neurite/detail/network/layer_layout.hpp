// The position of a dense layer's parameters in a network's flat parameter vector.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Offsets and strides are in elements, and are the same for every instruction set. Padding elements are 0.
struct LayerLayout {
  Index input_count;
  Index output_count;
  Index stride;  // between the weight rows of consecutive units
  Index weight_offset;
  Index bias_offset;
  Activation activation;

  /// Returns the layer's output_count x input_count block of `parameters`, which may be any vector with the layout
  /// of the parameter vector, such as a gradient.
  template <class T>
  MatrixView<T> get_weights(T* parameters) const {
    return {parameters + weight_offset, output_count, input_count, stride};
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
