#include <print>

#include "cli/summary.hpp"
#include "output_files.hpp"

#include <nlohmann/json.hpp>

#include "common/svg.hpp"

namespace cli {
namespace {

using example::format_number;
using nr::quote;

template <class Member>
std::string describe_member(const Member& model) {
  if constexpr (requires { model.k(); }) {
    return std::format("k-NN, k = {}, {} rows", model.k(), model.index().row_count());
  } else if constexpr (requires { model.width(); }) {
    return std::format(
        "{}, width {}, {} rows", requires { model.priors(); } ? "PNN" : "GRNN", format_number(model.width(), 3),
        model.row_weights().size());
  } else if constexpr (requires { model.front().widths(); }) {
    return std::format("RBF network, {} centers", model.front().center_count());
  } else {
    const nr::Network<float>& network = model.network();
    std::string text =
        std::format("{}{}", requires { model.bias(); } ? "perceptron, " : "MLP, ", network.input_count());
    for (nr::Index l = 0; l < network.depth(); ++l) text += std::format("-{}", network.bias(l).size());
    return network.depth() > 1
               ? std::format("{}, {}", text, nr::get_activation_name(network.activation(network.depth() - 2)))
               : text;
  }
}

std::string format_score_label(const nr::Schema& schema, const std::string& name, const std::string& target) {
  if (name == "precision" || name == "recall")
    return std::format("{} of {}", name, quote(schema.classes.names()[schema.positive]));
  const std::map<std::string, std::string> labels{{"log_loss", "log loss"}, {"auc", "AUC"}, {"cost", "mean cost"},
                                                  {"rmse", "RMSE"},         {"mae", "MAE"}, {"r2", "R^2"}};
  const std::string label = labels.contains(name) ? labels.at(name) : name;
  return schema.targets.size() > 1 ? std::format("{} of {}", label, quote(target)) : label;
}

nlohmann::ordered_json make_json(const Summary& summary) {
  using Json = nlohmann::ordered_json;
  const nr::Schema& schema = summary.model.schema();
  Json json{{"task", get_task_name(schema)}, {"targets", schema.targets}, {"model", describe_model(summary.model)}};
  if (schema.task() == nr::TableTask::classify)
    json.update({{"classes", schema.classes.names()}, {"positive", schema.classes.names()[schema.positive]}});
  if (summary.training_rows > 0)
    json.update({{"split", summary.split},
                 {"split_reason", summary.split_reason},
                 {"training_rows", summary.training_rows},
                 {"saved_model_rows", summary.saved_model_rows}});
  json["test_rows"] = summary.outcomes ? summary.outcomes->rows.size() : 0;
  const auto get_entry = [&](const char* group, const auto& score) -> Json& {
    return schema.targets.size() > 1 ? json[group][score.target][score.name] : json[group][score.name];
  };
  for (const nr::TableScore& score :
       summary.outcomes ? summary.outcomes->scores(schema) : std::vector<nr::TableScore>()) {
    get_entry("scores", score) = score.value;
    get_entry("baseline", score) = score.baseline;
  }
  for (const FoldScore& fold : summary.folds)
    get_entry("cross_validation", fold) = {
        {"mean", fold.scores.mean()}, {"deviation", fold.scores.deviation()}, {"folds", fold.scores.values}};
  for (const nr::RankedLearner& learner : get_ranking(summary.model))
    json["ranking"].push_back(
        {{"learner", learner.name}, {"loss", learner.loss}, {"error", learner.error}, {"weight", learner.weight}});
  for (std::size_t j = 0; j < summary.roles.size(); ++j)
    json["columns"].push_back({{"name", schema.columns[j]}, {"role", summary.roles[j]}});
  json.update({{"notes", summary.notes}, {"warnings", summary.warnings}});
  return json;
}

}  // namespace

std::string describe_model(const Model& model) {
  const auto describe_average = [](const auto& average) {
    if (average.members().size() > 1) return std::format("average of {} models", average.members().size());
    return std::visit([](const auto& member) { return describe_member(member); }, average.members()[0]);
  };
  return std::visit(describe_average, model.inner());
}

const char* get_task_name(const nr::Schema& schema) {
  return schema.task() == nr::TableTask::classify ? "classify" : "regress";
}

const std::vector<nr::RankedLearner>& get_ranking(const Model& model) {
  return *std::visit([](const auto& average) { return &average.ranking(); }, model.inner());
}

const nr::TrainingReport* find_training_report(const Model& model) {
  const nr::TrainingReport* first_report = nullptr;
  const auto inspect_member = [&](const auto& member) {
    if constexpr (requires { member.report(); }) {
      if (first_report == nullptr && member.report().epochs > 1) first_report = &member.report();
    }
  };
  std::visit(
      [&](const auto& average) {
        for (const auto& member : average.members()) std::visit(inspect_member, member);
      },
      model.inner());
  return first_report;
}

TextTable make_score_table(const Summary& summary) {
  const nr::Schema& schema = summary.model.schema();
  TextTable table{{"score", "model", "baseline"}};
  if (!summary.outcomes) return table;
  for (const nr::TableScore& score : summary.outcomes->scores(schema))
    table.push_back({format_score_label(schema, score.name, score.target), format_number(score.value),
                     format_number(score.baseline)});
  return table;
}

TextTable make_fold_table(const Summary& summary) {
  TextTable table{{"score", "mean", "deviation"}};
  for (const FoldScore& fold : summary.folds)
    table.push_back({format_score_label(summary.model.schema(), fold.name, fold.target),
                     format_number(fold.scores.mean()), format_number(fold.scores.deviation(), 2)});
  return table;
}

TextTable make_ranking_table(const Model& model) {
  const bool is_classification = model.task() == nr::TableTask::classify;
  TextTable table{{"learner", is_classification ? "Brier score" : "1 - R^2",
                   is_classification ? "error rate" : "RMSE / spread", "weight"}};
  for (const nr::RankedLearner& learner : get_ranking(model))
    table.push_back({learner.name, format_number(learner.loss), format_number(learner.error),
                     format_number(learner.weight, 2)});
  return table;
}

void print_table(std::FILE* stream, const TextTable& table) {
  std::vector<int> widths(table[0].size());
  for (const auto& row : table) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], static_cast<int>(row[j].size()));
  }
  for (const auto& row : table) {
    for (std::size_t j = 0; j < row.size(); ++j)
      std::print(stream, "  {}",
                 j == 0 ? std::format("{:<{}}", row[j], widths[j]) : std::format("{:>{}}", row[j], widths[j]));
    std::println(stream, "");
  }
}

void print_summary(const Summary& summary, const Settings& settings) {
  std::FILE* const stream = writes_to_standard_output(settings) ? stderr : stdout;
  if (settings.json) {
    std::println(stream, "{}", make_json(summary).dump(2));
  } else {
    std::println(stream, "Model: {}", describe_model(summary.model));
    if (!get_ranking(summary.model).empty()) {
      std::println(stream, "Ranking, by cross-validation within the training rows:");
      print_table(stream, make_ranking_table(summary.model));
    }
    if (summary.outcomes) {
      std::println(stream, "On {}; the baseline ignores the inputs:", summary.test_rows_description);
      print_table(stream, make_score_table(summary));
    }
    if (!summary.folds.empty()) {
      std::println(stream, "Over {} folds:", summary.fold_count);
      print_table(stream, make_fold_table(summary));
    }
  }
  std::fflush(stdout);
  if (settings.report.empty()) return;
  nr::replace_file(settings.report, make_html_report(summary));
  print_message("Report: " + settings.report);
}

}  // namespace cli
