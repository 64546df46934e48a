/// @file
/// The options of the full-batch optimizers that estimate curvature.
#pragma once

#include <concepts>
#include <optional>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI {

/// BFGS with a strong Wolfe line search. It stores a dense estimate of the inverse Hessian, so it accepts at most
/// 3000 parameters.
struct Bfgs {
  Index max_iterations = 500;        ///< The iteration limit; at least 0.
  double gradient_tolerance = 1e-8;  ///< Converged when no gradient component has a larger magnitude.
};

/// Limited-memory BFGS. Its memory is linear in the number of parameters, which is not limited.
struct Lbfgs {
  Index max_iterations = 500;        ///< The iteration limit; at least 0.
  double gradient_tolerance = 1e-8;  ///< Converged when no gradient component has a larger magnitude.
  Index history_size = 30;           ///< The number of recent steps that define the inverse Hessian; at least 1.
};

/// Damped Gauss-Newton steps, for sums of squares. It accepts at most 3000 parameters.
struct LevenbergMarquardt {
  Index max_iterations = 100;        ///< The iteration limit; at least 0.
  double gradient_tolerance = 1e-8;  ///< Converged when no gradient component has a larger magnitude.
  double damping = 0.01;  ///< The initial damping, relative to the largest diagonal element of J^T J; positive.
};

/// Hybrid Linear-BFGS (Schwindling and Mansoulie), for networks with linear outputs and the chi-squared loss. BFGS
/// optimizes the hidden weights, and each evaluation solves for the output weights by ridge regression.
struct HybridBfgs {
  Index max_iterations = 300;        ///< The iteration limit; at least 0.
  double gradient_tolerance = 1e-8;  ///< Converged when no gradient component has a larger magnitude.
  /// The L2 penalty on the output weights, in addition to weight decay, which keeps them bounded; at least 0.
  /// Default: 1e-9 for double and 1e-7 for float.
  std::optional<double> ridge = {};
};

/// Bfgs or Lbfgs.
template <class Trainer>
concept QuasiNewtonOptimizer = std::same_as<Trainer, Bfgs> || std::same_as<Trainer, Lbfgs>;

}  // namespace neurite::inline NEURITE_ABI
