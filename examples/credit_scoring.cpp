// Credit scoring on simulated applications, with text columns and missing values. Accepting a client who defaults
// costs five times as much as refusing one who would repay.
#include <print>

#include <neurite/models/mlp.hpp>
#include <neurite/tabular/table_plan.hpp>
#include <neurite/tabular/table_scores.hpp>

#include "common/example.hpp"

namespace {

nr::Table simulate_applications(int count) {
  const std::array<std::string, 4> purposes{"car", "home", "education", "business"};
  const std::array<std::string, 3> histories{"clean", "late payments", "none"};
  nr::Random random(1);
  std::vector<nr::Column> columns{{"application"}, {"age"}, {"income"}, {"amount"}};
  std::array<std::vector<std::string>, 3> texts;
  for (int i = 0; i < count; ++i) {
    const double age = std::floor(random.uniform(19, 70));
    const double income = std::round(30'000 * std::exp(0.5 * random.normal()));
    const double amount = std::round(8000 * std::exp(0.7 * random.normal()));
    const nr::Index purpose = random.below(4);
    const nr::Index history = random.below(3);
    const double risk = -0.3 + 1.5 * std::log(amount / income) + std::array{-0.8, 1.6, 0.4}[history] +
                        (purpose == 3 ? 1 : 0) + (age < 26 ? 1 : 0);
    const std::array numbers{1000.0 + i, age, random.uniform() < 0.05 ? nr::missing_value : income, amount};
    for (std::size_t j = 0; j < numbers.size(); ++j) columns[j].values.push_back(numbers[j]);
    texts[0].push_back(purposes[purpose]);
    texts[1].push_back(histories[history]);
    texts[2].emplace_back(random.uniform() < 1 / (1 + std::exp(-risk)) ? "default" : "repaid");
  }
  columns.insert(columns.end(), {nr::Column::of_text("purpose", texts[0]), nr::Column::of_text("history", texts[1]),
                                 nr::Column::of_text("outcome", texts[2])});
  return nr::Table(std::move(columns));
}

}  // namespace

int main() {
  const nr::Table table = simulate_applications(5000);  // for a file: nr::read_csv(path)
  const nr::TablePlan plan(table, {.targets = {"outcome"}, .costs = {{"default", 5}}});
  for (std::size_t j = 0; j < table.names().size(); ++j)
    std::println("{:12} {}", table.names()[j], plan.roles()[j]);

  const nr::Split split = plan.split(0.25);
  const nr::TableModel<float> model = plan.fit(split.training, nr::MlpClassifier{});
  std::println("\nOn test rows    model  baseline");
  for (const nr::TableScore& score : nr::evaluate(model, table, split.test).scores(model.schema()))
    std::println("{:12} {:8.3f} {:9.3f}", score.name, score.value, score.baseline);

  std::println("\nRise in log loss when an input is shuffled");
  const std::vector<nr::Scores> loss_increases = nr::input_importance(model, table, split.test);
  for (std::size_t j = 0; j < loss_increases.size(); ++j)
    std::println("{:12} {:8.3f}", model.schema().inputs[j].name, loss_increases[j].mean());

  const nr::Record applicant{
      {"age", 35}, {"income", 42'000}, {"amount", 9000}, {"purpose", "car"}, {"history", "late payments"}};
  std::println("\nA new applicant: P({}) = {:.2f}, and with these costs the decision is \"{}\".",
               model.classes()[0], static_cast<double>(model.predict_proba(applicant)[0]),
               model.predict_label(applicant));
}
