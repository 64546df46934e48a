/// @file
/// k-fold cross-validation of any learner.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/data/split.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/evaluation/dataset_folds.hpp"
#include "neurite/evaluation/scores.hpp"

namespace neurite::inline NEURITE_ABI {

/// A learner that can be called as learner.fit(data, arguments...).
template <class Learner, class Data, class... Arguments>
concept FitsDataset = requires(const Learner& learner, const Data& data, const Arguments&... arguments) {
  learner.fit(data, arguments...);
};

/// Estimates the score of a learner on unseen rows by k-fold cross-validation.
/// @param learner        Fitted once per fold, as learner.fit(training_set, fit_arguments...).
/// @param data           Rows of weight 0 are ignored, and no group of rows is divided: see Dataset::groups.
/// @param options        The fold count, kind and seed. If `data.time_ordered` is set, the kind is `time_order`.
/// @param score          Called as score(model, test_set); see ScoreFunction.
/// @param fit_arguments  Further arguments of `fit`, such as a trainer.
/// @return One score per fold.
/// @throws Error if `data` has inconsistent shapes, invalid weights or non-finite values, or `options.folds` is
/// less than 2 or too large for the number of rows or groups.
template <class Learner, Real T, class Targets, class Score = DefaultScore, class... Arguments>
  requires FitsDataset<Learner, Dataset<T, Targets>, Arguments...>
Scores cross_validate(const Learner& learner, const Dataset<T, Targets>& data, FoldOptions options = {},
                      const Score& score = {}, const Arguments&... fit_arguments) {
  const detail::EffectiveDataset effective_data(data);
  Scores scores;
  for (const Split& fold : detail::make_dataset_folds(*effective_data, options)) {
    scores.values.push_back(score(learner.fit(effective_data->subset(fold.training), fit_arguments...),
                                  effective_data->subset(fold.test)));
  }
  return scores;
}

}  // namespace neurite::inline NEURITE_ABI
