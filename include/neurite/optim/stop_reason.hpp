/// @file
/// The reason why an optimizer or a trainer stopped.
#pragma once

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// The stopping criterion that ended training or minimization.
enum class StopReason {
  not_trained,  ///< The model was constructed from given parameters.
  converged,    ///< The gradient or the improvement is within tolerance; for a perceptron, no row is misclassified.
  iteration_limit,     ///< The maximum number of epochs or iterations was reached.
  target_reached,      ///< The training loss reached `target_loss`.
  no_improvement,      ///< The validation loss did not improve within `patience` epochs.
  stopped_by_user,     ///< The callback returned false.
  line_search_failed,  ///< No step decreased the objective, although the gradient exceeds its tolerance.
  diverged,  ///< The loss became non-finite or is unbounded below. The result is an earlier, finite state.
};

/// Returns the name of `reason` with spaces between its words, such as "iteration limit".
constexpr const char* to_string(StopReason reason) {
  switch (reason) {
    case StopReason::not_trained: return "not trained";
    case StopReason::converged: return "converged";
    case StopReason::iteration_limit: return "iteration limit";
    case StopReason::target_reached: return "target reached";
    case StopReason::no_improvement: return "no improvement";
    case StopReason::stopped_by_user: return "stopped by user";
    case StopReason::line_search_failed: return "line search failed";
    case StopReason::diverged: return "diverged";
  }
  return "unknown";
}

}  // namespace neurite::inline NEURITE_ABI
