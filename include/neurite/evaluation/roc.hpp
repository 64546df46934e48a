/// @file
/// Computes the receiver operating characteristic (ROC) curve of a score, and the area under it.
#pragma once

#include <optional>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/evaluation/roc_curve.hpp"

namespace neurite::inline NEURITE_ABI {

/// Computes the ROC curve of a score.
/// @param truth         The true label of each row.
/// @param scores        One column that is higher for signal, such as the result of `decision_function`.
/// @param weights       Optional sample weights, which may be negative.
/// @param signal_label  The label of the signal; all other labels are background. If it is unset, `truth` must have
///                      exactly two distinct labels, and the larger is the signal.
/// @return One point for each distinct score, after a first point at which no row passes.
/// @throws Error if the shapes differ, a score or weight is not finite, the signal label is ambiguous, or the total
/// weight of the signal or of the background is not positive.
NEURITE_API RocCurve roc_curve(const Labels& truth, const MatrixRef<double>& scores, const Weights& weights = {},
                               std::optional<int> signal_label = {});

/// Returns the area under the ROC curve. The arguments and exceptions are those of `roc_curve`.
NEURITE_API double roc_auc(const Labels& truth, const MatrixRef<double>& scores, const Weights& weights = {},
                           std::optional<int> signal_label = {});

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/evaluation/roc_impl.hpp"
#endif
