/// @file
/// Detects overfitting by comparing the score distributions of a classifier on training and test rows.
#pragma once

#include <concepts>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/detail/evaluation/class_subset.hpp"

namespace neurite::inline NEURITE_ABI {

/// The result of a Kolmogorov-Smirnov test.
struct KsTest {
  double statistic;  ///< The maximum absolute difference between the two empirical distribution functions.
  double p_value;    ///< The probability of a statistic at least as large if both samples have one distribution.
};

/// Runs the two-sample Kolmogorov-Smirnov test on the columns `a` and `b`. The p-value is asymptotic, with
/// Stephens's correction, and the effective size of a weighted sample is (sum w)^2 / sum w^2.
/// @throws Error if a sample is not one finite, non-empty column, or its weights are invalid.
NEURITE_API KsTest run_kolmogorov_smirnov_test(const MatrixRef<double>& a, const MatrixRef<double>& b,
                                               const Weights& a_weights = {}, const Weights& b_weights = {});

/// A fitted classifier with `classes()` and a `decision_function` that accepts a `Matrix<T>`.
template <class Model, class T>
concept HasDecisionFunction = requires(const Model& model, const Matrix<T>& x) {
  model.classes();
  { model.decision_function(x) } -> std::convertible_to<Matrix<T>>;
};

/// Returns one test for each class of `model`, in the order of `classes()`. It compares the decision scores for
/// that class on its rows in `training` and in `test`. A small p-value indicates overfitting.
/// @throws Error if a class has no row in `training` or in `test`.
template <Real T, HasDecisionFunction<T> Classifier>
std::vector<KsTest> check_overtraining(const Classifier& model, const LabeledData<T>& training,
                                       const LabeledData<T>& test) {
  std::vector<KsTest> results;
  for (const int label : model.classes()) {
    const Index class_index = std::ssize(results);
    // Returns the rows of the class, with their decision scores in place of their features.
    const auto score_class_rows = [&](const char* name, const LabeledData<T>& data) {
      LabeledData<T> class_data = detail::select_class_rows(name, data, label);
      const Matrix<T> scores = model.decision_function(class_data.x);
      class_data.x = scores.col(scores.cols() == 1 ? 0 : class_index);
      return class_data;
    };
    const LabeledData<T> training_scores = score_class_rows("training", training);
    const LabeledData<T> test_scores = score_class_rows("test", test);
    results.push_back(run_kolmogorov_smirnov_test(training_scores.x, test_scores.x, training_scores.weights,
                                                  test_scores.weights));
  }
  return results;
}

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/evaluation/overtraining_impl.hpp"
#endif
