/// @file
/// A model that predicts from named columns.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/models/average.hpp"
#include "neurite/tabular/record.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table.hpp"

namespace neurite::inline NEURITE_ABI {

/// An immutable model over named columns: a Schema that encodes them, and an inner model over the features. It
/// finds its inputs by name, in any order and letter case, and ignores other columns.
///
/// Every prediction function throws Error if an input column is absent, or if a cell cannot be parsed as the
/// training cells were. If its `counts` is not null, it adds the missing, unseen and out-of-range cells to it.
template <Real T>
class TableModel {
 public:
  /// The scalar type of the inner model.
  using Scalar = T;
  /// The model over the encoded features.
  using Inner = std::variant<AverageClassifierModel<T>, AverageRegressorModel<T>>;

  /// Constructs a model from its parts. `inner` takes the features of `schema`, and a classifier's labels are
  /// indices into `schema.classes`.
  /// @throws Error if `schema` is invalid or does not match `inner`.
  TableModel(Schema schema, Inner inner);

  /// Returns the inputs, the targets and their encoding.
  auto schema(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Schema&> { return self.state_->schema; }

  /// Returns the model over the encoded features.
  auto inner(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Inner&> { return self.state_->inner; }

  /// Returns whether the model classifies or regresses.
  TableTask task() const { return schema().task(); }

  /// Returns the class names as they were written in the training table; empty for regression.
  auto classes(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.schema().classes.names();
  }

  /// Returns the class probabilities, row_count x class_count, in the order of `classes()`.
  /// @throws Error if the task is regression.
  Matrix<T> predict_proba(const Table& table, InputCounts* counts = nullptr) const;

  /// Returns the class probabilities of one record.
  /// @throws Error if the task is regression.
  Eigen::RowVectorX<T> predict_proba(const Record& record, InputCounts* counts = nullptr) const;

  /// Returns, for each row, the name of the class with the minimum expected cost: without costs, the most probable.
  /// @throws Error if the task is regression.
  std::vector<std::string> predict_labels(const Table& table, InputCounts* counts = nullptr) const;

  /// Returns the class name of one record, as `predict_labels` does.
  /// @throws Error if the task is regression.
  std::string predict_label(const Record& record, InputCounts* counts = nullptr) const;

  /// Returns the predicted values, row_count x target_count, in the targets' units.
  /// @throws Error if the task is classification.
  Matrix<double> predict(const Table& table, InputCounts* counts = nullptr) const;

  /// Returns the predicted values of one record.
  /// @throws Error if the task is classification.
  Eigen::RowVectorXd predict(const Record& record, InputCounts* counts = nullptr) const;

  /// Returns a classifier's probabilities or a regressor's values, row_count x output_count.
  Matrix<double> predict_outputs(const Table& table, InputCounts* counts = nullptr) const;

  /// Returns the probabilities or values of `rows`, each of which must be a row index of `table`.
  Matrix<double> predict_outputs(const Table& table, std::span<const Index> rows,
                                 InputCounts* counts = nullptr) const;

  /// Returns the probabilities or values for `raw_values`, row_count x input_count. These are the inputs that an
  /// exported model takes; see InputColumn.
  /// @throws Error if `raw_values` does not have one column for each input.
  Matrix<double> predict_from_raw_values(const Matrix<double>& raw_values) const;

 private:
  struct State {
    Schema schema;
    Inner inner;
  };

  detail::SharedState<State> state_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/table_model_impl.hpp"
#endif
