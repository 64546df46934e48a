/// @file
/// The activation functions. Throughout, u is the preactivation and y = f(u) is the output.
///
/// The members `value` and `derivative` operate on SIMD packets. To evaluate the same definitions on scalars and
/// Eigen arrays, use the free functions `activate` and `derivative` of neurons/apply.hpp.
#pragma once

#include <concepts>
#include <vector>

#include "neurite/core/variant.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/kernels/math.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/neurons/check_activation.hpp"

namespace neurite::inline NEURITE_ABI {

/// The Heaviside step function: 1 for u >= 0, else 0. It is not differentiable.
struct Step {
  static constexpr const char* name = "Step";  ///< The type name.

  /// Returns f(u).
  auto value(auto u) const { return if_less(u, 0.0, 0.0, 1.0); }
};

/// The sign function: +1 for u >= 0, else -1. It is not differentiable.
struct Sign {
  static constexpr const char* name = "Sign";  ///< The type name.

  /// Returns f(u).
  auto value(auto u) const { return if_less(u, 0.0, -1.0, 1.0); }
};

/// The identity: f(u) = u.
struct Linear {
  static constexpr const char* name = "Linear";  ///< The type name.

  /// Returns f(u).
  auto value(auto u) const { return u; }
  /// Returns f'(u) = 1.
  auto derivative(auto u, auto /*y*/) const { return decltype(u)(1.0); }
};

/// A saturating ramp: `low` for u <= `from`, `high` for u >= `to`, and linear in between.
struct PiecewiseLinear {
  double from = -0.5;  ///< The preactivation at which the ramp starts.
  double to = 0.5;     ///< The preactivation at which the ramp ends; above `from`.
  double low = 0;      ///< The minimum output.
  double high = 1;     ///< The maximum output; above `low`.

  static constexpr const char* name = "PiecewiseLinear";  ///< The type name.

  /// Returns the slope of the ramp, (high - low) / (to - from).
  double get_slope() const { return (high - low) / (to - from); }
  /// Returns f(u).
  auto value(auto u) const {
    return if_less(u, to, max(madd(u, get_slope(), low - from * get_slope()), low), high);
  }
  /// Returns f'(u): the slope of the ramp for `from` < u < `to`, else 0.
  auto derivative(auto u, auto /*y*/) const { return if_less(from, u, if_less(u, to, get_slope(), 0.0), 0.0); }
  /// Validates the parameters.
  /// @throws Error unless `to - from` and `high - low` are finite and above 0.
  void validate() const {
    detail::check_positive("PiecewiseLinear: to - from", to - from);
    detail::check_positive("PiecewiseLinear: high - low", high - low);
  }
};

/// The logistic function: f(u) = 1 / (1 + exp(-slope u)).
struct Sigmoid {
  double slope = 1;  ///< The multiplier of u; above 0.

  static constexpr const char* name = "Sigmoid";  ///< The type name.

  /// Returns f(u).
  auto value(auto u) const { return detail::logistic(u * slope); }
  /// Returns f'(u) = slope y (1 - y).
  auto derivative(auto /*u*/, auto y) const { return y * slope * (1.0 - y); }
  /// Validates the parameter.
  /// @throws Error unless `slope` is finite and above 0.
  void validate() const { detail::check_positive("Sigmoid::slope", slope); }
};

/// The hyperbolic tangent.
struct Tanh {
  static constexpr const char* name = "Tanh";  ///< The type name.

  /// Returns f(u).
  auto value(auto u) const { return detail::tanh(u); }
  /// Returns f'(u) = 1 - y^2.
  auto derivative(auto /*u*/, auto y) const { return madd(-y, y, 1.0); }
};

/// A staircase function: the number of thresholds that are <= u. It is not differentiable.
struct MultiThreshold {
  std::vector<double> thresholds = {};  ///< At least one finite value, in any order.

  static constexpr const char* name = "MultiThreshold";  ///< The type name.

  /// Returns f(u).
  auto value(auto u) const {
    decltype(u) level = 0.0;
    for (const double threshold : thresholds) level += if_less(u, threshold, 0.0, 1.0);
    return level;
  }
  /// Validates the parameter.
  /// @throws Error if `thresholds` is empty or not finite.
  void validate() const {
    detail::check_at_least("MultiThreshold::thresholds.size()", std::ssize(thresholds), 1);
    for (const double threshold : thresholds) detail::check_finite("MultiThreshold::thresholds", threshold);
  }
};

/// The rectified linear unit: f(u) = max(u, 0).
struct Relu {
  static constexpr const char* name = "Relu";  ///< The type name.

  /// Returns f(u).
  auto value(auto u) const { return max(u, 0.0); }
  /// Returns f'(u): 1 for u > 0, else 0.
  auto derivative(auto u, auto /*y*/) const { return if_less(0.0, u, 1.0, 0.0); }
};

/// The leaky rectified linear unit: f(u) = u for u > 0, else slope u.
struct LeakyRelu {
  double slope = 0.01;  ///< The slope for negative u; at least 0.

  static constexpr const char* name = "LeakyRelu";  ///< The type name.

  /// Returns f(u).
  auto value(auto u) const { return if_less(0.0, u, u, u * slope); }
  /// Returns f'(u): 1 for u > 0, else `slope`.
  auto derivative(auto u, auto /*y*/) const { return if_less(0.0, u, 1.0, slope); }
  /// Validates the parameter.
  /// @throws Error unless `slope` is finite and at least 0.
  void validate() const { detail::check_non_negative("LeakyRelu::slope", slope); }
};

/// The sigmoid linear unit, or swish: f(u) = u / (1 + exp(-u)).
struct Silu {
  static constexpr const char* name = "Silu";  ///< The type name.

  /// Returns f(u).
  auto value(auto u) const { return u * detail::logistic(u); }
  /// Returns f'(u) = y + (1 - y) / (1 + exp(-u)).
  auto derivative(auto u, auto y) const { return madd(detail::logistic(u), 1.0 - y, y); }
};

/// y_k = exp(slope u_k) / sum_j exp(slope u_j). It couples the units of a layer, so it is for the output layer
/// only.
struct Softmax {
  double slope = 1;  ///< The multiplier of u, or inverse temperature; above 0.

  static constexpr const char* name = "Softmax";  ///< The type name.

  /// Validates the parameter.
  /// @throws Error unless `slope` is finite and above 0.
  void validate() const { detail::check_positive("Softmax::slope", slope); }
};

/// Any built-in activation, selected at run time. The default is Linear.
using Activation =
    Variant<Linear, Relu, LeakyRelu, Silu, Tanh, Sigmoid, Softmax, PiecewiseLinear, Step, Sign, MultiThreshold>;

/// An activation whose output for a unit depends on that unit alone. Softmax is the only built-in exception.
template <class F>
concept Elementwise = requires(const F& f, detail::Packet<float> u) { f.value(u); };

/// An activation that gradient-based training can use. Step, Sign and MultiThreshold are the built-in exceptions.
template <class F>
concept Differentiable =
    std::same_as<F, Softmax> || requires(const F& f, detail::Packet<float> u) { f.derivative(u, u); };

/// Returns the type name of the selected activation, such as "Relu".
NEURITE_API const char* get_activation_name(const Activation& activation);

/// Returns whether the selected activation satisfies Differentiable.
NEURITE_API bool is_differentiable(const Activation& activation);

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/neurons/activations_impl.hpp"
#endif
