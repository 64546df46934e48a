// The preactivation of a single neuron.
#pragma once

#include <string>

#include "neurite/core/inputs.hpp"
#include "neurite/detail/core/floating_point.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Reports the first non-finite input if there is one, else the weights.
template <Real T>
[[noreturn, gnu::cold]] void throw_non_finite_preactivation(T u, const VectorRef<T>& x) {
  for (Index j = 0; j < x.size(); ++j) {
    if (is_finite(x[j])) continue;
    throw_detailed_error({.parameter = "x", .value = format_text("{}", x[j]), .column = std::to_string(j)},
                         "input {} (0-based) of x is {}; expected a finite value", j, x[j]);
  }
  throw_detailed_error({.parameter = "weights"},
                       "the weighted sum is {}; expected finite weights that are small enough not to overflow", u);
}

/// Returns u = weights . x + bias.
/// @throws Error if `x` does not have `input_count` values, or u is not finite.
template <Real T>
T compute_preactivation(const T* weights, Index input_count, T bias, const VectorRef<T>& x) {
  x.check_size(input_count);
  T u = bias;
  for (Index j = 0; j < input_count; ++j) u += weights[j] * x[j];
  if (!is_finite(u)) throw_non_finite_preactivation(u, x);
  return u;
}

}  // namespace neurite::inline NEURITE_ABI::detail
