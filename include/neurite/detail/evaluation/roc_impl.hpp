// Definitions for evaluation/roc.hpp.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/evaluation/scored_rows.hpp"
#include "neurite/detail/evaluation/weighted_mean.hpp"
#include "neurite/evaluation/roc.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API RocCurve roc_curve(const Labels& truth, const MatrixRef<double>& scores, const Weights& weights,
                               std::optional<int> signal_label) {
  detail::check_metric_arguments(truth.size(), scores.rows(), weights);
  const std::vector<double> values = detail::read_score_column("scores", scores);
  if (!signal_label) {
    const auto classes = detail::Classes::from_labels(truth);
    if (classes.size() != 2) {
      detail::throw_detailed_error({.parameter = "truth", .hints = {{"signal_label"}}},
                                   "truth has {} classes; expected 2 unless signal_label is set", classes.size());
    }
    signal_label = classes[1];
  }
  std::vector<detail::ScoredRow> rows(values.size());
  for (Index i = 0; i < truth.size(); ++i) {
    const bool is_signal = truth[i] == *signal_label;
    rows[i] = {values[i], is_signal ? weights[i] : 0, is_signal ? 0 : weights[i]};
  }
  return detail::make_roc_curve(std::move(rows));
}

NEURITE_API double roc_auc(const Labels& truth, const MatrixRef<double>& scores, const Weights& weights,
                           std::optional<int> signal_label) {
  return roc_curve(truth, scores, weights, signal_label).auc();
}

}  // namespace neurite::inline NEURITE_ABI
