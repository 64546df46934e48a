// Definitions for evaluation/cuts.hpp.
#pragma once

#include <cmath>
#include <optional>

#include "neurite/detail/core/checks.hpp"
#include "neurite/evaluation/cuts.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// Returns the cut that maximizes objective(s, b); of equal ones, that with the highest threshold. Cuts that pass
/// fewer than `min_background_count` effective background events are skipped, except the last, which passes every
/// row.
template <class Objective>
Cut find_best_cut(const RocCurve& curve, const Yields& yields, double min_background_count,
                  const Objective& objective) {
  check_positive("Yields::signal", yields.signal);
  check_positive("Yields::background", yields.background);
  Cut best{max_finite<double>, 0, 0, objective(0.0, 0.0)};
  for (const RocPoint& point : curve.points) {
    if (point.effective_background_count < min_background_count && &point != &curve.points.back()) continue;
    const double s = point.signal_efficiency * yields.signal;
    const double b = point.background_efficiency * yields.background;
    if (s >= 0 && b >= 0) {  // negative weights can make a yield negative
      const double value = objective(s, b);
      if (value > best.value) best = {point.threshold, s, b, value};
    }
  }
  return best;
}

}  // namespace detail

NEURITE_API Cut most_significant_cut(const RocCurve& curve, const Yields& yields, double min_background_count) {
  detail::check_non_negative("min_background_count", min_background_count);
  const auto compute_significance = [](double s, double b) { return s > 0 ? s / std::sqrt(s + b) : 0; };
  return detail::find_best_cut(curve, yields, min_background_count, compute_significance);
}

NEURITE_API Cut cheapest_cut(const RocCurve& curve, const Costs& costs, const std::optional<Yields>& yields) {
  detail::check_finite("the sum of costs",
                       costs.false_positive + costs.false_negative + costs.true_positive + costs.true_negative);
  const Yields totals = yields.value_or(Yields{curve.signal_total, curve.background_total});
  const auto compute_negated_cost = [&](double s, double b) {
    return -(s * costs.true_positive + (totals.signal - s) * costs.false_negative + b * costs.false_positive +
             (totals.background - b) * costs.true_negative);
  };
  Cut cut = detail::find_best_cut(curve, totals, 0, compute_negated_cost);
  cut.value /= -(totals.signal + totals.background);
  return cut;
}

}  // namespace neurite::inline NEURITE_ABI
