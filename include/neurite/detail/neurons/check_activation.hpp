// Validation of an activation's parameters.
#pragma once

#include "neurite/core/variant.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Calls `validate` if the activation has that member.
template <class F>
void check_activation(const F& activation) {
  if constexpr (requires { activation.validate(); }) activation.validate();
}

template <class... Types>
void check_activation(const Variant<Types...>& activation) {
  activation.visit([](const auto& f) { check_activation(f); });
}

}  // namespace neurite::inline NEURITE_ABI::detail
