/// @file
/// The inputs and targets of a model over named columns, and their encoding as numbers.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/tabular/input_reader.hpp"
#include "neurite/tabular/categories.hpp"
#include "neurite/tabular/column.hpp"
#include "neurite/tabular/input_column.hpp"
#include "neurite/tabular/table.hpp"

namespace neurite::inline NEURITE_ABI {

/// The kind of prediction that a model over named columns makes.
enum class TableTask {
  classify,  ///< Predicts the class in one target column.
  regress,   ///< Predicts the values of one or more target columns.
};

/// Counts of the cells that were imputed or extrapolated in prediction. Each vector has one entry for each of
/// `Schema::inputs`, and accumulates over calls.
struct InputCounts {
  std::vector<Index> missing = {};       ///< Missing values.
  std::vector<Index> unseen = {};        ///< Categories that did not occur in training.
  std::vector<Index> out_of_range = {};  ///< Quantities outside the training range by over half of that range.
};

/// Describes the training table of a TableModel: its inputs, its targets and their encoding. TablePlan learns it.
struct Schema {
  /// The maximum number of classes.
  static constexpr Index max_classes = 1000;

  std::vector<std::string> columns = {};        ///< The names of all the training table's columns, in order.
  bool has_header = true;                       ///< Whether the training table had a header.
  std::vector<std::string> missing_cells = {};  ///< A copy of `TableOptions::missing_cells`.
  std::vector<InputColumn> inputs = {};         ///< The encoding of each input column, in feature order.
  std::vector<std::string> targets = {};        ///< The names of the target columns.
  std::string weight = {};                      ///< The name of the row weight column; empty if there was none.
  Categories classes = {};                      ///< The classes of the target; empty for regression.
  Index positive = 0;              ///< The index of the positive class for precision, recall and ROC curves.
  std::vector<double> costs = {};  ///< The cost of misclassifying a row of each class; empty if all are equal.
  /// The constant baseline prediction: the class priors, or each target's mean, over the training rows.
  std::vector<double> baseline = {};
  /// The scale of each regression target: the inner model predicts (target - baseline) / spread.
  std::vector<double> target_spreads = {};
  /// The cell format and missing-value codes of each target; empty if they are unknown.
  std::vector<InputColumn> target_columns = {};

  /// Returns `classify` if there are classes, and `regress` otherwise.
  TableTask task() const { return classes.size() > 0 ? TableTask::classify : TableTask::regress; }

  /// Returns the number of classes, or of regression targets.
  Index output_count() const { return task() == TableTask::classify ? classes.size() : std::ssize(targets); }

  /// Returns the total number of features of all the inputs.
  NEURITE_API Index feature_count() const;

  /// Returns the name of each input column.
  NEURITE_API std::vector<std::string> get_input_names() const;

  /// Validates the members, which a corrupt file can make inconsistent.
  /// @throws Error that names the invalid member.
  NEURITE_API void validate() const;

  /// Returns the names under which to look up the columns of a table whose own names are `table_names`. If that
  /// table or the training table has no header, columns are matched by position: the table must have all the
  /// training columns, all but the targets, or only the inputs.
  /// @throws Error if columns are matched by position and their number is none of these.
  NEURITE_API std::vector<std::string> resolve_column_names(const std::vector<std::string>& table_names,
                                                            bool table_has_header) const;

  /// Returns a pointer into `table` for each of `names`, matched as by `resolve_column_names`.
  /// @throws Error that lists all the absent columns.
  NEURITE_API std::vector<const Column*> find_columns(const Table& table,
                                                      const std::vector<std::string>& names) const;

  /// Deleted, because pointers into a temporary table would dangle.
  std::vector<const Column*> find_columns(const Table&& table,
                                          const std::vector<std::string>& names) const = delete;

  /// Returns the description with which to read a target column, as class indices or as quantities.
  NEURITE_API InputColumn get_target_column(Index target_index) const;

  /// Returns the index of the class with the minimum expected cost for each row of `probabilities`, which is
  /// row_count x class_count. That is the argmax over k of probabilities(i, k) * costs[k]; the first wins a tie.
  template <Dense Probabilities>
  Eigen::VectorXi select_min_cost_classes(const Probabilities& probabilities) const {
    Eigen::VectorXi decisions = Eigen::VectorXi::Zero(probabilities.rows());
    for (Index i = 0; i < probabilities.rows(); ++i) {
      const auto get_weighted_probability = [&](Index k) {
        return static_cast<double>(probabilities(i, k)) * (costs.empty() ? 1 : costs[k]);
      };
      for (int k = 1; k < probabilities.cols(); ++k) {
        if (get_weighted_probability(k) > get_weighted_probability(decisions[i])) decisions[i] = k;
      }
    }
    return decisions;
  }

  /// @cond INTERNAL
  /// Returns a reader for each input. The readers refer to this schema and to `table`.
  NEURITE_API std::vector<detail::InputReader> make_readers(const Table& table) const;

  /// Returns the raw values of `rows`, rows.size() x readers.size().
  NEURITE_API static Matrix<double> read_raw_values(const std::vector<detail::InputReader>& readers,
                                                    std::span<const Index> rows);

  /// Adds the missing, unseen and out-of-range values in `raw_values` to `counts`.
  NEURITE_API void update_counts(const Matrix<double>& raw_values, InputCounts& counts) const;

  /// Encodes `raw_values`, row_count x input_count, into `destination`, row_count x feature_count.
  template <Real T>
  void encode(detail::MatrixView<const double> raw_values, detail::MatrixView<T> destination) const {
    Index feature_offset = 0;
    for (Index j = 0; j < raw_values.cols; ++j) {
      for (Index i = 0; i < raw_values.rows; ++i)
        inputs[j].encode(raw_values(i, j), &destination(i, feature_offset));
      feature_offset += inputs[j].feature_count();
    }
  }

  /// Returns the number of rows to encode at a time, so that their features stay in the cache.
  Index get_block_row_count() const {
    constexpr Index block_element_count = Index{1} << 18U;
    constexpr Index min_row_count = 64;
    constexpr Index max_row_count = 8192;
    return std::clamp(block_element_count / feature_count(), min_row_count, max_row_count);
  }
  /// @endcond
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/schema_impl.hpp"
#endif
