// Held-out scores are true: rows that belong together stay on one side of every split.
#include <set>

#include <neurite/neurite.hpp>

#include "support/real_data.hpp"
#include "support/tables.hpp"

namespace {

/// Checks that no key has rows on both sides.
void check_disjoint_keys(const nr::Split& split, const std::vector<double>& keys) {
  std::set<double> training_keys;
  for (const Index row : split.training) training_keys.insert(keys[row]);
  CHECK_FALSE(split.test.empty());
  CHECK(std::ranges::none_of(split.test, [&](Index row) { return training_keys.contains(keys[row]); }));
}

nr::Table parse_lines(const std::string& header, const std::vector<std::string>& lines) {
  return test::generate_table(header, static_cast<int>(lines.size()), [&](int row) { return lines[row]; });
}

enum class Repetition { duplicated, oversampled, named_groups, unnamed_groups };

/// Returns 600 independent units with random labels, repeated in that way.
nr::Table generate_repeated_rows(Repetition repetition, bool is_shuffled, std::uint64_t seed) {
  nr::Random random(seed);
  const bool has_groups = repetition >= Repetition::named_groups;
  const Matrix<double> centers = test::make_gaussian<double>(600, 6, seed + 100);
  std::vector<std::string> lines;
  for (Index unit = 0; unit < centers.rows(); ++unit) {
    const bool is_positive = random.below(repetition == Repetition::oversampled ? 4 : 2) == 0;
    for (int copy = 0; copy < (repetition == Repetition::oversampled && !is_positive ? 1 : 3); ++copy) {
      std::string& line = lines.emplace_back(has_groups ? std::format("u{},", unit) : "same,");
      for (const double center : centers.row(unit))
        line += std::format("{:.3f},", center + (has_groups ? 0.03 * random.normal() : 0));
      line += is_positive ? "yes" : "no";
    }
  }
  if (is_shuffled) random.shuffle(lines);
  return parse_lines(std::string(repetition == Repetition::named_groups ? "patient_id" : "name") + ",a,b,c,d,e,f,y",
                     lines);
}

/// A random walk over `day_count` days, with `store_count` rows a day.
std::vector<std::string> generate_dated_lines(int day_count, int store_count) {
  nr::Random random(1);
  std::vector<std::string> lines;
  double level = 0;
  for (int day = 0; day < day_count; ++day) {
    level += random.normal();
    for (int store = 0; store < store_count; ++store)
      lines.push_back(
          std::format("{},{:.3f},{:.3f}", test::format_iso_date(day), random.normal(), level + random.normal()));
  }
  return lines;
}

}  // namespace

TEST_CASE("TablePlan::split gives random labels an AUC near 0.5 under any repetition and row order", "[long]") {
  const auto repetition = GENERATE(Repetition::duplicated, Repetition::oversampled, Repetition::named_groups,
                                   Repetition::unnamed_groups);
  const bool is_shuffled = GENERATE(false, true);
  CAPTURE(repetition, is_shuffled);
  double mean_auc = 0;
  for (const std::uint64_t seed : {1, 2, 3}) {
    const nr::Table table = generate_repeated_rows(repetition, is_shuffled, seed);
    const nr::TablePlan plan(table, {.targets = {"y"}, .seed = seed});
    for (const nr::Split& split : {plan.split(0.3), plan.folds(plan.rows(), 3)[1]}) {
      const auto model = plan.fit(split.training, nr::KnnClassifier{.k = 1});  // scores 1 on a leaked copy
      mean_auc +=
          nr::evaluate(model, table, split.test).compute_roc_curve(model.schema()).value_or(nr::RocCurve{}).auc() /
          6;
    }
  }
  CHECK_THAT(mean_auc, WithinAbs(0.5, 0.06));
}

TEST_CASE("a learner's validation split keeps duplicate rows together", "[long]") {
  const auto distinct = test::make_blobs<float>(200, 6, 2, 0);
  const nr::LabeledData<float> data{distinct.x.replicate(3, 1), distinct.y.replicate(3, 1)};
  const auto test_data = test::make_blobs<float>(1000, 6, 2, 0, 2);
  const auto get_log_loss = [&](const auto& model) {
    return nr::log_loss(test_data.y, model.predict_proba(test_data.x), model.classes());
  };
  CHECK(get_log_loss(nr::MlpClassifier{.hidden = {64, 64}}.fit(data)) < 0.8);
  CHECK(get_log_loss(nr::Pnn{}.fit(data)) < 0.8);
  CHECK(nr::KnnClassifier{.k = std::nullopt}.fit(data).k() > 1);
  CHECK(nr::AutoClassifier{.folds = 2}.fit(data).ranking().front().error > 0.35);
  CHECK(nr::cross_validate(nr::KnnClassifier{.k = 1}, data).mean() < 0.6);
  check_disjoint_keys(nr::split_rows(data), {data.x.col(0).begin(), data.x.col(0).end()});
}

TEST_CASE("TablePlan treats repeats among a dozen input combinations as natural") {
  nr::Random random(1);
  const nr::Table table = test::generate_table("a,b,y", 600, [&](int /*row*/) {
    const Index a = random.below(3);
    const Index b = random.below(4);
    return std::format("a{},b{},{}", a, b, (a * 5 + b * 3) % 4 < 2 ? "yes" : "no");
  });
  CHECK(test::score_held_out(table, nr::TablePlan(table, {.targets = {"y"}}), "accuracy") == 1);
}

TEST_CASE("TablePlan holds out the latest dates, each whole, in any file order") {
  const int store_count = GENERATE(1, 7);
  std::vector<std::string> lines = generate_dated_lines(100, store_count);
  const int order = GENERATE(0, 1, 2);
  if (order == 1) std::ranges::reverse(lines);
  if (order == 2) nr::Random(1).shuffle(lines);
  const nr::Table table = parse_lines("date,x,y", lines);
  const nr::TablePlan plan(table, {.targets = {"y"}});
  CHECK(plan.get_split_kind() == nr::TableSplit::time);
  test::check_contains(plan.get_split_reason(), {"\"date\"", "autocorrelation"});
  const std::vector<Index> test_rows = plan.split(0.205).test;
  CHECK(std::ssize(test_rows) == 21 * store_count);
  CHECK(std::ranges::all_of(
      test_rows, [&](Index row) { return table.column("date").text(row) >= test::format_iso_date(79); }));
  for (const nr::Split& fold : plan.folds(plan.rows(), 6)) check_disjoint_keys(fold, table.column("date").values);
}

TEST_CASE("TableOptions::group and time define the split explicitly") {
  nr::Random random(1);
  const nr::Table table = test::generate_table("site,step,x,y", 200, [&](int row) {
    return std::format("{},{},{:.3f},{:.3f}", row % 8, row * 37 % 200 * 3, random.normal(), random.normal());
  });
  const nr::TablePlan grouped(table, {.targets = {"y"}, .group = "site"});
  check_disjoint_keys(grouped.split(0.25), table.column("site").values);
  CHECK(grouped.roles()[0].starts_with("left out"));
  for (const Index row : nr::TablePlan(table, {.targets = {"y"}, .time = "step"}).split(0.25).test)
    CHECK(table.column("step").values[row] >= 450);
}

TEST_CASE("MlpRegressor::fit trains on the newest rows of time-ordered data") {
  nr::RegressionData<float> data{test::make_gaussian<float>(1000, 2), Matrix<float>(1000, 1), {}, true};
  data.x.col(1).setZero();
  data.x.col(1).tail(80).setOnes();  // a regime that begins inside the validation rows
  data.y = data.x.col(0) + 3 * data.x.col(1);
  CHECK_THAT(nr::MlpRegressor{.hidden = {16}}.fit(data).predict(Matrix<float>{{0, 1}})(0, 0), WithinAbs(3, 0.3));
}

TEST_CASE("TablePlan::fit beats the baseline on Beijing's air quality", "[long]") {
  if (!test::has_real_data()) return;
  const nr::Table table = nr::read_csv(test::get_data_path("series/beijing_pm25.csv"));
  const nr::TablePlan plan(table, {.targets = {"pm2.5"}});
  const nr::Split split = plan.split(0.2);
  const auto model = plan.fit(split.training, nr::MlpRegressor{.seed = 1});
  const nr::TableScore error = nr::evaluate(model, table, split.test).scores(model.schema())[0];
  CHECK(error.value < error.baseline);
}
