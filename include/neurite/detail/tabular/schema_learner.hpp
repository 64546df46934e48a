// Learns a table's encoding from a set of training rows, and encodes those rows.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <ranges>
#include <span>
#include <vector>

#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/tabular/column_profile.hpp"
#include "neurite/detail/tabular/input_learning.hpp"
#include "neurite/detail/tabular/table_columns.hpp"
#include "neurite/detail/tabular/target_encoding.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table_options.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// It refers to all the arguments of its constructor.
class SchemaLearner {
 public:
  /// `rows` is a subset of `columns.rows`. `group_keys` has a key for every row of the table.
  SchemaLearner(const TableColumns& columns, const TableOptions& options, const std::vector<Index>& group_keys,
                std::span<const Index> rows)
      : columns_(columns), options_(options), group_keys_(group_keys), rows_(rows) {}

  /// Returns the schema. If `out_of_fold_encodings` is not null, it receives the training rows' features for each
  /// target-encoded input.
  Schema learn_schema(Scaling scaling, std::vector<Matrix<double>>* out_of_fold_encodings) const {
    Schema schema = columns_.partial_schema;
    for (const PlannedColumn& column : columns_.columns) {
      if (column.is_input()) schema.inputs.push_back(learn_input(column, rows_, options_.keep_case, scaling));
    }
    Vector<double> weights =
        columns_.weights.empty() ? Vector<double>::Ones(std::ssize(rows_)) : get_weights<double>();
    weights /= weights.mean();
    learn_baseline(schema, weights);
    for (InputColumn& input : schema.inputs) {
      if (input.categories.size() <= InputColumn::max_categories) continue;
      const TargetEncoder encoder(
          gather_values(input.categories.codes(columns_.get_column(input.name).get_parsed()), rows_),
          input.categories.size(), get_standardized_targets(schema), get_covariates(schema), weights);
      const Matrix<double> effects = encoder.fit();
      input.target_encodings.assign(effects.data(), effects.data() + effects.size());
      select_indicator_categories(input);
      if (out_of_fold_encodings == nullptr) continue;
      const RowGroups groups(gather_values(group_keys_, rows_));
      out_of_fold_encodings->push_back(encoder.encode_out_of_fold(groups, options_.seed));
    }
    return schema;
  }

  /// Returns the training rows' features, with the out-of-fold encodings in place of the schema's target encodings.
  template <Real T>
  Matrix<T> encode_rows(const Table& table, const Schema& schema,
                        std::span<const Matrix<double>> out_of_fold_encodings) const {
    constexpr Index cost_per_feature = 50;  // an estimate in multiply-adds, for the choice of the thread count
    const std::vector<InputReader> readers = schema.make_readers(table);
    Matrix<T> features(rows_.size(), schema.feature_count());
    for_each_block(
        features.rows(), schema.get_block_row_count(), cost_per_feature * features.cols(), [] { return 0; },
        [&](Index first_row, Index row_count, int /*workspace*/) {
          const Matrix<double> raw_values = Schema::read_raw_values(readers, rows_.subspan(first_row, row_count));
          schema.encode(make_view(raw_values), make_view(features).middle_rows(first_row, row_count));
        });
    Index feature_offset = 0;
    for (const InputColumn& input : schema.inputs) {
      if (input.count_encodings() > 0) {
        features.middleCols(feature_offset, input.count_encodings()) =
            out_of_fold_encodings.front().template cast<T>();
        out_of_fold_encodings = out_of_fold_encodings.subspan(1);
      }
      feature_offset += input.feature_count();
    }
    return features;
  }

  /// Returns the training rows' weights, scaled to a maximum of 1; empty if there is no weight column.
  template <Real T>
  Vector<T> get_weights() const {
    if (columns_.weights.empty()) return {};
    Vector<double> weights =
        Vector<double>::NullaryExpr(std::ssize(rows_), [&](Index i) { return columns_.weights[rows_[i]]; });
    weights /= weights.maxCoeff();  // in double, so that the unit of the weights cannot make T underflow
    return weights.template cast<T>().cwiseMax(std::numeric_limits<T>::min());
  }

  /// Returns a column for each standardized regression target, or an indicator for each of the most frequent
  /// classes, which are those that get a target encoding.
  Matrix<double> get_standardized_targets(const Schema& schema) const {
    constexpr Index max_encoded_class_count = 16;
    const bool is_classification = schema.task() == TableTask::classify;
    std::vector<Index> output_indices = make_index_range(schema.output_count());
    if (is_classification) {
      std::ranges::stable_sort(output_indices, std::greater(), [&](Index k) { return schema.baseline[k]; });
      output_indices.resize(schema.output_count() == 2 ? 1
                                                       : std::min(schema.output_count(), max_encoded_class_count));
    }
    Matrix<double> targets(rows_.size(), output_indices.size());
    for (const auto [j, k] : std::views::enumerate(output_indices)) {
      const std::vector<double>& values = columns_.get_target_values(is_classification ? 0 : k);
      for (const auto [i, row] : std::views::enumerate(rows_)) {
        targets(i, j) = is_classification ? static_cast<double>(values[row] == static_cast<double>(k))
                                          : (values[row] - schema.baseline[k]) / schema.target_spreads[k];
      }
    }
    return targets;
  }

 private:
  /// Sets the schema's baseline and target spreads. `weights` has mean 1.
  void learn_baseline(Schema& schema, const Vector<double>& weights) const {
    schema.baseline.resize(schema.output_count());
    const auto row_count = static_cast<double>(rows_.size());
    if (schema.task() == TableTask::classify) {
      for (const auto [i, row] : std::views::enumerate(rows_))
        schema.baseline[columns_.class_indices[row]] += weights[i] / row_count;
      return;
    }
    for (Index k = 0; k < schema.output_count(); ++k) {
      const std::vector<double> gathered = gather_values(columns_.get_target_values(k), rows_);
      const Eigen::Map<const Vector<double>> values(gathered.data(), std::ssize(gathered));
      schema.target_spreads.push_back(1 / Scaler<double>::fit(values).factor()[0]);
      schema.baseline[k] = values[0] + (values.array() - values[0]).matrix().dot(weights) / row_count;
    }
  }

  /// Returns the scaled values of the first numeric inputs, whose linear effect a target encoding excludes.
  Matrix<double> get_covariates(const Schema& schema) const {
    constexpr Index max_covariate_count = 32;
    const auto is_numeric = [](const InputColumn& input) {
      return !input.is_categorical() && input.format.type != ValueType::date;
    };
    Matrix<double> covariates(rows_.size(),
                              std::min(std::ranges::count_if(schema.inputs, is_numeric), max_covariate_count));
    std::array<double, 2> features{};  // the magnitude, and the missing-value flag
    for (const auto& [j, input] : schema.inputs | std::views::filter(is_numeric) |
                                      std::views::take(covariates.cols()) | std::views::enumerate) {
      const std::vector<double>& values = columns_.get_column(input.name).get_parsed().values;
      for (const auto [i, row] : std::views::enumerate(rows_)) {
        input.encode(values[row], features.data());
        covariates(i, j) = features[0];
      }
    }
    return covariates;
  }

  const TableColumns& columns_;
  const TableOptions& options_;
  const std::vector<Index>& group_keys_;
  std::span<const Index> rows_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
