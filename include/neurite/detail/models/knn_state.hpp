// What a k-NN model stores: the indexed rows, and their labels or targets.
//
// Both target types have get_row_count(), get_column_count(), get_first_target(row), and
// accumulate(row, weight, totals), which adds the row's one-hot label or its targets, times `weight`, to `totals`.
#pragma once

#include <utility>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/matrix_checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/models/neighbor_weights.hpp"
#include "neurite/search/neighbor_index.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The class of each stored row.
struct StoredLabels {
  Classes classes;
  std::vector<int> row_classes;  // indices into `classes`

  explicit StoredLabels(const Labels& labels)
      : classes(Classes::from_labels(labels)), row_classes(classes.get_class_indices(labels)) {}
  StoredLabels(Classes all_classes, std::vector<int> class_of_each_row)
      : classes(std::move(all_classes)), row_classes(std::move(class_of_each_row)) {}

  Index get_row_count() const { return std::ssize(row_classes); }
  Index get_column_count() const { return classes.size(); }
  double get_first_target(Index row) const { return row_classes[row]; }
  void accumulate(Index row, double weight, double* totals) const { totals[row_classes[row]] += weight; }
};

/// The regression targets of each stored row.
template <Real T>
struct StoredTargets {
  std::vector<T> values;  // row-major
  Index column_count = 0;

  /// @throws Error if `y` is empty or not finite, or its column count differs from that of the stored rows.
  void append_rows(const MatrixRef<T>& y) {
    if (column_count > 0) check_column_count("y", y.rows(), y.cols(), column_count);
    column_count = y.cols();
    AlignedVector<T> y_copy;
    const MatrixView<const T> targets = read_finite_matrix("y", y, y_copy);
    for (Index row = 0; row < targets.rows; ++row)
      values.insert(values.end(), targets.row(row), targets.row(row) + column_count);
  }

  Index get_row_count() const { return std::ssize(values) / column_count; }
  Index get_column_count() const { return column_count; }
  double get_target(Index row, Index j) const { return static_cast<double>(values[row * column_count + j]); }
  double get_first_target(Index row) const { return get_target(row, 0); }

  void accumulate(Index row, double weight, double* totals) const {
    for (Index j = 0; j < column_count; ++j) totals[j] += weight * get_target(row, j);
  }
};

/// The immutable state that the copies and the predictors of a model share.
template <Real T, class Targets>
struct KnnState {
  Scaler<T> scaler;
  NeighborIndex<T> index;  // of scaled rows
  Targets targets;
  Weights row_weights;
  NeighborWeights weighting;
};

template <Real T, class Targets>
struct KnnPredictorWorkspace;

}  // namespace neurite::inline NEURITE_ABI::detail
