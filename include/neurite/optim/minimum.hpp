/// @file
/// The result of `minimize`.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/optim/stop_reason.hpp"

namespace neurite::inline NEURITE_ABI {

/// The final iterate of an optimizer. A callback receives the current iterate in the same form.
template <Real T>
struct Minimum {
  Vector<T> x;                                           ///< The parameters.
  double value;                                          ///< The objective at `x`.
  Index iterations = 0;                                  ///< The number of completed iterations.
  StopReason stop_reason = StopReason::iteration_limit;  ///< Why the optimizer stopped; not yet set in a callback.
};

}  // namespace neurite::inline NEURITE_ABI
