// Definitions for evaluation/classification.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/evaluation/weighted_mean.hpp"
#include "neurite/evaluation/classification.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// Returns the weighted frequency of outcome[i] == label among the rows with condition[i] == label, or 0 if their
/// total weight is 0.
inline double compute_conditional_agreement(int label, const Labels& condition, const Labels& outcome,
                                            const Weights& weights) {
  double joint_weight = 0;
  double condition_weight = 0;
  for (Index i = 0; i < condition.size(); ++i) {
    if (condition[i] != label) continue;
    condition_weight += weights[i];
    if (outcome[i] == label) joint_weight += weights[i];
  }
  return condition_weight == 0 ? 0 : joint_weight / condition_weight;
}

}  // namespace detail

NEURITE_API double accuracy(const Labels& truth, const Labels& predicted, const Weights& weights) {
  detail::check_metric_arguments(truth.size(), predicted.size(), weights);
  return detail::compute_weighted_mean(truth.size(), weights,
                                       [&](Index i) { return truth[i] == predicted[i] ? 1.0 : 0.0; });
}

NEURITE_API double precision(const Labels& truth, const Labels& predicted, int positive_label,
                             const Weights& weights) {
  detail::check_metric_arguments(truth.size(), predicted.size(), weights);
  return detail::compute_conditional_agreement(positive_label, predicted, truth, weights);
}

NEURITE_API double recall(const Labels& truth, const Labels& predicted, int positive_label,
                          const Weights& weights) {
  detail::check_metric_arguments(truth.size(), predicted.size(), weights);
  return detail::compute_conditional_agreement(positive_label, truth, predicted, weights);
}

NEURITE_API ConfusionMatrix confusion_matrix(const Labels& truth, const Labels& predicted, const Weights& weights) {
  constexpr Index max_class_count = 10'000;  // the matrix then takes 800 MB
  detail::check_metric_arguments(truth.size(), predicted.size(), weights);
  std::vector<int> all_labels = truth.values();
  all_labels.insert(all_labels.end(), predicted.values().begin(), predicted.values().end());
  const auto classes = detail::Classes::from_labels(all_labels);
  if (classes.size() > max_class_count) {
    detail::throw_error("truth and predicted have {} classes; expected at most {} for a confusion matrix",
                        classes.size(), max_class_count);
  }
  ConfusionMatrix result{classes.get_labels(), Matrix<double>::Zero(classes.size(), classes.size())};
  for (Index i = 0; i < truth.size(); ++i) {
    result.counts(classes.get_class_index(truth[i], i), classes.get_class_index(predicted[i], i)) += weights[i];
  }
  return result;
}

NEURITE_API double log_loss(const Labels& truth, const MatrixRef<double>& probabilities, const Labels& classes,
                            const Weights& weights) {
  static constexpr double min_probability = 1e-15;    // keeps the loss finite
  static constexpr double rounding_tolerance = 1e-6;  // by which a probability may exceed 1
  detail::check_metric_arguments(truth.size(), probabilities.rows(), weights);
  detail::check_column_count("probabilities", probabilities.rows(), probabilities.cols(), classes.size());
  const detail::Classes column_classes(classes);
  detail::AlignedVector<double> scratch;
  return detail::compute_weighted_mean(truth.size(), weights, [&](Index i) {
    const detail::MatrixView<const double> row = probabilities.read(i, 1, scratch);
    detail::check_finite_values("probabilities", row, i);
    const double probability = row(0, column_classes.get_class_index(truth[i], i));
    if (probability < 0 || probability > 1 + rounding_tolerance) {
      detail::throw_detailed_error(
          {.parameter = "probabilities", .value = detail::format_text("{}", probability), .row = i},
          "probabilities has {} at row {}; expected a value in [0, 1]", probability, i);
    }
    return -std::log(std::max(probability, min_probability));
  });
}

}  // namespace neurite::inline NEURITE_ABI
