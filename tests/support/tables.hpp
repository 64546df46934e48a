// A seeded table with text, missing values and a row number.
#pragma once

#include <chrono>
#include <sstream>

#include <neurite/io/csv.hpp>
#include <neurite/tabular/table.hpp>
#include <neurite/tabular/table_plan.hpp>
#include <neurite/tabular/table_scores.hpp>

#include "support/helpers.hpp"

namespace test {

/// The outcome follows from the income and the purpose, with a little noise.
inline nr::Table make_loans(Index rows, std::uint64_t seed = 1) {
  nr::Random random(seed);
  std::vector<nr::Column> columns{{"row"}, {"age"}, {"income"}};
  std::vector<std::string> purposes;
  std::vector<std::string> outcomes;
  for (Index i = 0; i < rows; ++i) {
    const double wealth = random.normal();
    const Index purpose = random.below(3);
    columns[0].values.push_back(static_cast<double>(i));
    columns[1].values.push_back(i % 9 == 4 ? nr::missing_value : std::floor(random.uniform(20, 70)));
    columns[2].values.push_back(30'000 * std::exp(wealth / 2));
    purposes.emplace_back(std::array{"car", "home", "travel"}[purpose]);
    outcomes.emplace_back(wealth + 0.3 * random.normal() > (purpose == 2 ? 0.5 : -0.7) ? "good" : "bad");
  }
  columns.push_back(nr::Column::of_text("purpose", purposes));
  columns.push_back(nr::Column::of_text("outcome", outcomes));
  return nr::Table(std::move(columns));
}

inline nr::Table parse_csv(const std::string& text, const nr::CsvOptions& options = {}) {
  std::istringstream stream(text);
  return nr::read_csv(stream, options);
}

/// Returns the table with that header whose row i is the line make_line(i).
template <class MakeLine>
nr::Table generate_table(const std::string& header, int row_count, const MakeLine& make_line) {
  std::string text = header + "\n";
  for (int row = 0; row < row_count; ++row) text += make_line(row) + "\n";
  return parse_csv(text);
}

/// Returns the day that many days after Sunday, 2023-01-01.
inline std::chrono::year_month_day make_day(int day_offset) {
  return std::chrono::sys_days(std::chrono::year(2023) / 1 / 1) + std::chrono::days(day_offset);
}

inline std::string format_iso_date(int day_offset) {
  const std::chrono::year_month_day day = make_day(day_offset);
  return std::format("{}-{:02}-{:02}", int{day.year()}, unsigned{day.month()}, unsigned{day.day()});
}

/// Returns the named score of a small MLP on the plan's default test split.
inline double score_held_out(const nr::Table& table, const nr::TablePlan& plan, std::string_view name) {
  const nr::Split split = plan.split(0.2);
  const auto model = plan.task() == nr::TableTask::classify
                         ? plan.fit(split.training, nr::MlpClassifier{.hidden = {48}})
                         : plan.fit(split.training, nr::MlpRegressor{.hidden = {48}});
  const std::vector<nr::TableScore> scores = nr::evaluate(model, table, split.test).scores(model.schema());
  return std::ranges::find(scores, name, &nr::TableScore::name)->value;
}

}  // namespace test
