#include <sstream>

#include <neurite/tabular/table_plan.hpp>
#include <neurite/tabular/table_scores.hpp>

#include "support/real_data.hpp"
#include "support/tables.hpp"

namespace {

std::string get_role(const nr::Table& table, const nr::TablePlan& plan, const char* name) {
  return plan.roles()[table.index().get_index(name)];
}

nr::Table append_column(const nr::Table& table, nr::Column column) {
  std::vector<nr::Column> columns = table.columns();
  columns.push_back(std::move(column));
  return nr::Table(std::move(columns));
}

template <class Cell>
nr::Column make_text_column(const char* name, Index rows, const Cell& cell) {
  std::vector<std::string> cells(rows);
  for (Index i = 0; i < rows; ++i) cells[i] = cell(i);
  return nr::Column::of_text(name, cells);
}

nr::TableModel<float> fit_loan_model() {
  return nr::fit_table(test::make_loans(600), {.targets = {"outcome"}}, nr::MlpClassifier{.hidden = {16}});
}

}  // namespace

TEST_CASE("TablePlan excludes row numbers, identifiers, free text and constants, with the reason") {
  nr::Table table = test::make_loans(300);
  table = append_column(table, make_text_column("day", 300, [](Index i) {
                          return std::format("{}{}", 1 + i % 28, i % 2 == 0 ? "-Jan-09" : ".3.2021");
                        }));
  table = append_column(table, make_text_column("code", 300, [](Index i) { return std::format("X{}", i * 7); }));
  table = append_column(
      table, make_text_column("remark", 300, [](Index i) { return std::format("called back after {} days", i); }));
  table = append_column(table, {"same", std::vector<double>(300, 4)});
  const nr::TablePlan plan(table, {.targets = {"OUTCOME"}});
  test::check_contains(get_role(table, plan, "row"), {"left out", "row numbers"});
  test::check_contains(get_role(table, plan, "day"), {"date, as"});
  test::check_contains(get_role(table, plan, "code"), {"left out", "identifiers"});
  test::check_contains(get_role(table, plan, "remark"), {"left out", "free text"});
  test::check_contains(get_role(table, plan, "same"), {"left out", "same in every row"});
  CHECK(plan.schema(plan.rows()).get_input_names() == std::vector<std::string>{"age", "income", "purpose", "day"});
  CHECK(nr::TablePlan(table, {.targets = {"outcome"}, .used = {"row"}}).roles()[0] == "number");
}

TEST_CASE("TablePlan::schema learns from the given rows only") {
  const nr::Table table(
      {{"x", {1, 2, 3, 1000}}, nr::Column::of_text("c", {"a", "b", "a", "late"}), {"y", {0.5, 1.5, 2.5, 1e6}}});
  const nr::Schema schema = nr::TablePlan(table, {.targets = {"y"}}).schema(std::vector<Index>{0, 1, 2});
  CHECK_THAT(schema.inputs[0].center, WithinRel(2, 1e-6));
  CHECK(schema.inputs[1].categories.names() == std::vector<std::string>{"a", "b"});
  CHECK(schema.baseline[0] == 1.5);
}

TEST_CASE("TableModel finds columns by name in any order and letter case") {
  const auto model = fit_loan_model();
  CHECK(model.classes() == std::vector<std::string>{"bad", "good"});
  CHECK(nr::evaluate(model, test::make_loans(500, 2)).scores(model.schema())[0].value > 0.85);

  const auto p = model.predict_proba(nr::Record{{"age", 35}, {"income", 2e4}, {"purpose", "car"}});
  CHECK(p ==
        model.predict_proba(nr::Record{{"PURPOSE", " Car"}, {"extra", "x"}, {"Income", 20'000}, {"age", 35.0}}));
  CHECK_THAT(p.sum(), WithinRel(1, 1e-6));
}

TEST_CASE("TableModel accepts and counts missing values and unseen categories") {
  const auto model = fit_loan_model();
  nr::InputCounts counts;
  CHECK(model.predict_proba(nr::Record{{"age", std::nullopt}, {"income", 1e300}, {"purpose", "boat"}}, &counts)
            .allFinite());
  CHECK(counts.missing == std::vector<Index>{1, 0, 0});
  CHECK(counts.unseen == std::vector<Index>{0, 0, 1});
}

TEST_CASE("TableModel rejects absent columns, unreadable cells and the wrong task") {
  const auto model = fit_loan_model();
  test::check_error([&] { model.predict_proba(nr::Record{{"age", 0}}); }, {"\"income\", \"purpose\""});
  test::check_error([&] { model.predict_proba(nr::Record{{"age", "old"}, {"income", 1}, {"purpose", "car"}}); },
                    {"\"age\"", "\"old\""});
  test::check_error([&] { model.predict(test::make_loans(5)); }, {"predicts classes"});
  test::check_error([&] { model.predict_outputs(test::make_loans(5), std::vector<Index>{5}); },
                    {"rows contains 5"});
}

TEST_CASE("TableOptions::costs changes the decisions but not the probabilities") {
  const nr::Table table = test::make_loans(300);
  const auto default_model = nr::fit_table(table, {.targets = {"outcome"}}, nr::KnnClassifier{.k = 15});
  const auto cost_sensitive =
      nr::fit_table(table, {.targets = {"outcome"}, .costs = {{"Bad", 5}}}, nr::KnnClassifier{.k = 15});
  const Matrix<float> p = cost_sensitive.predict_proba(table);
  CHECK(p == default_model.predict_proba(table));
  const std::vector<std::string> labels = cost_sensitive.predict_labels(table);
  CHECK(labels != default_model.predict_labels(table));
  for (Index i = 0; i < table.rows(); ++i) REQUIRE((labels[i] == "bad") == (5 * p(i, 0) >= p(i, 1)));
  test::check_error([&] { nr::TablePlan(table, {.targets = {"outcome"}, .costs = {{"ugly", 2}}}); },
                    {"\"ugly\"", "\"good\""});
}

TEST_CASE("a float TableModel resolves inputs and targets that need double precision") {
  nr::Column x{"x"};
  nr::Column y{"y"};
  nr::Random random(1);
  for (int i = 0; i < 300; ++i) {
    x.values.push_back(1e9 + random.uniform());
    y.values.push_back(3 * x.values.back());
  }
  const nr::Table table({x, y});
  const auto model = nr::fit_table(table, {.targets = {"y"}}, nr::MlpRegressor{.hidden = {}}, nr::Lbfgs{});
  CHECK_THAT(model.predict(nr::Record{{"x", 1e9 + 0.25}})[0] - 3e9, WithinAbs(0.75, 0.01));
}

TEST_CASE("TablePlan preserves the spelling of class names") {
  std::istringstream numbers("x,y\n0.1,-1\n0.2,-1\n0.8,+1.0\n0.9,+1.0\n");
  const auto signs = nr::fit_table(nr::read_csv(numbers, {.source_text_columns = {"y"}}), {.targets = {"y"}},
                                   nr::KnnClassifier{.k = 1});
  CHECK(signs.classes() == std::vector<std::string>{"-1", "+1.0"});
}

TEST_CASE("TablePlan merges classes that differ in letter case unless keep_case is set") {
  const nr::Table words({{"x", {0.1, 0.2, 0.3, 0.9}}, nr::Column::of_text("y", {"Yes", "yes", "Yes", "no"})});
  CHECK(nr::TablePlan(words, {.targets = {"y"}}).classes() == std::vector<std::string>{"no", "Yes"});
  CHECK(nr::TablePlan(words, {.targets = {"y"}, .keep_case = true}).classes().size() == 3);
}

TEST_CASE("TablePlan bounds the feature count of a column with 100,000 categories") {
  const Index rows = 300'000;
  nr::Table table = test::make_loans(rows);
  table = append_column(table, make_text_column("town", rows, [](Index i) {
                          return "t" + std::to_string(i % 3 == 0 ? i : -(i % 50));
                        }));
  const nr::TablePlan plan(table, {.targets = {"outcome"}});
  const nr::Schema schema = plan.schema(plan.rows());
  CHECK(schema.inputs.back().name == "town");
  CHECK(schema.inputs.back().feature_count() == 51);  // the target encoding, and the 50 common values
}

TEST_CASE("TablePlan splits dated rows by time only if they are autocorrelated") {
  const double autocorrelation = GENERATE(0.0, 0.6);
  nr::Random random(1);
  std::vector<nr::Column> columns{{"a"}, {"b"}, {"y"}};
  std::vector<std::string> dates;
  for (int i = 0; i < 400; ++i) {
    for (nr::Column& column : columns)
      column.values.push_back((i > 0 ? autocorrelation * column.values.back() : 0) + random.normal());
    dates.push_back(std::format("{}-{}-28", 1990 + i / 12, 1 + i % 12));
  }
  const nr::Table undated(columns);
  CHECK(nr::TablePlan(undated, {.targets = {"y"}}).get_split_kind() == nr::TableSplit::stratified);
  columns.push_back(nr::Column::of_text("day", dates));
  const nr::Table dated(columns);
  CHECK(nr::TablePlan(dated, {.targets = {"y"}}).get_split_kind() ==
        (autocorrelation > 0 ? nr::TableSplit::time : nr::TableSplit::stratified));
}

TEST_CASE("TablePlan splits undated time series, but not rows sorted by class, into blocks") {
  nr::Random random(1);
  std::vector<nr::Column> time_series{{"a"}, {"b"}, {"y"}};
  std::vector<nr::Column> sorted = time_series;
  for (int i = 0; i < 400; ++i) {
    for (int j = 0; j < 2; ++j) {
      time_series[j].values.push_back((i > 0 ? time_series[j].values.back() : 0) + random.normal());
      sorted[j].values.push_back(random.normal() + (i < 200 ? 0 : 5));
    }
    time_series[2].values.push_back(i < 200 ? 0 : 1);
  }
  sorted[2] = time_series[2];
  const nr::Table independent(sorted);
  CHECK(nr::TablePlan(independent, {.targets = {"y"}}).get_split_kind() == nr::TableSplit::stratified);

  const nr::Table drifting(time_series);
  const nr::TablePlan plan(drifting, {.targets = {"y"}});
  REQUIRE(plan.get_split_kind() == nr::TableSplit::blocks);
  const std::vector<Index> test_rows = plan.split(0.25).test;
  CHECK(test_rows.size() == 100);
  for (const Index row : test_rows) REQUIRE(row % 200 >= 150);
  CHECK(nr::TablePlan(drifting, {.targets = {"y"}, .split = nr::TableSplit::time}).split(0.25).test.front() == 300);
}

TEST_CASE("TablePlan::leaks names an input that leaks the target") {
  const nr::Table clean_table = test::make_loans(500);
  const nr::TablePlan plan(clean_table, {.targets = {"outcome"}});
  CHECK(plan.leaks(plan.rows()).empty());
  nr::Column written_off{"written_off", clean_table.column("outcome").values};
  written_off.values[7] = 1 - written_off.values[7];
  const nr::Table leaky = append_column(clean_table, written_off);
  const std::vector<std::string> leaks = nr::TablePlan(leaky, {.targets = {"outcome"}}).leaks(plan.rows());
  REQUIRE(leaks.size() == 1);
  test::check_contains(leaks[0], {"\"written_off\""});
}

TEST_CASE("input_importance ranks a relevant input above an irrelevant one") {
  const nr::Table clean_table = test::make_loans(500);
  const nr::TablePlan plan(clean_table, {.targets = {"outcome"}});
  const nr::Split split = plan.split(0.3);
  const auto importance =
      nr::input_importance(plan.fit(split.training, nr::MlpClassifier{.hidden = {8}}), clean_table, split.test);
  CHECK(importance[1].mean() > 5 * importance[0].mean());  // income matters, and age does not
}

TEST_CASE("TablePlan gives published tables the expected roles, splits and warnings") {
  if (!test::has_real_data()) return;
  const nr::Table failures = nr::read_csv(test::get_data_path("raw/ai4i2020.csv"));
  const nr::TablePlan plan(failures, {.targets = {"Machine failure"}});
  CHECK(plan.schema(plan.rows()).inputs[0].name == "Type");
  CHECK(plan.leaks(plan.rows()).size() == 4);  // a random failure, the fifth flag, does not mean a machine failure

  const nr::Table iris = nr::read_csv(test::get_data_path("raw/bezdekIris.data"));
  const nr::TablePlan sorted(iris, {.targets = {"5"}});
  CHECK(sorted.get_split_kind() == nr::TableSplit::stratified);
  CHECK(sorted.leaks(sorted.rows()).empty());

  const nr::Column condition{"condition",
                             nr::read_csv(test::get_data_path("raw/hydraulic_condition.txt")).column("4").values};
  const nr::Table hydraulic =
      append_column(nr::read_csv(test::get_data_path("raw/hydraulic_temperature.txt")), condition);
  const auto accuracy = [&](nr::TableSplit kind) {
    const nr::TablePlan hydraulic_plan(hydraulic, {.targets = {"condition"}, .split = kind});
    const nr::Split split = hydraulic_plan.split(0.2);
    const auto model = hydraulic_plan.fit(split.training, nr::KnnClassifier{});
    return nr::evaluate(model, hydraulic, split.test).scores(model.schema())[0].value;
  };
  CHECK(accuracy(nr::TableSplit::stratified) > 0.7);
  CHECK(accuracy(nr::TableSplit::automatic) < 0.45);
}

TEST_CASE("fit_table does not clip the inputs of a linear model") {
  nr::Column x{"x"};
  nr::Column y{"y"};
  for (nr::Random random(1); x.values.size() < 300;) {
    x.values.push_back(random.uniform(0, 10));
    y.values.push_back(3 * x.values.back());
  }
  const auto model = nr::fit_table(nr::Table({x, y}), {.targets = {"y"}}, nr::MlpRegressor{.hidden = {}});
  CHECK_THAT(model.predict(nr::Record{{"x", 100}})[0], WithinAbs(300, 1));
}

TEST_CASE("fit_table ignores rows of weight 0 and the unit of the weights") {
  const nr::Table loans = test::make_loans(200);
  const auto fit = [&](const nr::Table& table, double scale) {
    nr::Column weights{"w"};
    for (Index row = 0; row < table.rows(); ++row)
      weights.values.push_back(row < 200 ? scale * static_cast<double>(1 + row % 3) : 0);
    return nr::fit_table(append_column(table, weights), {.targets = {"outcome"}, .weight = "w"},
                         nr::MlpClassifier{.hidden = {4}})
        .predict_proba(loans);
  };
  nr::Table extended = loans;
  extended.append(nr::Table({{"row", {200}},
                             {"age", {1e6}},
                             {"income", {nr::missing_value}},
                             nr::Column::of_text("purpose", {"boat"}),
                             nr::Column::of_text("outcome", {"ugly"})}));
  CHECK(test::get_max_difference(fit(extended, 1e-51), fit(loans, 1)) == 0);
}

TEST_CASE("Table::labels gives text the indices of the given classes, and otherwise throws") {
  const nr::Table table({nr::Column::of_text("y", {"c", "B"}), nr::Column::of_text("flag", {"Yes", "yes"})});
  CHECK(table.labels("y", {"a", "b", "c"}) == Eigen::Vector2i(2, 1));
  CHECK(table.labels("flag") == Eigen::Vector2i(1, 1));
  test::check_error([&] { table.labels("y"); }, {"\"y\"", "classes"});
  test::check_error([&] { table.labels("y", {"a", "b"}); }, {"\"c\"", "row 0"});
}

TEST_CASE("TableOptions::costs of 100 gives few false alarms and at most one miss on breast cancer", "[long]") {
  if (!test::has_real_data()) return;
  const auto model = nr::fit_table(nr::read_csv(test::get_data_path("suite/breast_cancer.train.csv")),
                                   {.targets = {"target"}, .costs = {{"M", 100}}}, nr::MlpClassifier{});
  const nr::EvaluationResult outcomes =
      nr::evaluate(model, nr::read_csv(test::get_data_path("suite/breast_cancer.test.csv")));
  const Matrix<double> counts =
      nr::confusion_matrix(outcomes.labels(), model.schema().select_min_cost_classes(outcomes.predictions)).counts;
  CHECK(counts(0, 1) <= 35);
  CHECK(counts(1, 0) <= 1);
}
