// Levenberg-Marquardt: solves (J^T J + damping I) step = -gradient, and adapts the damping to the ratio of the
// actual to the predicted reduction by Nielsen's rule.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/optim/iteration.hpp"
#include "neurite/detail/optim/second_order_checks.hpp"
#include "neurite/optim/second_order.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// evaluate(x) returns the objective, computed in Precision. linearize(x, gradient, hessian) sets the gradient and
/// the lower triangle of J^T J; its x is always that of the last call of `evaluate`.
template <Real Precision, Real T, class Evaluate, class Linearize, class Callback>
Minimum<T> minimize_levenberg_marquardt(const Evaluate& evaluate, const Linearize& linearize, Vector<T> start,
                                        const LevenbergMarquardt& options, const Callback& callback) {
  constexpr double min_hessian_scale = 1e-30;     // keeps the damping positive if J is 0
  constexpr double min_relative_damping = 1e-18;  // keeps it from underflowing to 0, from which it could not grow
  constexpr double max_damping_factor = 1e4;      // the factor doubles from 2, so a step has 13 attempts
  check_dense_hessian_size("LevenbergMarquardt", start.size());
  check_positive("damping", options.damping);
  Vector<T> gradient(start.size());
  Matrix<T> hessian = Matrix<T>::Zero(start.size(), start.size());
  Matrix<T> damped_hessian;
  const double initial_value = evaluate(start);
  linearize(start, gradient, hessian);
  const double hessian_scale = std::max(static_cast<double>(hessian.diagonal().maxCoeff()), min_hessian_scale);
  double damping = options.damping * hessian_scale;

  const auto take_step = [&](Minimum<T>& state) -> std::optional<StopReason> {
    double initial_predicted_reduction = 0;
    for (double damping_factor = 2; damping_factor < max_damping_factor;
         // NOLINTNEXTLINE(bugprone-float-loop-counter): the factor is a power of two, so it is exact
         damping *= damping_factor,
                damping_factor *= 2) {
      damped_hessian = hessian;
      damped_hessian.diagonal().array() += static_cast<T>(damping);
      const Eigen::LLT<Eigen::Ref<Matrix<T>>> cholesky(damped_hessian);
      if (cholesky.info() != Eigen::Success) continue;
      const Vector<T> step = cholesky.solve(-gradient);
      const auto predicted_reduction = static_cast<double>(step.dot(static_cast<T>(damping) * step - gradient)) / 2;
      if (initial_predicted_reduction == 0) initial_predicted_reduction = predicted_reduction;
      const Vector<T> trial_x = state.x + step;
      const double trial_value = evaluate(trial_x);
      if (!is_finite(trial_value) || trial_value >= state.value) continue;

      const double gain_ratio = (state.value - trial_value) / predicted_reduction;
      const double nielsen_factor = std::max(1.0 / 3, 1 - std::pow(2 * gain_ratio - 1, 3));
      damping = std::max(damping * nielsen_factor, min_relative_damping * hessian_scale);
      state.x = trial_x;
      state.value = trial_value;
      linearize(state.x, gradient, hessian);
      return std::nullopt;
    }
    if (initial_predicted_reduction > 0) return classify_stall<Precision>(state.value, initial_predicted_reduction);
    return StopReason::line_search_failed;
  };
  return run_iterations<T>({std::move(start), initial_value}, gradient, options.max_iterations,
                           options.gradient_tolerance, take_step, callback);
}

}  // namespace neurite::inline NEURITE_ABI::detail
