// What TablePlan::fit needs to know about the type and the options of a learner.
#pragma once

#include <concepts>

#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/detail/models/mlp_defaults.hpp"
#include "neurite/models/mlp.hpp"
#include "neurite/models/perceptron.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// A learner that fits a classifier to LabeledData<T>, given the extra arguments.
template <class Learner, class T, class... Arguments>
concept ClassifierLearner = requires(const Learner& learner, const LabeledData<T>& data,
                                     const Arguments&... arguments) { learner.fit(data, arguments...).classes(); };

/// A learner that fits RegressionData<T>, given the extra arguments.
template <class Learner, class T, class... Arguments>
concept RegressorLearner = requires(Learner& learner, const RegressionData<T>& data,
                                    const Arguments&... arguments) { learner.fit(data, arguments...); };

/// Returns whether the learner fits a linear function of its inputs, which clipping them would make nonlinear.
template <class Learner>
bool is_linear_learner(const Learner& learner) {
  if constexpr (std::same_as<Learner, MlpClassifier> || std::same_as<Learner, MlpRegressor>) {
    return has_linear_network(learner);
  } else {
    return std::same_as<Learner, Perceptron>;
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
