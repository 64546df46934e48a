/// @file
/// Unconstrained minimization of a user-defined function with the library's optimizers.
#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/optim/iteration.hpp"
#include "neurite/detail/optim/levenberg_marquardt.hpp"
#include "neurite/detail/optim/quasi_newton.hpp"
#include "neurite/detail/optim/update_rule.hpp"
#include "neurite/optim/first_order.hpp"
#include "neurite/optim/minimum.hpp"
#include "neurite/optim/second_order.hpp"

namespace neurite::inline NEURITE_ABI {

/// A function f(x, gradient) that returns its value at x and sets `gradient`, which already has the size of x.
template <class Function, class T>
concept DifferentiableObjective = requires(Function& function, const Vector<T>& x, Vector<T>& gradient) {
  static_cast<double>(function(x, gradient));
};

/// A function f(x, residuals, jacobian) that resizes and sets the residual vector and its Jacobian, which is
/// residual_count x parameter_count.
template <class Function, class T>
concept ResidualFunction = std::invocable<Function&, const Vector<T>&, Vector<T>&, Matrix<T>&>;

/// A function that receives the current `Minimum<T>` after each iteration, and returns false to stop.
template <class Function, class T>
concept MinimizeCallback = std::predicate<const Function&, Minimum<T>&>;

/// Minimizes a differentiable function with a quasi-Newton method.
/// @param objective  Called as objective(x, gradient); see DifferentiableObjective.
/// @param start      The starting point, a row or column vector. The scalar is float for float input, else double.
/// @param options    Lbfgs or Bfgs.
/// @param callback   Called after each iteration; see MinimizeCallback.
/// @return The last accepted iterate and the reason for stopping.
/// @throws Error if `start` is not a vector, an option is out of range, the objective or its gradient is not finite
/// at `start`, or there are too many parameters for Bfgs.
template <Dense X, DifferentiableObjective<RealOf<X>> Objective, QuasiNewtonOptimizer Options = Lbfgs,
          MinimizeCallback<RealOf<X>> Callback = detail::NoOpCallback>
Minimum<RealOf<X>> minimize(Objective&& objective, const X& start, const Options& options = {},
                            const Callback& callback = {}) {
  return detail::minimize_quasi_newton<RealOf<X>>(objective, detail::make_starting_point(start), options, callback);
}

/// Minimizes a differentiable function with Sgd or Adam. An epoch is one step, and the gradient tolerance is the
/// default of Bfgs. If a step gives a non-finite result, returns the previous iterate with StopReason::diverged.
/// @throws Error if `start` is not a vector, an option is out of range, or the objective or its gradient is not
/// finite at `start`.
template <Dense X, DifferentiableObjective<RealOf<X>> Objective, FirstOrderOptimizer Options,
          MinimizeCallback<RealOf<X>> Callback = detail::NoOpCallback>
Minimum<RealOf<X>> minimize(Objective&& objective, const X& start, const Options& options,
                            const Callback& callback = {}) {
  using T = RealOf<X>;
  Vector<T> x = detail::make_starting_point(start);
  Vector<T> gradient = Vector<T>::Zero(x.size());
  const auto initial_value = static_cast<double>(objective(std::as_const(x), gradient));
  const Index padded_size = detail::get_padded_size<T>(x.size());
  detail::PaddedMatrix<T> workspace(2, x.size());  // padded copies of the parameters and the gradient
  detail::UpdateRule<T, Options> rule(options, padded_size);
  const detail::ResolvedOptimizerOptions resolved_options =
      detail::ResolvedOptimizerOptions::resolve(options, rule, 1);
  const auto take_step = [&](Minimum<T>& state) -> std::optional<StopReason> {
    workspace.view().map() << state.x.transpose(), gradient.transpose();
    rule.begin_step(resolved_options.get_learning_rate(static_cast<double>(state.iterations)));
    detail::apply_gradient(rule, workspace.row(0), 0, padded_size, workspace.row(1), 0);
    x = workspace.view().map().row(0);
    const auto value = static_cast<double>(objective(std::as_const(x), gradient));
    if (!detail::is_finite(value) || !detail::is_finite(x.sum() + gradient.sum())) return StopReason::diverged;
    state.x = x;
    state.value = value;
    return std::nullopt;
  };
  return detail::run_iterations<T>({x, initial_value}, gradient, resolved_options.epoch_count,
                                   Bfgs{}.gradient_tolerance, take_step, callback);
}

/// Minimizes |r(x)|^2 / 2 with Levenberg-Marquardt, where `compute_residuals` sets r and its Jacobian.
/// @throws Error if `start` is not a vector, an option is out of range, the Jacobian has the wrong shape, the
/// objective or its gradient is not finite at `start`, or there are more than 3000 parameters.
template <Dense X, ResidualFunction<RealOf<X>> Residuals,
          MinimizeCallback<RealOf<X>> Callback = detail::NoOpCallback>
Minimum<RealOf<X>> minimize(Residuals&& compute_residuals, const X& start, const LevenbergMarquardt& options,
                            const Callback& callback = {}) {
  using T = RealOf<X>;
  Vector<T> residuals;
  Matrix<T> jacobian;
  const auto evaluate = [&](const Vector<T>& x) {
    compute_residuals(x, residuals, jacobian);
    detail::check_row_count("jacobian", jacobian.rows(), "residuals", residuals.size());
    if (jacobian.cols() != x.size()) {
      detail::throw_detailed_error({.parameter = "jacobian"},
                                   "jacobian has {} columns; expected {}, one per parameter", jacobian.cols(),
                                   x.size());
    }
    return static_cast<double>(residuals.squaredNorm()) / 2;
  };
  // `residuals` and `jacobian` already belong to x, which was the argument of the last call of `evaluate`.
  const auto linearize = [&](const Vector<T>& /*x*/, Vector<T>& gradient, Matrix<T>& hessian) {
    gradient = jacobian.transpose() * residuals;
    hessian.template triangularView<Eigen::Lower>() = jacobian.transpose() * jacobian;
  };
  return detail::minimize_levenberg_marquardt<T>(evaluate, linearize, detail::make_starting_point(start), options,
                                                 callback);
}

}  // namespace neurite::inline NEURITE_ABI
