// The mapping between class labels and class indices, and the argument checks of supervised training.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The distinct labels of a classifier in ascending order. A class index is a position in that order.
class Classes {
 public:
  /// Returns the distinct values of `labels`.
  NEURITE_API static Classes from_labels(const Labels& labels);

  /// @throws Error if `labels` is not strictly ascending.
  NEURITE_API explicit Classes(const Labels& labels);

  Index size() const { return std::ssize(labels_); }
  int operator[](Index class_index) const { return labels_[class_index]; }
  Eigen::Map<const Eigen::VectorXi> get_labels() const { return {labels_.data(), size()}; }

  /// Returns the class index of `label`.
  /// @throws Error, which names `row`, if `label` is not a class.
  int get_class_index(int label, Index row) const {
    const int class_index = find_index(label);
    if (class_index < 0) throw_unknown_label(label, row);
    return class_index;
  }

  /// Returns the class index of each label.
  NEURITE_API std::vector<int> get_class_indices(const Labels& labels) const;

  /// Returns, for each row of `scores`, the label of the first class with the maximum score.
  template <Real T>
  Eigen::VectorXi get_argmax_labels(const Matrix<T>& scores) const {
    Eigen::VectorXi result(scores.rows());
    for (Index i = 0; i < scores.rows(); ++i) {
      const T* row = &scores(i, 0);
      result[i] = labels_[std::max_element(row, row + size()) - row];
    }
    return result;
  }

  NEURITE_API void check_at_least_two_classes() const;

  /// Returns the weight of each class, which is 1 if its label is absent from `weight_by_label`.
  /// @throws Error, which names `option`, if a key is not a class or a weight is not finite and positive.
  NEURITE_API std::vector<double> get_class_weights(const char* option,
                                                    const std::map<int, double>& weight_by_label) const;

 private:
  /// Returns the class index of `label`, or -1. The binary search is branchless, to avoid mispredictions.
  int find_index(int label) const {
    const int* first = labels_.data();
    for (Index count = size(); count > 1; count -= count / 2) {
      first += (count / 2) * static_cast<Index>(first[count / 2] <= label);
    }
    return size() > 0 && *first == label ? static_cast<int>(first - labels_.data()) : -1;
  }

  NEURITE_API void insert_labels(const std::vector<int>& labels);
  [[noreturn, gnu::cold]] NEURITE_API void throw_unknown_label(int label, Index row) const;

  std::vector<int> labels_;
};

/// Converts per-class scores to the result of `decision_function`: for two classes, the one column of the second
/// score minus the first.
template <Real T>
Matrix<T> to_decision_scores(Matrix<T> scores) {
  if (scores.cols() == 2) return scores.col(1) - scores.col(0);
  return scores;
}

/// Requires that `x` is not empty, that the targets have as many rows, and that `weights` is valid for training.
template <Real T>
void check_training_shapes(const MatrixRef<T>& x, Index target_row_count, const Weights& weights) {
  check_not_empty("x", x.rows(), x.cols());
  check_row_count("y", target_row_count, "x", x.rows());
  weights.validate(x.rows());
}

/// Returns the ascending indices of the rows whose weight is not 0. Training treats the others as absent.
NEURITE_API std::vector<Index> find_nonzero_weight_rows(Index row_count, const Weights& weights);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/classes_impl.hpp"
#endif
