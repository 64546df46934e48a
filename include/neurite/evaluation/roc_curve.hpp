/// @file
/// The type of a ROC curve. Signal is the positive class, and background the negative.
#pragma once

#include <limits>
#include <vector>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// The efficiencies of one threshold on the score.
struct RocPoint {
  double threshold;              ///< Rows with score >= threshold pass.
  double signal_efficiency;      ///< The true positive rate.
  double background_efficiency;  ///< The false positive rate.
  /// (sum w)^2 / sum w^2 over the background rows that pass: the unweighted count with the same relative error.
  double effective_background_count = std::numeric_limits<double>::max();
};

/// The result of `roc_curve`.
struct RocCurve {
  /// A first point at which no row passes, then one for each distinct score, in descending order of threshold.
  std::vector<RocPoint> points;
  double signal_total;      ///< The total weight of the signal rows.
  double background_total;  ///< The total weight of the background rows.

  /// Returns the area under the curve: the probability that a signal row scores higher than a background row, with
  /// a tie counted as 1/2.
  NEURITE_API double auc() const;

  /// Returns the signal efficiency at `background_efficiency`, interpolated linearly.
  /// @throws Error if `background_efficiency` is not in [0, 1].
  NEURITE_API double signal_efficiency_at(double background_efficiency) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/evaluation/roc_curve_impl.hpp"
#endif
