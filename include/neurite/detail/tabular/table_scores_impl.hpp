// Definitions for tabular/table_scores.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/column_statistics.hpp"
#include "neurite/detail/evaluation/weighted_mean.hpp"
#include "neurite/detail/tabular/input_reader.hpp"
#include "neurite/detail/tabular/row_weights.hpp"
#include "neurite/evaluation/classification.hpp"
#include "neurite/evaluation/regression.hpp"
#include "neurite/tabular/name_index.hpp"
#include "neurite/tabular/table_scores.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API std::optional<RocCurve> EvaluationResult::compute_roc_curve(const Schema& schema) const {
  const auto positive_class = static_cast<int>(schema.positive);
  std::array<double, 2> total_weights{};  // of the negative rows, and of the positive rows
  for (Index i = 0; i < targets.rows(); ++i)
    total_weights[targets(i, 0) == positive_class ? 1 : 0] += weights.size() > 0 ? weights[i] : 1;
  if (total_weights[0] <= 0 || total_weights[1] <= 0) return std::nullopt;

  constexpr double min_probability = 1e-300;  // keeps the odds finite
  Vector<double> odds(predictions.rows());    // unlike probabilities, odds do not round to a tie near certainty
  for (Index i = 0; i < odds.size(); ++i) {
    const double negative_probability = predictions.row(i).head(positive_class).sum() +
                                        predictions.row(i).tail(predictions.cols() - positive_class - 1).sum();
    odds[i] = predictions(i, positive_class) / std::max(negative_probability, min_probability);
  }
  return roc_curve(labels(), odds, weights, positive_class);
}

NEURITE_API std::vector<TableScore> EvaluationResult::scores(const Schema& schema) const {
  const Matrix<double> baseline_predictions =
      Eigen::Map<const Eigen::RowVectorXd>(schema.baseline.data(), schema.output_count())
          .replicate(predictions.rows(), 1);
  std::vector<TableScore> result;
  const auto add_score = [&](const char* name, Index target_index, const auto& metric) {
    result.push_back({name, schema.targets[target_index], metric(predictions), metric(baseline_predictions)});
  };
  if (schema.task() == TableTask::regress) {
    for (Index k = 0; k < schema.output_count(); ++k) {
      add_score("rmse", k,
                [&](const Matrix<double>& values) { return rmse(targets.col(k), values.col(k), weights); });
      add_score("mae", k,
                [&](const Matrix<double>& values) { return mae(targets.col(k), values.col(k), weights); });
      add_score("r2", k,
                [&](const Matrix<double>& values) { return r_squared(targets.col(k), values.col(k), weights); });
    }
    return result;
  }

  const Eigen::VectorXi true_labels = labels();
  const auto positive_class = static_cast<int>(schema.positive);
  add_score("accuracy", 0, [&](const Matrix<double>& probabilities) {
    return accuracy(true_labels, schema.select_min_cost_classes(probabilities), weights);
  });
  add_score("log_loss", 0, [&](const Matrix<double>& probabilities) {
    return log_loss(true_labels, probabilities, detail::make_index_range(schema.output_count()), weights);
  });
  if (schema.output_count() == 2) {
    constexpr double chance_auc = 0.5;
    if (const std::optional<RocCurve> curve = compute_roc_curve(schema))
      result.push_back({"auc", schema.targets[0], curve->auc(), chance_auc});
    add_score("precision", 0, [&](const Matrix<double>& probabilities) {
      return precision(true_labels, schema.select_min_cost_classes(probabilities), positive_class, weights);
    });
    add_score("recall", 0, [&](const Matrix<double>& probabilities) {
      return recall(true_labels, schema.select_min_cost_classes(probabilities), positive_class, weights);
    });
  }
  if (schema.costs.empty()) return result;
  add_score("cost", 0, [&](const Matrix<double>& probabilities) {
    const Eigen::VectorXi decisions = schema.select_min_cost_classes(probabilities);
    return detail::compute_weighted_mean(true_labels.size(), weights, [&](Index i) {
      return decisions[i] == true_labels[i] ? 0 : schema.costs[true_labels[i]];
    });
  });
  return result;
}

template <Real T>
EvaluationResult evaluate(const TableModel<T>& model, const Table& table, std::vector<Index> rows) {
  const Schema& schema = model.schema();
  const std::vector<const Column*> target_columns = schema.find_columns(table, schema.targets);
  for (const Index row : rows) {
    if (row >= 0 && row < table.rows()) continue;
    detail::throw_detailed_error({.parameter = "rows", .value = std::to_string(row)},
                                 "rows contains {}; expected a row index in [0, {})", row, table.rows());
  }

  std::vector<InputColumn> target_formats;
  target_formats.reserve(target_columns.size());
  for (Index k = 0; k < std::ssize(target_columns); ++k) target_formats.push_back(schema.get_target_column(k));
  std::vector<detail::InputReader> target_readers;
  for (const auto& [format, column] : std::views::zip(target_formats, target_columns)) {
    const detail::InputReader& reader = target_readers.emplace_back(format, *column, table.get_origins());
    std::erase_if(rows, [&](Index row) { return !detail::is_finite(reader[row]); });
  }

  const Index weight_index =
      schema.weight.empty()
          ? -1
          : NameIndex(schema.resolve_column_names(table.names(), table.has_header())).find(schema.weight);
  std::vector<double> weights;
  if (weight_index >= 0) {
    weights = detail::read_row_weights(table, table.columns()[weight_index], rows, /*allow_negative=*/true);
    std::erase_if(rows, [&](Index row) { return weights[row] == 0; });
  }
  if (rows.empty()) {
    detail::throw_detailed_error({.column = schema.targets.front()}, "no row has a value for the target {}",
                                 format_list(schema.targets));
  }

  EvaluationResult result{std::move(rows)};
  result.predictions = model.predict_outputs(table, result.rows, &result.counts);
  result.targets = Schema::read_raw_values(target_readers, result.rows);
  if (Index position = 0; schema.task() == TableTask::classify && result.targets.col(0).minCoeff(&position) < 0) {
    const Index row = result.rows[position];
    const std::string class_name = target_columns[0]->text(row);
    detail::throw_detailed_error({.value = class_name, .row = row, .column = schema.targets[0]},
                                 "{} has the class {}; expected one of the model's classes {}",
                                 table.get_origins().format_location(row), quote(class_name),
                                 format_list(model.classes()));
  }
  if (!weights.empty()) {
    result.weights =
        Vector<double>::NullaryExpr(result.predictions.rows(), [&](Index i) { return weights[result.rows[i]]; });
  }
  return result;
}

template <Real T>
EvaluationResult evaluate(const TableModel<T>& model, const Table& table) {
  return evaluate(model, table, detail::make_index_range(table.rows()));
}

namespace detail {

/// Measures the decrease in score (negative log loss, or R^2) when a set of inputs is shuffled together.
template <Real T>
class InputShuffler {
 public:
  InputShuffler(const TableModel<T>& model, const Table& table, const std::vector<Index>& rows,
                const ImportanceOptions& options)
      : model_(model),
        evaluation_(evaluate(model, table, subsample_rows(rows, max_row_count))),
        raw_values_(Schema::read_raw_values(model.schema().make_readers(table), evaluation_.rows)),
        unshuffled_score_(compute_score()),
        random_(options.seed) {
    check_at_least("repeats", options.repeat_count, 1);
  }

  /// Returns the decrease for each of `repeat_count` permutations, and restores the columns.
  Scores measure_drop(std::span<const Index> input_indices, int repeat_count) {
    Matrix<double> original(raw_values_.rows(), input_indices.size());
    for (const auto [j, input] : std::views::enumerate(input_indices)) original.col(j) = raw_values_.col(input);
    std::vector<Index> permutation = make_index_range(raw_values_.rows());
    Scores drops;
    for (int repeat = 0; repeat < repeat_count; ++repeat) {
      random_.shuffle(permutation);
      for (const auto [j, input] : std::views::enumerate(input_indices))
        raw_values_.col(input) = original.col(j)(permutation);
      drops.values.push_back(unshuffled_score_ - compute_score());
    }
    for (const auto [j, input] : std::views::enumerate(input_indices)) raw_values_.col(input) = original.col(j);
    return drops;
  }

 private:
  static constexpr Index max_row_count = 2000;

  double compute_score() const {
    const Matrix<double> predictions = model_.predict_from_raw_values(raw_values_);
    if (model_.task() == TableTask::regress)
      return r_squared(evaluation_.targets, predictions, evaluation_.weights);
    return -log_loss(evaluation_.labels(), predictions, make_index_range(predictions.cols()), evaluation_.weights);
  }

  const TableModel<T>& model_;
  EvaluationResult evaluation_;
  Matrix<double> raw_values_;
  double unshuffled_score_;
  Random random_;
};

}  // namespace detail

template <Real T>
std::vector<Scores> input_importance(const TableModel<T>& model, const Table& table, const std::vector<Index>& rows,
                                     const ImportanceOptions& options) {
  detail::InputShuffler<T> shuffler(model, table, rows, options);
  std::vector<Scores> drops;
  drops.reserve(model.schema().inputs.size());
  for (Index input_index = 0; input_index < std::ssize(model.schema().inputs); ++input_index)
    drops.push_back(shuffler.measure_drop({&input_index, 1}, options.repeat_count));
  return drops;
}

template <Real T>
std::vector<InputImportance> find_important_inputs(const TableModel<T>& model, const Table& table,
                                                   const std::vector<Index>& rows, Index count,
                                                   const ImportanceOptions& options) {
  detail::check_at_least("count", count, 1);
  constexpr Index blocks_per_result = 8;
  detail::InputShuffler<T> shuffler(model, table, rows, options);
  std::vector<Index> candidates = detail::make_index_range(std::ssize(model.schema().inputs));
  while (true) {
    const Index block_size = detail::ceil_div(std::ssize(candidates), blocks_per_result * count);
    const int repeat_count = block_size == 1 ? options.repeat_count : 1;
    const auto get_block = [&](Index offset) {
      return std::span(candidates).subspan(offset, std::min(block_size, std::ssize(candidates) - offset));
    };
    std::vector<InputImportance> blocks;  // input_index holds the block's offset in `candidates`
    for (Index offset = 0; offset < std::ssize(candidates); offset += block_size)
      blocks.push_back({offset, shuffler.measure_drop(get_block(offset), repeat_count)});
    std::ranges::stable_sort(blocks, std::greater(),
                             [](const InputImportance& block) { return block.drops.mean(); });
    blocks.resize(std::min(std::ssize(blocks), count));
    if (block_size == 1) {
      for (InputImportance& block : blocks) block.input_index = candidates[block.input_index];
      return blocks;
    }
    std::vector<Index> next_candidates;
    for (const InputImportance& block : blocks) next_candidates.append_range(get_block(block.input_index));
    candidates = std::move(next_candidates);
  }
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                                 \
  template EvaluationResult evaluate(const TableModel<T>&, const Table&, std::vector<Index>);                  \
  template EvaluationResult evaluate(const TableModel<T>&, const Table&);                                      \
  template std::vector<Scores> input_importance(const TableModel<T>&, const Table&, const std::vector<Index>&, \
                                                const ImportanceOptions&);                                     \
  template std::vector<InputImportance> find_important_inputs(                                                 \
      const TableModel<T>&, const Table&, const std::vector<Index>&, Index, const ImportanceOptions&);
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
