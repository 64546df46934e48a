// The cumulative distributions of a score in two weighted samples, for ROC curves and the Kolmogorov-Smirnov test.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "neurite/core/matrix_ref.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/evaluation/roc_curve.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the values of `scores`, which must be one finite, non-empty column.
inline std::vector<double> read_score_column(const char* name, const MatrixRef<double>& scores) {
  check_not_empty(name, scores.rows(), scores.cols());
  check_column_count(name, scores.rows(), scores.cols(), 1);
  std::vector<double> values(scores.rows());
  for (Index i = 0; i < scores.rows(); ++i) values[i] = *scores.read_row(i, &values[i]);
  check_finite_values<double>(name, {values.data(), scores.rows(), 1, 1});
  return values;
}

struct ScoredRow {
  double score;
  double signal_weight;
  double background_weight;
};

/// @throws Error if the total weight of the signal or of the background is not positive.
inline RocCurve make_roc_curve(std::vector<ScoredRow> rows) {
  std::stable_sort(rows.begin(), rows.end(),
                   [](const ScoredRow& a, const ScoredRow& b) { return a.score > b.score; });
  double weight_scale = std::numeric_limits<double>::min();  // keeps the squared weights in range
  for (const ScoredRow& row : rows) weight_scale = std::max(weight_scale, std::abs(row.background_weight));

  // The points first hold cumulative weights, which are normalized once the totals are known.
  RocCurve curve{{{max_finite<double>, 0, 0, 0}}, 0, 0};
  double squared_weight_sum = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    curve.signal_total += rows[i].signal_weight;
    curve.background_total += rows[i].background_weight;
    squared_weight_sum += std::pow(rows[i].background_weight / weight_scale, 2);
    const bool is_tied_with_next = i + 1 < rows.size() && rows[i + 1].score == rows[i].score;
    if (is_tied_with_next) continue;
    const double effective_count =
        squared_weight_sum > 0 ? std::pow(curve.background_total / weight_scale, 2) / squared_weight_sum : 0;
    curve.points.push_back({rows[i].score, curve.signal_total, curve.background_total, effective_count});
  }
  check_positive("the total weight of the signal", curve.signal_total);
  check_positive("the total weight of the background", curve.background_total);
  for (RocPoint& point : curve.points) {
    point.signal_efficiency /= curve.signal_total;
    point.background_efficiency /= curve.background_total;
  }
  return curve;
}

}  // namespace neurite::inline NEURITE_ABI::detail
