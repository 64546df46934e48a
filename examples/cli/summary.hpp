// The results of train and evaluate, in three formats: text, JSON and an HTML page.
#pragma once

#include <neurite/evaluation/cross_validation.hpp>
#include <neurite/tabular/table_scores.hpp>

#include "cli/input.hpp"

namespace cli {

using Model = nr::TableModel<float>;

struct FoldScore {
  std::string name;
  std::string target;
  nr::Scores scores = {};
};

struct Summary {
  const Model& model;
  const nr::Table& table;
  std::string test_rows_description = {};  // such as "140 rows held out at random"
  std::optional<nr::EvaluationResult> outcomes = {};
  std::vector<std::string> notes = {};
  std::vector<std::string> warnings = {};
  // Only from train:
  std::vector<std::string> roles = {};
  std::string split = {};
  std::string split_reason = {};
  nr::Index training_rows = 0;  // of the scored model
  nr::Index saved_model_rows = 0;
  std::vector<FoldScore> folds = {};
  nr::Index fold_count = 0;  // those completed
};

/// Returns a description such as "MLP, 30-128-128-1, Relu".
std::string describe_model(const Model& model);
const char* get_task_name(const nr::Schema& schema);
const std::vector<nr::RankedLearner>& get_ranking(const Model& model);
/// Returns the report of the first member that has a learning curve, or null.
const nr::TrainingReport* find_training_report(const Model& model);

/// Cells, with the headings in the first row.
using TextTable = std::vector<std::vector<std::string>>;
TextTable make_score_table(const Summary& summary);
TextTable make_fold_table(const Summary& summary);
TextTable make_ranking_table(const Model& model);
void print_table(std::FILE* stream, const TextTable& table);

std::string make_html_report(const Summary& summary);

/// Prints the results as the settings ask, and writes the report.
void print_summary(const Summary& summary, const Settings& settings);

}  // namespace cli
