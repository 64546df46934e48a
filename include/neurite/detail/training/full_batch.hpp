// Training with the second-order optimizers, which evaluate the whole training set in each iteration.
#pragma once

#include <algorithm>

#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/optim/levenberg_marquardt.hpp"
#include "neurite/detail/optim/quasi_newton.hpp"
#include "neurite/detail/training/gauss_newton.hpp"
#include "neurite/detail/training/hybrid.hpp"
#include "neurite/detail/training/objective.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/optim/second_order.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// @throws Error unless `criterion` is a sum of squares.
inline void check_least_squares_criterion(const char* trainer_name, const Criterion& criterion) {
  if (criterion.loss != Loss::chi_squared) {
    throw_detailed_error(
        {.parameter = "loss", .value = "Loss::cross_entropy", .hints = {{"trainer", "Bfgs"}, {"trainer", "Lbfgs"}}},
        "loss is Loss::cross_entropy, but {} minimizes only the chi-squared loss; use Bfgs or Lbfgs", trainer_name);
  }
  if (criterion.error_margin > 0) {
    throw_detailed_error({.parameter = "error_margin",
                          .value = format_text("{}", criterion.error_margin),
                          .hints = {{"trainer", "Bfgs"}, {"trainer", "Lbfgs"}}},
                         "error_margin is {}, but {} requires 0; use Bfgs or Lbfgs", criterion.error_margin,
                         trainer_name);
  }
}

/// Calls run_optimizer(callback) with a callback that applies early stopping. On return, `network` has the best
/// checkpoint's parameters, or the final ones if there is no validation loss.
template <Real T, class Objective, class ComputeValidationLoss, class RunOptimizer>
TrainingReport run_iterations(Network<T>& network, const TrainingContext<T>& context, Index max_iterations,
                              Objective& objective, const ComputeValidationLoss& compute_validation_loss,
                              const RunOptimizer& run_optimizer) {
  if (context.dropout > 0) {
    throw_detailed_error({.parameter = "dropout",
                          .value = format_text("{}", context.dropout),
                          .hints = {{"trainer", "Adam"}, {"trainer", "Sgd"}}},
                         "dropout is {}, but second-order trainers require a deterministic loss; use Adam or Sgd",
                         context.dropout);
  }
  EarlyStopping<T> early_stopping = context.make_early_stopping(network, max_iterations);
  const auto minimum = run_optimizer([&](const auto& state) {
    objective.set_parameters(state.x);
    const double training_loss = std::max(state.value - objective.compute_penalty(state.x), 0.0);
    return early_stopping.record_epoch(training_loss, compute_validation_loss());
  });
  objective.set_parameters(minimum.x);
  return early_stopping.finish_training(minimum.stop_reason);
}

template <Real T, QuasiNewtonOptimizer Trainer>
TrainingReport train_full_batch(Network<T>& network, TrainingContext<T>& context, const Trainer& trainer) {
  NetworkObjective<T> objective(network, context, network.depth());
  const auto run_optimizer = [&](const auto& callback) {
    return minimize_quasi_newton<T>(objective, objective.get_parameters(), trainer, callback);
  };
  return run_iterations(network, context, trainer.max_iterations, objective, context.bind_validation_loss(network),
                        run_optimizer);
}

template <Real T>
TrainingReport train_full_batch(Network<T>& network, TrainingContext<T>& context, const HybridBfgs& trainer) {
  check_least_squares_criterion("HybridBfgs", context.criterion);
  if (!network.output_activation().template is<Linear>()) {
    const char* activation_name = get_activation_name(network.output_activation());
    throw_detailed_error(
        {.parameter = "output_activation",
         .value = activation_name,
         .hints = {{"trainer", "Bfgs"}, {"trainer", "LevenbergMarquardt"}}},
        "output_activation is {}, but HybridBfgs requires linear outputs; use Bfgs or LevenbergMarquardt",
        activation_name);
  }
  // Two matrices are dense: the inverse Hessian of the hidden parameters, and the output layer's normal equations.
  const Index parameters_per_output = network.layers().back().input_count + 1;
  const Index hidden_parameter_count = network.parameter_count() - parameters_per_output * network.output_count();
  check_dense_hessian_size("HybridBfgs",
                           std::max(hidden_parameter_count, parameters_per_output + network.output_count()));
  HybridObjective<T> objective(network, context, trainer);
  const Bfgs bfgs{trainer.max_iterations, trainer.gradient_tolerance};
  const auto run_optimizer = [&](const auto& callback) {
    return minimize_quasi_newton<T>(objective, objective.get_parameters(), bfgs, callback);
  };
  return run_iterations(network, context, trainer.max_iterations, objective, context.bind_validation_loss(network),
                        run_optimizer);
}

template <Real T>
TrainingReport train_full_batch(Network<T>& network, TrainingContext<T>& context,
                                const LevenbergMarquardt& trainer) {
  check_least_squares_criterion("LevenbergMarquardt", context.criterion);
  check_dense_hessian_size("LevenbergMarquardt", network.parameter_count());
  NetworkObjective<T> objective(network, context, network.depth());
  GaussNewton<T> gauss_newton(network, context.training);
  const auto compute_value = [&](const auto& x) {
    objective.set_parameters(x);
    return compute_mean_loss(network, context.training, context.criterion) + objective.compute_penalty(x);
  };
  const auto linearize = [&](const auto& x, auto& gradient, auto& hessian) {
    gauss_newton.linearize(gradient, hessian);
    for (Index p = 0; p < x.size(); ++p) {
      gradient[p] += objective.get_weight_decay(p) * x[p];
      hessian(p, p) += objective.get_weight_decay(p);
    }
  };
  const auto run_optimizer = [&](const auto& callback) {
    return minimize_levenberg_marquardt<T>(compute_value, linearize, objective.get_parameters(), trainer, callback);
  };
  return run_iterations(network, context, trainer.max_iterations, objective, context.bind_validation_loss(network),
                        run_optimizer);
}

}  // namespace neurite::inline NEURITE_ABI::detail
