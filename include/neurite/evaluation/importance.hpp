/// @file
/// Permutation importance of the features of any model.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/evaluation/scores.hpp"

namespace neurite::inline NEURITE_ABI {

/// The options of `permutation_importance`.
struct ImportanceOptions {
  int repeat_count = 5;    ///< The number of permutations of each feature; at least 1.
  std::uint64_t seed = 0;  ///< The seed of the permutations.
};

/// Measures how much the score decreases when one feature column is randomly permuted. Redundant features each
/// appear less important than they are together.
/// @param model    A fitted model.
/// @param data     Rows on which the model was not trained.
/// @param options  The number of permutations and the seed.
/// @param score    Called as score(model, data); higher must be better.
/// @return For each column of `data.x`, the decrease of the score in each permutation.
/// @throws Error if the number of permutations is less than 1.
template <class Model, Real T, class Targets, ScoreFunction<Model, Dataset<T, Targets>> Score = DefaultScore>
std::vector<Scores> permutation_importance(const Model& model, Dataset<T, Targets> data,
                                           const ImportanceOptions& options = {}, const Score& score = {}) {
  detail::check_at_least("repeat_count", options.repeat_count, 1);
  const double baseline_score = score(model, std::as_const(data));
  Random random(options.seed);
  std::vector<Scores> importances(data.x.cols());
  for (Index j = 0; j < data.x.cols(); ++j) {
    auto column = data.x.col(j);
    const Vector<T> original_column = column;
    for (int repetition = 0; repetition < options.repeat_count; ++repetition) {
      random.shuffle(column);
      importances[j].values.push_back(baseline_score - score(model, std::as_const(data)));
    }
    column = original_column;
  }
  return importances;
}

}  // namespace neurite::inline NEURITE_ABI
