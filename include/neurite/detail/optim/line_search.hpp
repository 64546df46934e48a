// A line search for the strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6, as one loop):
//   sufficient decrease: f(a) <= f(0) + c1 a f'(0)
//   curvature:           |f'(a)| <= c2 |f'(0)|
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "neurite/detail/core/checks.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// A step length a, with the value f(a) and the directional derivative f'(a).
struct LinePoint {
  double step;
  double value;
  double slope;

  bool has_finite_values() const { return is_finite(value) && is_finite(slope); }
};

/// Returns the step of the local minimum of the cubic Hermite interpolant of `a` and `b`, if it has one (Nocedal
/// and Wright, equation 3.59).
inline std::optional<double> find_cubic_minimum(const LinePoint& a, const LinePoint& b) {
  const double d1 = a.slope + b.slope - 3 * (a.value - b.value) / (a.step - b.step);
  const double discriminant = d1 * d1 - a.slope * b.slope;
  if (!is_finite(discriminant) || discriminant < 0) return std::nullopt;
  const double d2 = std::copysign(std::sqrt(discriminant), b.step - a.step);
  const double step = b.step - (b.step - a.step) * (b.slope + d2 - d1) / (b.slope - a.slope + 2 * d2);
  return is_finite(step) ? std::optional(step) : std::nullopt;
}

/// Returns the next trial step while no minimum is bracketed. `current` is the latest trial, at `step`.
inline double extrapolate_line_step(const LinePoint& previous, const LinePoint& current, double step) {
  constexpr double min_growth = 2;
  constexpr double max_growth = 8;
  const double cubic_step = find_cubic_minimum(previous, current).value_or(0);
  return std::clamp(cubic_step > step ? cubic_step : max_growth * step, min_growth * step, max_growth * step);
}

/// Returns the next trial step between `low` and `high`. It keeps a margin from both, so that the bracket shrinks.
inline double interpolate_line_step(const LinePoint& low, const LinePoint& high) {
  constexpr double min_fraction = 0.1;
  constexpr double max_fraction = 0.9;
  const double width = high.step - low.step;
  const double estimate =
      high.has_finite_values() ? find_cubic_minimum(low, high).value_or(low.step + width / 2) : low.step;
  return low.step + width * std::clamp((estimate - low.step) / width, min_fraction, max_fraction);
}

/// Searches from the trial `step`; evaluate(step) returns a LinePoint. Returns a point that satisfies both
/// conditions, or else the lowest point with sufficient decrease, or else nullopt. The returned point is the last
/// one evaluated. A step with a non-finite result is treated as too long.
template <class Evaluate>
std::optional<LinePoint> search_wolfe_step(const LinePoint& origin, double step, const Evaluate& evaluate) {
  constexpr double c1 = 1e-4;
  constexpr double c2 = 0.9;
  constexpr int max_trial_count = 40;
  LinePoint low = origin;         // the lowest point with sufficient decrease
  std::optional<LinePoint> high;  // once it is set, an acceptable step is between `low` and `high`
  for (int trial_index = 0; trial_index < max_trial_count; ++trial_index) {
    const LinePoint trial = evaluate(step);
    const LinePoint previous_low = low;
    if (!trial.has_finite_values() || trial.value > origin.value + c1 * step * origin.slope ||
        trial.value >= low.value) {
      high = trial;
    } else if (std::abs(trial.slope) <= -c2 * origin.slope) {
      return trial;
    } else {
      if (trial.slope * (high ? high->step - low.step : 1) >= 0) high = low;
      low = trial;
    }
    if (!high) {
      step = extrapolate_line_step(previous_low, low, step);
      continue;
    }
    const double expected_change = std::abs((high->step - low.step) * origin.slope);
    if (expected_change <= epsilon<double> * std::abs(origin.value)) break;  // below the rounding error of f
    step = interpolate_line_step(low, *high);
  }
  return low.step > 0 ? std::optional(evaluate(low.step)) : std::nullopt;
}

}  // namespace neurite::inline NEURITE_ABI::detail
