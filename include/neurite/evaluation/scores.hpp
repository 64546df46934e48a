/// @file
/// Score functions of fitted models, and the statistics of repeated scores.
#pragma once

#include <cmath>
#include <concepts>
#include <numeric>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/evaluation/classification.hpp"
#include "neurite/evaluation/regression.hpp"

namespace neurite::inline NEURITE_ABI {

/// The scores of several folds or repetitions.
struct Scores {
  std::vector<double> values;  ///< One score for each fold or repetition.

  /// Returns the arithmetic mean, or NaN if `values` is empty.
  double mean() const {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  }

  /// Returns the sample standard deviation, with the divisor n - 1, or 0 for fewer than two values.
  double deviation() const {
    if (values.size() < 2) return 0;
    const double mean_value = mean();
    double sum_of_squares = 0;
    for (const double value : values) sum_of_squares += (value - mean_value) * (value - mean_value);
    return std::sqrt(sum_of_squares / static_cast<double>(values.size() - 1));
  }
};

/// A function score(model, data) that returns a number.
template <class Score, class Model, class Data>
concept ScoreFunction = requires(const Score& score, const Model& model, const Data& data) {
  { score(model, data) } -> std::convertible_to<double>;
};

/// The default ScoreFunction: accuracy for a classifier and R^2 for a regressor, weighted by `data.weights`.
struct DefaultScore {
  /// Returns the accuracy of `model.predict(data.x)`.
  template <class Model, Real T>
  double operator()(const Model& model, const LabeledData<T>& data) const {
    return accuracy(data.y, model.predict(data.x), data.weights);
  }

  /// Returns the coefficient of determination of `model.predict(data.x)`.
  template <class Model, Real T>
  double operator()(const Model& model, const RegressionData<T>& data) const {
    return r_squared(data.y, model.predict(data.x), data.weights);
  }
};

}  // namespace neurite::inline NEURITE_ABI
