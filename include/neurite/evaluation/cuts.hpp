/// @file
/// Selects a cut, which is a decision threshold on a score, by significance or by cost.
#pragma once

#include <optional>

#include "neurite/evaluation/roc.hpp"

namespace neurite::inline NEURITE_ABI {

/// The expected totals of signal and background before a cut. A test set contains only a fraction of them, and
/// s / sqrt(s + b) is proportional to the square root of that fraction, so its weights are rescaled to these
/// totals.
struct Yields {
  double signal;      ///< The expected number of signal events; positive.
  double background;  ///< The expected number of background events; positive.
};

/// A decision threshold and its yields.
struct Cut {
  /// Rows with score >= threshold are classified as signal. It is the largest double if no row passes.
  double threshold;
  double signal;      ///< The signal yield s that passes.
  double background;  ///< The background yield b that passes.
  double value;       ///< The significance from `most_significant_cut`, or the mean cost from `cheapest_cut`.
};

/// The cost per unit weight of each outcome of a binary decision.
struct Costs {
  double false_positive = 1;  ///< Background classified as signal.
  double false_negative = 1;  ///< Signal classified as background.
  double true_positive = 0;   ///< Signal classified as signal.
  double true_negative = 0;   ///< Background classified as background.
};

/// Returns the cut that maximizes s / sqrt(s + b), among those that pass at least `min_background_count` effective
/// background events. With fewer, b is mostly noise, and the maximum selects its downward fluctuations. The default
/// bounds the relative error of b by 20%. If no cut qualifies, the result passes every row.
/// @throws Error if a yield is not positive or `min_background_count` is negative.
NEURITE_API Cut most_significant_cut(const RocCurve& curve, const Yields& yields, double min_background_count = 25);

/// Returns the cut with the minimum mean cost; of equal ones, that with the highest threshold. `yields` defaults to
/// the total weights in `curve`.
/// @throws Error if a cost is not finite or a yield is not positive.
NEURITE_API Cut cheapest_cut(const RocCurve& curve, const Costs& costs, const std::optional<Yields>& yields = {});

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/evaluation/cuts_impl.hpp"
#endif
