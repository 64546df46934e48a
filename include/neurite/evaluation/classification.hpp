/// @file
/// Classification metrics. Each takes optional sample weights, which may be negative if their sum is positive.
#pragma once

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI {

/// Returns the weighted fraction of the rows whose predicted label equals the true label.
/// @throws Error if the arguments are empty or differ in size, or `weights` is invalid.
NEURITE_API double accuracy(const Labels& truth, const Labels& predicted, const Weights& weights = {});

/// Returns TP / (TP + FP) for the class `positive_label`, or 0 if no row is predicted to be positive.
/// @throws Error if the arguments are empty or differ in size, or `weights` is invalid.
NEURITE_API double precision(const Labels& truth, const Labels& predicted, int positive_label,
                             const Weights& weights = {});

/// Returns TP / (TP + FN) for the class `positive_label`, or 0 if no row is positive.
/// @throws Error if the arguments are empty or differ in size, or `weights` is invalid.
NEURITE_API double recall(const Labels& truth, const Labels& predicted, int positive_label,
                          const Weights& weights = {});

/// The total weight of each pair of a true and a predicted class.
struct ConfusionMatrix {
  Eigen::VectorXi classes;  ///< The distinct true and predicted labels, ascending.
  Matrix<double> counts;    ///< counts(i, j) is the weight of true class i predicted as class j.
};

/// Returns the confusion matrix over all labels that occur in `truth` or `predicted`.
/// @throws Error if the arguments are empty or differ in size, `weights` is invalid, or there are more than 10,000
/// classes.
NEURITE_API ConfusionMatrix confusion_matrix(const Labels& truth, const Labels& predicted,
                                             const Weights& weights = {});

/// Returns the weighted mean of -ln(max(p, 1e-15)), where p is the probability of the true class. `probabilities`
/// is row_count x class_count, and `classes` has the label of each of its columns, in ascending order.
/// @throws Error if the shapes differ, `weights` is invalid, a true label is not in `classes`, a probability is not
/// finite, or p is not in [0, 1].
NEURITE_API double log_loss(const Labels& truth, const MatrixRef<double>& probabilities, const Labels& classes,
                            const Weights& weights = {});

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/evaluation/classification_impl.hpp"
#endif
