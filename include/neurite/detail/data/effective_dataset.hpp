// How all learners interpret sample weights: a row of weight 0 is absent, and only the ratios of weights matter.
#pragma once

#include <optional>
#include <span>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/row_groups.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns a copy of the rows of `values` at `row_indices`.
/// @throws Error if one of them is not finite. The message has `name` and the row's index in `values`.
template <Real T>
Matrix<T> gather_finite_rows(const char* name, const MatrixRef<T>& values, std::span<const Index> row_indices);

/// A data set without its rows of weight 0. It refers to the original, and copies it only if there are such rows.
template <Real T, class Targets>
class EffectiveDataset {
 public:
  /// @throws Error if the shapes differ, a weight is negative or not finite, or all weights are 0.
  NEURITE_OUTLINE explicit EffectiveDataset(const Dataset<T, Targets>& data);

  const Dataset<T, Targets>& operator*() const { return subset_ ? *subset_ : *original_; }
  const Dataset<T, Targets>* operator->() const { return &**this; }

  /// Returns the weights of the remaining rows, normalized to a maximum of 1, or no weights if all are equal.
  Weights get_weights() const;

 private:
  const Dataset<T, Targets>* original_;
  std::optional<Dataset<T, Targets>> subset_;
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/effective_dataset_impl.hpp"
#endif
