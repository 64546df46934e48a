// Definitions for tabular/table_model.hpp.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "neurite/core/matrix_ref.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/tabular/input_reader.hpp"
#include "neurite/tabular/table_model.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
TableModel<T>::TableModel(Schema schema, Inner inner) : state_(State{std::move(schema), std::move(inner)}) {
  const Schema& stored_schema = state_->schema;
  stored_schema.validate();
  const Index inner_input_count = std::visit([](const auto& model) { return model.input_count(); }, state_->inner);
  detail::check_column_count("the inner model's input", 1, inner_input_count, stored_schema.feature_count());
  if (const auto* classifier = std::get_if<AverageClassifierModel<T>>(&state_->inner)) {
    const int min_label = classifier->classes().minCoeff();
    const int max_label = classifier->classes().maxCoeff();
    if (min_label < 0 || max_label >= stored_schema.classes.size()) {
      detail::throw_detailed_error({.parameter = "inner"},
                                   "inner has labels from {} to {}; expected class indices in [0, {})", min_label,
                                   max_label, stored_schema.classes.size());
    }
  } else {
    detail::check_column_count("the inner model's output", 1,
                               std::get<AverageRegressorModel<T>>(state_->inner).output_count(),
                               std::ssize(stored_schema.target_spreads));
  }
}

template <Real T>
Matrix<T> TableModel<T>::predict_proba(const Table& table, InputCounts* counts) const {
  if (task() != TableTask::classify) detail::throw_error("this model predicts values, not classes; call predict");
  return predict_outputs(table, counts).template cast<T>();
}

template <Real T>
Eigen::RowVectorX<T> TableModel<T>::predict_proba(const Record& record, InputCounts* counts) const {
  return predict_proba(record.table(), counts);
}

template <Real T>
std::vector<std::string> TableModel<T>::predict_labels(const Table& table, InputCounts* counts) const {
  std::vector<std::string> labels;
  labels.reserve(table.rows());
  for (const int class_index : schema().select_min_cost_classes(predict_proba(table, counts)))
    labels.push_back(classes()[class_index]);
  return labels;
}

template <Real T>
std::string TableModel<T>::predict_label(const Record& record, InputCounts* counts) const {
  return predict_labels(record.table(), counts)[0];
}

template <Real T>
Matrix<double> TableModel<T>::predict(const Table& table, InputCounts* counts) const {
  if (task() != TableTask::regress)
    detail::throw_error("this model predicts classes; call predict_label, predict_labels or predict_proba");
  return predict_outputs(table, counts);
}

template <Real T>
Eigen::RowVectorXd TableModel<T>::predict(const Record& record, InputCounts* counts) const {
  return predict(record.table(), counts);
}

template <Real T>
Matrix<double> TableModel<T>::predict_outputs(const Table& table, InputCounts* counts) const {
  return predict_outputs(table, detail::make_index_range(table.rows()), counts);
}

template <Real T>
Matrix<double> TableModel<T>::predict_outputs(const Table& table, std::span<const Index> rows,
                                              InputCounts* counts) const {
  const Schema& stored_schema = state_->schema;
  const std::vector<detail::InputReader> readers = stored_schema.make_readers(table);
  for (const Index row : rows) {
    if (row >= 0 && row < table.rows()) continue;
    detail::throw_detailed_error({.parameter = "rows", .value = std::to_string(row)},
                                 "rows contains {}; expected indices below the table's {} rows", row, table.rows());
  }
  const Index block_row_count = stored_schema.get_block_row_count();
  Matrix<double> predictions(rows.size(), stored_schema.output_count());
  for (Index first_row = 0; first_row < predictions.rows(); first_row += block_row_count) {
    const Index row_count = std::min(block_row_count, predictions.rows() - first_row);
    const Matrix<double> raw_values = Schema::read_raw_values(readers, rows.subspan(first_row, row_count));
    if (counts != nullptr) stored_schema.update_counts(raw_values, *counts);
    predictions.middleRows(first_row, row_count) = predict_from_raw_values(raw_values);
  }
  return predictions;
}

template <Real T>
Matrix<double> TableModel<T>::predict_from_raw_values(const Matrix<double>& raw_values) const {
  const Schema& stored_schema = state_->schema;
  detail::check_column_count("raw_values", raw_values.rows(), raw_values.cols(), std::ssize(stored_schema.inputs));
  Matrix<T> features(raw_values.rows(), stored_schema.feature_count());
  stored_schema.encode(detail::make_view(raw_values), detail::make_view(features));

  const MatrixRef<T> feature_rows(features);
  const auto* classifier = std::get_if<AverageClassifierModel<T>>(&state_->inner);
  const Matrix<T> inner_outputs = classifier != nullptr
                                      ? classifier->predict_proba(feature_rows)
                                      : std::get<AverageRegressorModel<T>>(state_->inner).predict(feature_rows);
  // A class that no training row had keeps a probability of 0.
  Matrix<double> predictions = Matrix<double>::Zero(raw_values.rows(), stored_schema.output_count());
  for (Index i = 0; i < predictions.rows(); ++i) {
    for (Index k = 0; k < inner_outputs.cols(); ++k) {
      const auto output = static_cast<double>(inner_outputs(i, k));
      if (classifier != nullptr) {
        predictions(i, classifier->classes()[k]) = output;
      } else {
        predictions(i, k) = stored_schema.baseline[k] + stored_schema.target_spreads[k] * output;
      }
    }
  }
  return predictions;
}

#ifdef NEURITE_COMPILED
template class TableModel<float>;
template class TableModel<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI
