#include <neurite/io/model_file.hpp>
#include <neurite/tabular/cell_parsing.hpp>

#include "cli/fit.hpp"
#include "cli/flag_hints.hpp"
#include "cli/progress.hpp"
#include "cli/summary.hpp"
#include "output_files.hpp"

namespace cli {
namespace {

using nr::quote;

constexpr double default_test_fraction = 0.2;
constexpr std::size_t min_rows_for_test_set = 10;  // fewer would leave one test row or none

/// In the order of nr::TableSplit.
constexpr std::array<std::string_view, 5> split_names{"auto", "random", "stratified", "blocks", "time"};

nr::TableOptions make_table_options(const Settings& settings) {
  nr::TableOptions options{
      .targets = settings.targets,
      .weight = settings.weight,
      .group = settings.group,
      .time = settings.time,
      .ignored = settings.ignored,
      .used = settings.used,
      .categorical = settings.categorical,
      .missing_cells = settings.read.missing,
      .keep_case = settings.keep_case,
      .positive = settings.positive,
      .split = static_cast<nr::TableSplit>(std::find(split_names.begin(), split_names.end(), settings.split) -
                                           split_names.begin()),
      .seed = settings.learner.seed};
  if (!settings.date_order.empty())
    options.date_format = settings.date_order == "dmy" ? nr::DateFormat::day_first : nr::DateFormat::month_first;
  if (!settings.task.empty())
    options.task = settings.task == "classify" ? nr::TableTask::classify : nr::TableTask::regress;
  for (const std::string& cell : settings.read.missing) {
    if (const std::optional<double> code = nr::parse_plain_number(cell)) options.missing_codes.push_back(*code);
  }
  for (const std::string& entry : settings.costs) {
    const std::size_t equals_position = entry.rfind('=');
    const std::optional<double> cost = nr::parse_plain_number(entry.substr(equals_position + 1));
    if (equals_position == std::string::npos || !cost || *cost <= 0)
      throw UsageError(std::format("--cost takes CLASS=COST with a cost above 0, not {}", quote(entry)));
    options.costs[entry.substr(0, equals_position)] = *cost;
  }
  return options;
}

void print_plan(const nr::Table& table, const nr::TablePlan& plan, const Settings& settings) {
  const bool is_classification = plan.task() == nr::TableTask::classify;
  print_message(std::format("Data: {} rows, {} columns{}", table.rows(), table.names().size(),
                            table.has_header() ? "" : ", no header"));
  const bool is_task_inferred =
      settings.task.empty() && settings.targets.size() == 1 && !table.column(settings.targets[0]).is_text();
  print_message(
      std::format("Task: {}{}", is_classification ? "classify into " + nr::format_list(plan.classes()) : "regress",
                  is_task_inferred
                      ? std::format(" (inferred; --task {} changes it)", is_classification ? "regress" : "classify")
                      : ""));
  std::map<std::string, std::vector<std::string>> names_by_role;
  for (std::size_t j = 0; j < plan.roles().size(); ++j) names_by_role[plan.roles()[j]].push_back(table.names()[j]);
  for (const std::string& role : plan.roles()) {
    if (const auto node = names_by_role.extract(role))
      print_message(std::format("  {}: {}", role, nr::format_list(node.mapped(), 100)));
  }
  const auto is_inferred_exclusion = [](const std::string& role) {
    return role.starts_with("left out: ") && role != "left out: empty" && role != "left out: the same in every row";
  };
  if (std::ranges::any_of(plan.roles(), is_inferred_exclusion))
    print_message("  (--use COLUMN keeps a column that was left out)");
  for (const std::string& note : plan.notes()) print_message("Note: " + append_flag_names(note));
}

Model fit_with_progress(const std::string& label, const nr::TablePlan& plan, const std::vector<nr::Index>& rows,
                        const LearnerSettings& learner) {
  ProgressBar bar(label);
  return fit(plan, rows, learner, bar.make_callback());
}

nr::Table read_training_table(const Settings& settings) {
  return read_table(settings.read, {.source_text_columns = settings.categorical}, [&](nr::CsvReader& reader) {
    const nr::NameIndex index(reader.names());
    const auto defines_split = [&](nr::Index j) {
      return (!settings.group.empty() && index.get_index(settings.group) == j) ||
             (!settings.time.empty() && index.get_index(settings.time) == j);
    };
    for (const std::string& name : settings.ignored) {
      const nr::Index j = index.get_index(name);
      if (!defines_split(j)) reader.skip_column(j, index.names()[j]);
    }
  });
}

std::string describe_test_rows(const nr::TablePlan& plan, const nr::Split& split) {
  if (plan.get_split_kind() == nr::TableSplit::time)
    return std::format("the latest {} rows held out", split.test.size());
  return std::format("{} rows held out {}", split.test.size(),
                     plan.get_split_kind() == nr::TableSplit::blocks ? "in contiguous blocks" : "at random");
}

bool has_diverged(const Model& model) {
  const nr::TrainingReport* report = find_training_report(model);
  return report != nullptr && report->stop_reason == nr::StopReason::diverged;
}

/// Adds the scores of each fold to the summary, until Ctrl-C. A partly trained fold does not count.
void cross_validate(const nr::TablePlan& plan, const std::vector<nr::Split>& folds, const LearnerSettings& learner,
                    Summary& summary) {
  const InterruptGuard guard;
  for (const nr::Split& fold : folds) {
    if (interrupted != 0) return;
    const Model model =
        fit_with_progress(std::format("Fold {}", summary.fold_count + 1), plan, fold.training, learner);
    if (interrupted != 0 && reports_progress(learner)) return;
    for (const nr::TableScore& score : nr::evaluate(model, summary.table, fold.test).scores(model.schema())) {
      auto fold_score = std::ranges::find_if(summary.folds, [&](const FoldScore& candidate) {
        return candidate.name == score.name && candidate.target == score.target;
      });
      if (fold_score == summary.folds.end())
        fold_score = summary.folds.insert(fold_score, {score.name, score.target});
      fold_score->scores.values.push_back(score.value);
    }
    ++summary.fold_count;
  }
}

}  // namespace

void train(const Settings& settings) {
  check_outputs(settings);
  const nr::TableOptions options = make_table_options(settings);
  const nr::Table table = read_training_table(settings);
  const nr::TablePlan plan(table, options);
  print_plan(table, plan, settings);

  const nr::Split split = plan.split(
      settings.test_fraction.value_or(plan.rows().size() < min_rows_for_test_set ? 0 : default_test_fraction));
  const std::vector<nr::Split> folds =
      settings.folds > 0 ? plan.folds(plan.rows(), settings.folds) : std::vector<nr::Split>();
  const std::string test_rows_description = describe_test_rows(plan, split);
  print_message(
      std::format("Split: {} ({})", split_names[static_cast<int>(plan.get_split_kind())], plan.get_split_reason()));
  print_message(std::format("Training on {} rows, with {}", split.training.size(),
                            split.test.empty() ? "none held out to score it" : test_rows_description));
  const std::vector<std::string> leaks = plan.leaks(split.training);
  for (const std::string& leak : leaks) print_message("Warning: " + leak);

  LearnerSettings learner = settings.learner;
  if (learner.time_budget && !split.test.empty()) *learner.time_budget /= 2;  // it covers both fits
  std::optional<InterruptGuard> guard;
  if (reports_progress(learner)) guard.emplace();
  const Model scored_model = fit_with_progress("Training", plan, split.training, learner);
  Summary summary{.model = scored_model,
                  .table = table,
                  .test_rows_description = test_rows_description,
                  .notes = plan.notes(),
                  .warnings = leaks,
                  .roles = plan.roles(),
                  .split = std::string(split_names[static_cast<int>(plan.get_split_kind())]),
                  .split_reason = plan.get_split_reason(),
                  .training_rows = std::ssize(split.training),
                  .saved_model_rows = std::ssize(split.training)};
  if (!split.test.empty()) summary.outcomes = nr::evaluate(scored_model, table, split.test);

  Model saved_model = scored_model;
  if (!split.test.empty() && interrupted == 0) {
    print_message(std::format("Training the model to save on all {} rows", plan.rows().size()));
    const Model final_model = fit_with_progress("Training on all rows", plan, plan.rows(), learner);
    if (interrupted == 0) {
      saved_model = final_model;
      summary.saved_model_rows = std::ssize(plan.rows());
    }
  }
  nr::save(saved_model, settings.output);
  if (interrupted != 0) {
    summary.notes.emplace_back(
        "Stopped by Ctrl-C; the saved model is the scored one, with the best weights so far");
    print_message(summary.notes.back());
  }
  if (has_diverged(scored_model) || has_diverged(saved_model)) {
    summary.warnings.emplace_back(
        "training diverged, and the model has the best weights before that; lower --learning-rate");
    print_message("Warning: " + summary.warnings.back());
  }
  print_message("Saved: " + settings.output);

  cross_validate(plan, folds, learner, summary);
  const bool has_missing_folds = summary.fold_count < settings.folds;
  if (has_missing_folds) {
    summary.warnings.push_back(std::format("Ctrl-C stopped the cross-validation: folds {} to {} of {} are missing",
                                           summary.fold_count + 1, settings.folds, settings.folds));
  }
  print_summary(summary, settings);
  if (has_missing_folds) throw InterruptError(summary.warnings.back());
}

}  // namespace cli
