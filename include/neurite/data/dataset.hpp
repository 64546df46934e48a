/// @file
/// Features, targets and optional sample weights in one object.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI {

/// The target type of a Dataset: `Eigen::VectorXi` for class labels, or `Matrix<T>` for regression targets.
template <class Targets, class T>
concept DatasetTargets = std::same_as<Targets, Eigen::VectorXi> || std::same_as<Targets, Matrix<T>>;

/// A supervised data set with one sample per row. Use it through the aliases LabeledData and RegressionData.
template <Real T, DatasetTargets<T> Targets>
struct Dataset {
  Matrix<T> x = {};        ///< Features, row_count x feature_count.
  Targets y = {};          ///< One class label, or one row of regression targets, per row of `x`.
  Vector<T> weights = {};  ///< One sample weight per row; empty if every row has weight 1.

  /// Whether the rows are in chronological order. If so, every split, validation included, preserves that order.
  bool time_ordered = false;
  /// One group key per row. Rows with equal keys are assigned to the same side of every split, validation included.
  /// If it is empty and the rows are not time-ordered, rows with identical features form the groups, unless the
  /// duplicates appear to be independent observations.
  std::vector<Index> groups = {};

  /// Returns the number of rows of `x`.
  Index rows() const { return x.rows(); }

  /// Returns a copy of the rows at `row_indices`, in that order, with their weights and group keys.
  /// @throws Error if an index is out of range, or the members have different row counts.
  Dataset subset(std::span<const Index> row_indices) const;
};

/// A classification data set, with one integer label per row.
template <Real T>
using LabeledData = Dataset<T, Eigen::VectorXi>;

/// A regression data set, whose targets are row_count x target_count.
template <Real T>
using RegressionData = Dataset<T, Matrix<T>>;

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/dataset_impl.hpp"
#endif
