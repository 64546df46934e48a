// Definitions for neurons/activations.hpp.
#pragma once

#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API const char* get_activation_name(const Activation& activation) {
  return activation.visit([](const auto& f) { return f.name; });
}

NEURITE_API bool is_differentiable(const Activation& activation) {
  return activation.visit([]<class F>(const F& /*f*/) { return Differentiable<F>; });
}

}  // namespace neurite::inline NEURITE_ABI
