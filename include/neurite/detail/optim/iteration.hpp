// The iteration loop and the stopping criteria that all optimizers of `minimize` share.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/optim/minimum.hpp"
#include "neurite/optim/stop_reason.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// An iteration callback that never stops the optimizer.
struct NoOpCallback {
  bool operator()(const auto& /*state*/) const { return true; }
};

/// Returns the row or column vector `start` as a column vector.
template <Dense X>
Vector<RealOf<X>> make_starting_point(const X& start) {
  check_not_empty("start", start.rows(), start.cols());
  if (start.rows() > 1 && start.cols() > 1) {
    throw_detailed_error({.parameter = "start"}, "start is {} x {}; expected a vector", start.rows(), start.cols());
  }
  return start.reshaped().template cast<RealOf<X>>();
}

/// Iterates from `state` until a stopping criterion holds. take_step(state) either updates `state` and `gradient`
/// and returns nullopt, or returns the reason to stop. callback(state) follows each step, and returns false to
/// stop.
template <Real T, class TakeStep, class Callback>
Minimum<T> run_iterations(Minimum<T> state, const Vector<T>& gradient, Index max_iterations,
                          double gradient_tolerance, const TakeStep& take_step, const Callback& callback) {
  check_at_least("max_iterations", max_iterations, 0);
  check_non_negative("gradient_tolerance", gradient_tolerance);
  const auto is_finite_vector = [](const Vector<T>& values) {
    return std::all_of(values.begin(), values.end(), [](T value) { return is_finite(value); });
  };
  if (!is_finite(state.value) || !is_finite_vector(state.x) || !is_finite_vector(gradient)) {
    throw_error(
        "the objective or its gradient is not finite at the starting point; check that point and the scale of the "
        "data");
  }
  const auto make_result = [&](StopReason reason) {
    state.stop_reason = reason;
    return std::move(state);
  };
  while (gradient.size() > 0 && static_cast<double>(gradient.cwiseAbs().maxCoeff()) > gradient_tolerance) {
    if (state.iterations == max_iterations) return make_result(StopReason::iteration_limit);
    const std::optional<StopReason> stop_reason = take_step(state);
    if (stop_reason) return make_result(*stop_reason);
    ++state.iterations;
    if (!callback(state)) return make_result(StopReason::stopped_by_user);
  }
  return make_result(StopReason::converged);
}

/// Classifies a failure to find a step. It is convergence if `predicted_reduction` is within the rounding error of
/// `value`, which was computed in Precision.
template <Real Precision>
StopReason classify_stall(double value, double predicted_reduction) {
  constexpr double rounding_error_in_epsilons = 16;
  const double rounding_error =
      rounding_error_in_epsilons * static_cast<double>(epsilon<Precision>) * std::abs(value);
  return predicted_reduction <= rounding_error ? StopReason::converged : StopReason::line_search_failed;
}

}  // namespace neurite::inline NEURITE_ABI::detail
