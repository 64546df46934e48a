/// @file
/// The options and the result of a train/validation/test split or a k-fold split.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI {

/// How rows are assigned to the subsets of a split, or to folds.
enum class SplitKind {
  random,      ///< Uniformly at random.
  stratified,  ///< At random, with each class divided in the same proportions. Without labels, as `random`.
  time_order,  ///< In row order: training, then validation, then test. Folds are contiguous.
};

/// The options of `split_rows`. Each fraction and their sum must be in [0, 1).
struct SplitOptions {
  double validation_fraction = 0;          ///< The fraction of the rows in the validation set.
  double test_fraction = 0.25;             ///< The fraction of the rows in the test set.
  SplitKind kind = SplitKind::stratified;  ///< How rows are assigned.
  std::uint64_t seed = 0;                  ///< The seed of the shuffle.
};

/// The options of `cross_validate`.
struct FoldOptions {
  int folds = 5;  ///< The number of folds; at least 2.
  /// How rows are assigned. With `time_order`, each fold is predicted from the rows that precede it.
  SplitKind kind = SplitKind::stratified;
  std::uint64_t seed = 0;  ///< The seed of the shuffle.
};

/// Disjoint sets of ascending row indices, each of which can be passed to `Dataset::subset`.
struct Split {
  std::vector<Index> training;    ///< The rows of the training set.
  std::vector<Index> validation;  ///< The rows of the validation set; may be empty.
  std::vector<Index> test;        ///< The rows of the test set; may be empty.

  /// Replaces each index i with `row_indices[i]`, which maps a split of a subset to the rows of the whole data set.
  void remap_indices(std::span<const Index> row_indices) {
    for (std::vector<Index>* indices : {&training, &validation, &test}) {
      for (Index& index : *indices) index = row_indices[index];
    }
  }
};

}  // namespace neurite::inline NEURITE_ABI
