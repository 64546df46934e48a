/// @file
/// Automatic model selection: cross-validates a short list of learners and averages the best combination.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "neurite/core/inputs.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/models/average.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// Cross-validates a fixed list of candidates (MLPs, a linear model, an RBF network, PNN or GRNN, and k-NN), and
/// returns a weighted average of those that forward selection chooses, each fitted to all rows. The list depends
/// only on the size of the data and on `exportable`. Use it as AutoClassifier or AutoRegressor.
template <bool IsClassifier>
struct AutoLearner {
  /// The type that `fit` returns. Its `ranking()` has the cross-validation scores of the candidates.
  template <Real T>
  using Model = std::conditional_t<IsClassifier, AverageClassifierModel<T>, AverageRegressorModel<T>>;

  /// The type of the training set.
  template <Real T>
  using Data = std::conditional_t<IsClassifier, LabeledData<T>, RegressionData<T>>;

  /// The time limit in seconds. When it expires, training stops and the selection uses the candidates tried so far.
  /// Without one, the result is deterministic.
  std::optional<double> time_budget = {};
  int folds = 5;            ///< The number of folds, at least 2. With over 30,000 rows only the last is used.
  bool exportable = false;  ///< Whether to exclude k-NN, PNN and GRNN, which have no ONNX or C export.
  Scaling scaling = Scaling::clipped;  ///< The input scaling of every candidate.
  std::uint64_t seed = 0;              ///< The random seed of the folds and of the candidates.

  /// Runs the search.
  /// @param data         The training set. The folds respect its weights, groups and time order.
  /// @param on_progress  Called on the calling thread during and after each candidate. `Progress::epoch` counts the
  ///                     finished candidates. Returning false ends the search.
  /// @throws Error if an option is out of range, shapes differ, a value is not finite, or there is only one class.
  template <Real T, class Targets>
    requires std::same_as<Dataset<T, Targets>, Data<T>>
  Model<T> fit(const Dataset<T, Targets>& data, const ProgressCallback& on_progress = {}) const {
    return run_search<T>(data, on_progress);
  }

  /// Runs the search on features `x`, row_count x feature_count, and `y`, which has an integer label or a row of
  /// regression targets for each row. Float features give a float model, and any others a double one.
  template <Dense X, class Y>
  Model<RealOf<X>> fit(const X& x, const Y& y, const ProgressCallback& on_progress = {}) const {
    using T = RealOf<X>;
    if constexpr (IsClassifier) {
      const Labels labels(y);
      const Eigen::Map<const Eigen::VectorXi> label_vector(labels.values().data(), labels.size());
      return run_search<T>(LabeledData<T>{x.template cast<T>(), label_vector}, on_progress);
    } else {
      return run_search<T>(RegressionData<T>{x.template cast<T>(), y.template cast<T>()}, on_progress);
    }
  }

  NEURITE_REJECT_INVALID_FIT("expected a dense Eigen matrix x and its targets y, or a Dataset");

 private:
  template <Real T>
  Model<T> run_search(const Data<T>& data, const ProgressCallback& on_progress) const;
};

/// Selects and averages classifiers; see AutoLearner.
using AutoClassifier = AutoLearner<true>;

/// Selects and averages regressors; see AutoLearner.
using AutoRegressor = AutoLearner<false>;

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/auto_impl.hpp"
#endif
