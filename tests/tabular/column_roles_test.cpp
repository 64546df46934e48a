// What TablePlan makes of each kind of column.
#include <neurite/detail/tabular/target_encoding.hpp>
#include <neurite/neurite.hpp>

#include "support/tables.hpp"

namespace {

/// Returns the role of the first column, whose cells are make_cell(row), beside noise and a random class.
template <class MakeCell>
std::string get_first_role(const std::string& name, const MakeCell& make_cell) {
  nr::Random random(1);
  const nr::Table table = test::generate_table(name + ",z,y", 240, [&](int row) {
    return std::format("{},{:.3f},{}", make_cell(row), random.normal(), random.below(2));
  });
  return nr::TablePlan(table, {.targets = {"y"}}).roles()[0];
}

}  // namespace

TEST_CASE("TablePlan takes an increasing column for row numbers only if it counts rows") {
  CHECK(get_first_role("n", [](int row) { return row + 1; }) == "left out: row numbers");
  CHECK(get_first_role("", [](int row) { return 1000 + row * 77 % 241; }) == "left out: row numbers");
  CHECK(get_first_role("celsius", [](int row) { return row - 20; }) == "number");
  CHECK(get_first_role("year", [](int row) { return 1780 + row; }) == "number");
}

TEST_CASE("TablePlan takes hundreds of consecutive integers for serial numbers, whatever the first") {
  nr::Random random(1);
  const nr::Table table = test::generate_table("application,z,y", 600, [&](int row) {
    return std::format("{},{:.3f},{}", 1000 + row, random.normal(), random.below(2));
  });
  CHECK(nr::TablePlan(table, {.targets = {"y"}}).roles()[0] == "left out: row numbers");
}

TEST_CASE("TablePlan keeps codes that resemble dates or numbers as categories") {
  CHECK(get_first_role("blend", [](int row) { return std::array{"10-10-10", "20-5-5", "12-12-12"}[row % 3]; }) ==
        "category of 3 values");
  CHECK(get_first_role("screen", [](int row) { return std::array{"16:9", "4:3", "16:10"}[row % 3]; }) ==
        "category of 3 values");
  CHECK(get_first_role("grade", [](int row) { return std::format("Junior {}", row % 15); }) ==
        "category of 15 values");
  CHECK(get_first_role("area", [](int row) { return std::format("{:05}", row % 30 * 2111); }) ==
        "category of 30 values");
  CHECK(get_first_role("store_id", [](int row) { return row % 40; }) == "category of 40 values");
  CHECK(get_first_role("hour", [](int row) { return std::format("{:02}", row * 7 % 24); }) == "number");
  CHECK(get_first_role("ticket", [](int row) {
          return std::format("{}{}", row % 4 == 0 ? "B/7 " : "", 50'000 + row * 37);
        }).starts_with("left out: identifiers"));
}

TEST_CASE("TablePlan turns a date into its weekday and season", "[long]") {
  nr::Random random(1);
  const nr::Table table = test::generate_table("date,sales", 700, [&](int day) {
    return std::format(
        "{},{:.1f}", test::format_iso_date(day),
        (day % 7 == 0 || day % 7 == 6 ? 180 : 100) + 40 * std::sin(day / 58.13) + 3 * random.normal());
  });
  CHECK(test::score_held_out(table, nr::TablePlan(table, {.targets = {"sales"}}), "r2") > 0.9);

  const nr::InputColumn weekdays{.name = "day", .has_magnitude_feature = false, .has_weekday_features = true};
  std::array<float, 7> features{};
  weekdays.encode(-3600.0, features.data());  // Wednesday, 1969-12-31
  CHECK(features == std::array<float, 7>{0, 0, 1, 0, 0, 0, 0});
}

TEST_CASE("TableModel clamps a time trend near the training range") {
  nr::Random random(1);
  const nr::Table table = test::generate_table("date,y", 200, [&](int day) {
    return std::format("{},{:.2f}", test::format_iso_date(day), day + random.normal());
  });
  const auto model = nr::fit_table(table, {.targets = {"y"}}, nr::MlpRegressor{.hidden = {16}});
  const double far_prediction = model.predict(nr::Record{{"date", "2093-01-01"}})[0];
  CHECK(far_prediction > 190);
  CHECK(far_prediction < 270);
}

TEST_CASE("TablePlan's target encoding keeps the information of 300 categories", "[long]") {
  const Matrix<double> effects = test::make_gaussian<double>(300, 1);
  nr::Random random(2);
  const auto generate = [&](double effect_size) {
    return test::generate_table("shop,x,y", 2400, [&](int /*row*/) {
      const Index shop = random.below(300);
      const double x = random.normal();
      return std::format("s{},{:.4f},{:.4f}", shop, x, effect_size * effects(shop, 0) + x + 0.05 * random.normal());
    });
  };
  const nr::Table informative = generate(1);
  CHECK(test::score_held_out(informative, nr::TablePlan(informative, {.targets = {"y"}}), "r2") > 0.97);
}

TEST_CASE("TargetEncoder::encode_out_of_fold never uses a row's own target", "[long]") {
  // Each row's target is its own category's mean here, so an encoding that saw the row would equal the target.
  const Matrix<double> targets = test::make_gaussian<double>(400, 1);
  std::vector<int> pairs(400);
  for (int row = 0; row < 400; ++row) pairs[row] = row / 2;
  const nr::detail::TargetEncoder encoder(pairs, 200, targets(pairs, Eigen::seqN(0, 1)), Matrix<double>(400, 0),
                                          Eigen::VectorXd::Ones(400));
  CHECK(encoder.fit().cwiseAbs().mean() > 0.5);
  CHECK(encoder.encode_out_of_fold(nr::detail::RowGroups(std::vector<Index>(pairs.begin(), pairs.end())), 0)
            .cwiseAbs()
            .maxCoeff() < 1e-9);
}

TEST_CASE("TablePlan reads sentinel values as missing, in the target too") {
  nr::Random random(1);
  const nr::Table table = test::generate_table("sensor,profit,y", 200, [&](int row) {
    return std::format("{},{},{:.1f}", row % 20 == 1 ? -200 : 600 + random.below(900),
                       row % 20 == 2 ? -200 : random.below(900) - 190, row % 25 == 0 ? -999 : 15 + random.normal());
  });
  const nr::TablePlan plan(table, {.targets = {"y"}});
  CHECK(plan.rows().size() == 192);
  CHECK(plan.roles()[0] == "number, with -200 read as missing, 10 missing");
  CHECK(plan.roles()[1] == "number");
  CHECK(nr::evaluate(plan.fit(plan.rows(), nr::KnnRegressor{}), table).rows.size() == 192);
  CHECK(nr::TablePlan(table, {.targets = {"y"}, .used = {"y"}}).rows().size() == 200);
}

TEST_CASE("TablePlan tells sentinel values from real extremes") {
  const auto get_role = [](int first_extreme, int second_extreme, int max_ordinary) {
    return get_first_role("x", [&](int row) {
      return row % 20 == 0 ? first_extreme : row % 20 == 1 ? second_extreme : 15 + row * 7 % (max_ordinary - 14);
    });
  };
  test::check_contains(get_role(-999, -888, 60), {"-999 read as missing", "-888 read as missing"});
  test::check_contains(get_role(9999, 9998, 60), {"9999 read as missing", "9998 read as missing"});
  test::check_contains(get_role(-1, -1, 40), {"-1 read as missing"});
  CHECK(get_role(999, 999, 499) == "number");
  CHECK(get_role(-100, -100, 499) == "number");
}

TEST_CASE("TablePlan leaves out a recoding of the target, and warns of a column filled after the outcome") {
  nr::Random random(1);
  const nr::Table classes = test::generate_table("code,recovered,x,y", 300, [&](int row) {
    const bool is_bad = random.below(3) == 0;
    return std::format("{},{},{:.3f},{}", is_bad ? 7 : 3, is_bad && row % 2 == 0 ? std::to_string(row) : "",
                       random.normal(), is_bad ? "bad" : "good");
  });
  const nr::TablePlan plan(classes, {.targets = {"y"}});
  CHECK(plan.roles()[0] == "left out: a one-to-one recoding of the target");
  const std::vector<std::string> warnings = plan.leaks(plan.rows());
  REQUIRE(warnings.size() == 1);
  test::check_contains(warnings[0], {"\"recovered\"", "filled only", "\"bad\""});

  const nr::Table prices = test::generate_table("log_price,area,x,price", 300, [&](int /*row*/) {
    const double area = random.uniform(30, 200);
    const double price = 3 * area + 4 * random.normal();
    return std::format("{},{},{},{}", std::log(price), area, random.normal(), price);
  });
  const nr::TablePlan price_plan(prices, {.targets = {"price"}});
  CHECK(price_plan.roles()[0] == "left out: a one-to-one recoding of the target");
  CHECK(price_plan.roles()[1] == "number");
  CHECK(price_plan.leaks(price_plan.rows()).empty());
}

TEST_CASE("find_important_inputs finds the few that matter among hundreds") {
  const Matrix<double> x = test::make_gaussian<double>(600, 300);
  std::vector<nr::Column> columns;
  columns.reserve(x.cols() + 1);
  for (Index j = 0; j < x.cols(); ++j)
    columns.push_back({std::format("x{}", j), {x.col(j).begin(), x.col(j).end()}});
  const Eigen::VectorXd y = 2 * x.col(211) + x.col(17);
  columns.push_back({"y", {y.begin(), y.end()}});
  const nr::Table table(columns);
  const auto model = nr::fit_table(table, {.targets = {"y"}}, nr::MlpRegressor{.hidden = {}});
  const auto ranking = nr::find_important_inputs(model, table, nr::detail::make_index_range(200), 2);
  CHECK(ranking.at(0).input_index == 211);
  CHECK(ranking.at(1).input_index == 17);
}

TEST_CASE("TargetEncoder::fit shrinks the effects of categories that carry no information") {
  const Matrix<double> targets = test::make_gaussian<double>(600, 1);
  std::vector<int> categories(600);
  for (int row = 0; row < 600; ++row) categories[row] = row / 3;
  const nr::detail::TargetEncoder encoder(categories, 200, targets, Matrix<double>(600, 0),
                                          Eigen::VectorXd::Ones(600));
  CHECK(encoder.fit().cwiseAbs().mean() < 0.15);  // the means of three rows have 0.46
}

TEST_CASE("TablePlan::fit trains on out-of-fold target encodings") {
  struct RecordingLearner {
    nr::MlpRegressorModel<float> fit(const nr::RegressionData<float>& data) const {
      *encodings = data.x.col(0);
      return nr::MlpRegressor{.hidden = {}}.fit(data, nr::Adam{.epochs = 0});
    }
    Eigen::VectorXf* encodings;
    nr::Scaling scaling = nr::Scaling::none;
  };
  nr::Random random(1);
  const nr::Table table = test::generate_table("shop,y", 1500, [&](int row) {
    return std::format("s{},{:.3f}", row % 150, row % 150 / 50.0 + random.normal());
  });
  const nr::TablePlan plan(table, {.targets = {"y"}, .split = nr::TableSplit::random});
  Eigen::VectorXf encodings;
  plan.fit(plan.rows(), RecordingLearner{&encodings});
  // Column c holds the rows of shop c. An encoding fitted to all rows would be constant within it.
  const Matrix<float> by_shop = encodings.reshaped<Eigen::RowMajor>(10, 150);
  CHECK((by_shop.colwise().maxCoeff() - by_shop.colwise().minCoeff()).minCoeff() > 0);
}
