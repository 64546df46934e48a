/// @file
/// Single neurons. Throughout, u = w . x + b is the preactivation, and the firing threshold is -b. The template
/// parameter `Inputs` is the number of inputs, or Eigen::Dynamic to take it from the size of `weights`.
#pragma once

#include <algorithm>
#include <iterator>
#include <string>

#include "neurite/core/inputs.hpp"
#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/kernels/math.hpp"
#include "neurite/detail/neurons/preactivation.hpp"
#include "neurite/neurons/activations.hpp"
#include "neurite/neurons/apply.hpp"

namespace neurite::inline NEURITE_ABI {

/// The weight vector of a neuron. It is unaligned, so that its layout does not depend on compiler flags.
template <Real T, int Size>
using NeuronWeights = Eigen::Matrix<T, Size, 1, Eigen::DontAlign>;

/// The McCulloch-Pitts neuron: y = f(w . x + b).
template <Real T, Elementwise F = Step, int Inputs = Eigen::Dynamic>
struct M1Neuron {
  /// One weight per input. The default is zeros, or empty if `Inputs` is dynamic.
  NeuronWeights<T, Inputs> weights = NeuronWeights<T, Inputs>::Zero(std::max(Inputs, 0));
  T bias = 0;         ///< The constant term b.
  F activation = {};  ///< The function f.

  /// Returns the output for sample `x`.
  /// @throws Error if `x` has the wrong size, u is not finite, or a parameter of `activation` is invalid.
  T operator()(const VectorRef<T>& x) const {
    return activate(activation, detail::compute_preactivation(weights.data(), weights.size(), bias, x));
  }
};

/// An M1Neuron whose bias is weight 0, on an implicit constant input of 1.
template <Real T, Elementwise F = Step, int Inputs = Eigen::Dynamic>
struct M2Neuron {
  /// The compile-time size of `weights`.
  static constexpr int weight_count = Inputs == Eigen::Dynamic ? Eigen::Dynamic : Inputs + 1;

  /// The bias, then one weight per input. The default is zeros.
  NeuronWeights<T, weight_count> weights = NeuronWeights<T, weight_count>::Zero(std::max(weight_count, 1));
  F activation = {};  ///< The function f.

  /// Returns the number of inputs, without the constant one.
  /// @throws Error if `weights` is empty.
  Index input_count() const {
    detail::check_at_least("M2Neuron::weights.size()", weights.size(), 1);
    return weights.size() - 1;
  }

  /// Returns the output for sample `x`, which omits the constant input.
  /// @throws Error if `x` has the wrong size, u is not finite, or a parameter of `activation` is invalid.
  T operator()(const VectorRef<T>& x) const {
    const Index expected_size = input_count();  // throws before weights[0] is read from an empty vector
    return activate(activation, detail::compute_preactivation(weights.data() + 1, expected_size, weights[0], x));
  }
};

/// Returns the equivalent neuron with the bias as weight 0.
template <Real T, class F, int Inputs>
M2Neuron<T, F, Inputs> to_m2(const M1Neuron<T, F, Inputs>& neuron) {
  M2Neuron<T, F, Inputs> result{.activation = neuron.activation};
  result.weights.resize(neuron.weights.size() + 1);
  result.weights[0] = neuron.bias;
  std::copy_n(neuron.weights.data(), neuron.weights.size(), result.weights.data() + 1);
  return result;
}

/// Returns the equivalent neuron with a separate bias.
/// @throws Error if `neuron.weights` is empty.
template <Real T, class F, int Inputs>
M1Neuron<T, F, Inputs> to_m1(const M2Neuron<T, F, Inputs>& neuron) {
  return {neuron.weights.tail(neuron.input_count()), neuron.weights[0], neuron.activation};
}

/// Returns the probability that a ProbabilisticNeuron with preactivation `u` outputs +1:
/// 1 / (1 + exp(-u / temperature)), or Step of `u` at temperature 0.
/// @throws Error if `temperature` is negative or not finite, or if it is 0 and `u` is not finite.
inline double compute_firing_probability(double u, double temperature) {
  detail::check_non_negative("temperature", temperature);
  if (temperature == 0) return activate(Step{}, u);
  return detail::logistic(detail::Packet<double>(u / temperature)).get_first_lane();
}

/// A stochastic binary neuron. Its output is +1 or -1, with mean tanh(u / (2 temperature)).
template <Real T, int Inputs = Eigen::Dynamic>
struct ProbabilisticNeuron {
  /// One weight per input. The default is zeros, or empty if `Inputs` is dynamic.
  NeuronWeights<T, Inputs> weights = NeuronWeights<T, Inputs>::Zero(std::max(Inputs, 0));
  T bias = 0;              ///< The constant term b.
  double temperature = 1;  ///< The noise level; at least 0. At 0 the neuron is deterministic.

  /// Returns the probability of the output +1 for sample `x`.
  /// @throws Error if `x` has the wrong size, u is not finite, or `temperature` is invalid.
  double probability(const VectorRef<T>& x) const {
    const T u = detail::compute_preactivation(weights.data(), weights.size(), bias, x);
    return compute_firing_probability(static_cast<double>(u), temperature);
  }

  /// Returns +1 or -1 for sample `x`, using one variate from `random`.
  /// @throws Error in the same cases as `probability`.
  T operator()(const VectorRef<T>& x, Random& random) const { return random.uniform() < probability(x) ? 1 : -1; }
};

/// An iterable container whose elements convert to double.
template <class Range>
concept NumericRange = requires(const Range& values) {
  static_cast<double>(*std::begin(values));
  std::end(values);
};

/// A majority gate over binary inputs.
struct MajorityNeuron {
  /// Returns 1 if more than half of `inputs` are 1, else 0, so a tie gives 0.
  /// @throws Error if an input is neither 0 nor 1.
  template <NumericRange Range>
  int operator()(const Range& inputs) const {
    Index input_count = 0;
    Index active_count = 0;
    for (const auto input : inputs) {
      const auto value = static_cast<double>(input);
      if (!detail::is_finite(value) || (value != 0 && value != 1)) {
        detail::throw_detailed_error({.parameter = "inputs",
                                      .value = detail::format_text("{}", value),
                                      .column = std::to_string(input_count)},
                                     "input {} (0-based) of a MajorityNeuron is {}; expected 0 or 1", input_count,
                                     value);
      }
      active_count += value == 1 ? 1 : 0;
      ++input_count;
    }
    return 2 * active_count > input_count ? 1 : 0;
  }
};

}  // namespace neurite::inline NEURITE_ABI
