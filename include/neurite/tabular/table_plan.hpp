/// @file
/// Learning from a table: the role of each column, the held-out rows, and fitting a TableModel.
#pragma once

#include <concepts>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/data/split.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/tabular/learner_traits.hpp"
#include "neurite/models/average.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table.hpp"
#include "neurite/tabular/table_model.hpp"
#include "neurite/tabular/table_options.hpp"

namespace neurite::inline NEURITE_ABI {

/// A learner that TablePlan can fit, such as MlpClassifier or AutoRegressor. It has a `scaling` option, and
/// `fit(data, arguments...)` takes a `LabeledData<T>` or a `RegressionData<T>`.
template <class Learner, class T, class... Arguments>
concept TableLearner = requires(Learner learner) {
  learner.scaling = Scaling::none;
} && (detail::ClassifierLearner<Learner, T, Arguments...> || detail::RegressorLearner<Learner, T, Arguments...>);

/// The task, the role of each column and the way to hold out rows, inferred from a table and TableOptions. It is
/// immutable, and refers to the table, which must outlive it. Row indices are those of the table.
class TablePlan {
 public:
  /// Parses the columns of `table` and infers the plan.
  /// @throws Error for an unknown column, an ambiguous cell, a row of totals, options that do not fit the target,
  ///   or a table with no usable input.
  NEURITE_API TablePlan(const Table& table, TableOptions options);

  /// Deleted, because a reference to a temporary table would dangle.
  TablePlan(const Table&& table, TableOptions options) = delete;

  /// Returns `TableOptions::task`, or the inferred task if that is unset.
  NEURITE_API TableTask task() const;

  /// Returns the class names as they are written in the table; empty for regression.
  auto classes(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.get_stored_classes();
  }

  /// Returns the kind of split that `split` and `folds` make, which is never `TableSplit::automatic`.
  NEURITE_API TableSplit get_split_kind() const;

  /// Returns a description of the evidence for the split's row order and groups.
  NEURITE_API std::string get_split_reason() const;

  /// Returns the indices of the rows that have a target and a nonzero weight, in time order if they have one.
  auto rows(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<Index>&> {
    return self.get_stored_rows();
  }

  /// Returns a description of each column's role, such as "target", "number" or "left out: row numbers".
  auto roles(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.get_stored_roles();
  }

  /// Returns messages about other decisions, such as excluded rows and categories merged across letter case.
  auto notes(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.get_stored_notes();
  }

  /// Splits `rows()` into training and test rows, and keeps each group on one side. `Split::validation` is empty.
  /// @throws Error if `test_fraction` is not in [0, 1).
  NEURITE_API Split split(double test_fraction) const;

  /// Returns `fold_count` cross-validation folds of `rows`, such as `split(0.2).training`.
  /// @throws Error if `rows` is empty or not a subset of `rows()`, or cannot be divided into `fold_count` folds.
  NEURITE_API std::vector<Split> folds(const std::vector<Index>& rows, int fold_count) const;

  /// Returns the encoding learned from `rows` alone, with clipped scaling.
  /// @throws Error if `rows` is empty or not a subset of `rows()`.
  NEURITE_API Schema schema(std::span<const Index> rows) const;

  /// Returns a warning for each input that may leak the target in a random sample of at most 20,000 of `rows`.
  /// @throws Error if the sample is empty or not a subset of `rows()`.
  NEURITE_API std::vector<std::string> leaks(std::vector<Index> rows) const;

  /// Learns the encoding from the training rows, encodes them, and calls `learner.fit(data, arguments...)`.
  /// @tparam T          The scalar type of the features and of the model.
  /// @param rows       The training rows, a subset of `rows()`.
  /// @param learner    A classifier or regressor that matches `task()`. The encoding replaces its `scaling`.
  /// @param arguments  Further arguments of the learner's `fit`, such as an optimizer.
  /// @throws Error if the learner does not match the task, `rows` is empty or not a subset of `rows()`, or the
  ///   learner throws it.
  template <Real T = float, class Learner, class... Arguments>
    requires TableLearner<Learner, T, Arguments...>
  TableModel<T> fit(std::span<const Index> rows, Learner learner, const Arguments&... arguments) const {
    constexpr bool is_classifier = detail::ClassifierLearner<Learner, T, Arguments...>;
    using Targets = std::conditional_t<is_classifier, Eigen::VectorXi, Matrix<T>>;
    using Average = std::conditional_t<is_classifier, AverageClassifierModel<T>, AverageRegressorModel<T>>;

    const Scaling scaling = detail::is_linear_learner(learner) ? Scaling::standard : Scaling::clipped;
    TrainingSet<T, Targets> training_set = make_training_set<T, Targets>(rows, scaling);
    learner.scaling = Scaling::none;
    auto model = learner.fit(training_set.data, arguments...);
    if constexpr (std::derived_from<decltype(model), Average>) {
      return {std::move(training_set.schema), Average(model)};
    } else {
      return {std::move(training_set.schema), Average({model})};
    }
  }

 private:
  struct State;

  template <Real T, class Targets>
  struct TrainingSet {
    Schema schema;
    Dataset<T, Targets> data;  // encoded by `schema`
  };

  // Targets is Eigen::VectorXi for classification and Matrix<T> for regression.
  template <Real T, class Targets>
  TrainingSet<T, Targets> make_training_set(std::span<const Index> rows, Scaling scaling) const;

  NEURITE_API const std::vector<std::string>& get_stored_classes() const;
  NEURITE_API const std::vector<Index>& get_stored_rows() const;
  NEURITE_API const std::vector<std::string>& get_stored_roles() const;
  NEURITE_API const std::vector<std::string>& get_stored_notes() const;

  detail::SharedState<State> state_;
};

/// Fits a model to all the usable rows of a table, with none held out for testing.
/// @tparam T          The scalar type of the features and of the model.
/// @param table      The training table.
/// @param options    The targets and other options. If `task` is unset, the type of `learner` determines it.
/// @param learner    A classifier or regressor. The encoding replaces its `scaling`.
/// @param arguments  Further arguments of the learner's `fit`, such as an optimizer.
/// @throws Error as the constructor of TablePlan and `TablePlan::fit` do.
template <Real T = float, class Learner, class... Arguments>
  requires TableLearner<Learner, T, Arguments...>
TableModel<T> fit_table(const Table& table, TableOptions options, const Learner& learner,
                        const Arguments&... arguments) {
  if (!options.task)
    options.task = detail::ClassifierLearner<Learner, T, Arguments...> ? TableTask::classify : TableTask::regress;
  const TablePlan plan(table, std::move(options));
  return plan.fit<T>(plan.rows(), learner, arguments...);
}

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/table_plan_impl.hpp"
#endif
