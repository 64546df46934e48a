/// @file
/// Evaluation of a TableModel on a table with targets: its scores, and the importance of its inputs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/evaluation/cross_validation.hpp"
#include "neurite/evaluation/importance.hpp"
#include "neurite/evaluation/roc.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table.hpp"
#include "neurite/tabular/table_model.hpp"

namespace neurite::inline NEURITE_ABI {

/// The value of one metric for one target.
struct TableScore {
  std::string name;    ///< accuracy, log_loss, auc, precision, recall or cost; for regression rmse, mae or r2.
  std::string target;  ///< The name of the target column.
  double value;        ///< The metric of the model's predictions.
  double baseline;     ///< The metric of the constant prediction `Schema::baseline`.
};

/// A model's predictions and the true targets, as `evaluate` returns them.
struct EvaluationResult {
  std::vector<Index> rows = {};     ///< The indices of the evaluated table rows.
  Matrix<double> predictions = {};  ///< Probabilities or values, row_count x output_count.
  Matrix<double> targets = {};  ///< The target values, row_count x target_count, or one column of class indices.
  Vector<double> weights = {};  ///< The weight of each evaluated row; empty if the rows are unweighted.
  InputCounts counts = {};      ///< The missing, unseen and out-of-range cells in the evaluated rows.

  /// Returns the true class index of each row, for a classifier.
  Eigen::VectorXi labels() const { return targets.col(0).cast<int>(); }

  /// Returns a classifier's ROC curve of the positive class against all the others, with the odds of that class as
  /// the score. Returns nullopt unless both sides have a positive total weight. `schema` must be the model's.
  NEURITE_API std::optional<RocCurve> compute_roc_curve(const Schema& schema) const;

  /// Returns rmse, mae and r2 for each regression target. For a classifier, returns accuracy and log_loss; then,
  /// with two classes, auc (if `compute_roc_curve` gives a curve), precision and recall; then, with
  /// `Schema::costs`, the mean cost. `schema` must be the model's.
  NEURITE_API std::vector<TableScore> scores(const Schema& schema) const;
};

/// Predicts rows of a table and pairs the predictions with their targets.
/// @param model  The model to evaluate.
/// @param table  It has the model's input and target columns. If it has the weight column too, rows are weighted.
/// @param rows   Row indices of `table`. Those with a missing target or a weight of 0 are skipped.
/// @throws Error if a column is absent, a cell cannot be parsed, a row index is out of range, a class is unknown to
///   the model, or no row remains.
template <Real T>
EvaluationResult evaluate(const TableModel<T>& model, const Table& table, std::vector<Index> rows);

/// Evaluates `model` on all the rows of `table`.
template <Real T>
EvaluationResult evaluate(const TableModel<T>& model, const Table& table);

/// Returns the permutation importance of each of `Schema::inputs`: the increase in log loss, or the decrease in
/// R^2, when its column is shuffled, with one value for each repeat. It uses at most 2,000 of `rows`. The time is
/// quadratic in the number of inputs; for a wide table use `find_important_inputs`.
/// @throws Error as `evaluate` does, or if `options.repeat_count` is below 1.
template <Real T>
std::vector<Scores> input_importance(const TableModel<T>& model, const Table& table, const std::vector<Index>& rows,
                                     const ImportanceOptions& options = {});

/// The permutation importance of one input.
struct InputImportance {
  Index input_index;  ///< An index into `Schema::inputs`.
  Scores drops;       ///< The decrease in score in each repeat, as `input_importance` defines it.
};

/// Returns the `count` most important inputs, or all if there are fewer, in descending order of importance. It
/// shuffles blocks of inputs and subdivides the most important blocks, so the number of predictions grows only with
/// the logarithm of the number of inputs.
/// @throws Error as `input_importance` does, or if `count` is below 1.
template <Real T>
std::vector<InputImportance> find_important_inputs(const TableModel<T>& model, const Table& table,
                                                   const std::vector<Index>& rows, Index count,
                                                   const ImportanceOptions& options = {});

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/table_scores_impl.hpp"
#endif
