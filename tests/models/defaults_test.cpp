// The default MLP on extreme but realistic data.
#include <neurite/detail/network/merge_networks.hpp>
#include <neurite/evaluation/regression.hpp>
#include <neurite/models/mlp.hpp>

#include "support/conformance.hpp"

TEST_CASE("the default MlpClassifier learns from 4 rows, 30 rows, and a class of 2 rows", "[long]") {
  for (const std::uint64_t seed : {0, 1, 2}) {
    const nr::MlpClassifier learner{.seed = seed};
    const Matrix<float> corners{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    CHECK(learner.fit(corners, Eigen::Vector4i(0, 1, 1, 0)).predict(corners) == Eigen::Vector4i(0, 1, 1, 0));
    CHECK(nr::DefaultScore{}(learner.fit(test::make_blobs<float>(30, 3, 2)),
                             test::make_blobs<float>(500, 3, 2, 4, 2)) > 0.97);

    auto rare = test::make_blobs<float>(300, 3, 2);
    rare.x.topRows(2).col(2).array() = 8;
    rare.y.head(2).setConstant(5);
    CHECK(learner.fit(rare).predict(rare.x.topRows(2)) == Eigen::Vector2i(5, 5));
  }
}

TEST_CASE("the default MlpClassifier's mean probability is within 20% of a 1% positive rate", "[long]") {
  const auto sample_data = [](Index rows, float separation, std::uint64_t seed) {
    nr::LabeledData<float> data{test::make_gaussian<float>(rows, 5, seed), Eigen::VectorXi::Zero(rows)};
    for (Index i = 0; i < rows; i += 100) {
      data.y[i] = 1;
      data.x(i, 0) += separation;
    }
    return data;
  };
  const float separation = GENERATE(0.0F, 1.5F, 4.0F);
  const Index rows = GENERATE(2000, 10'000);
  CAPTURE(separation, rows);
  const auto model =
      nr::MlpClassifier{.output_per_class = separation == 1.5F, .seed = 1}.fit(sample_data(rows, separation, 1));
  CHECK_THAT(model.predict_proba(sample_data(50'000, separation, 2).x).col(1).mean(), WithinRel(0.01, 0.2));
}

TEST_CASE("the default MlpRegressor extrapolates a line by 10% at any scale", "[long]") {
  const double scale = GENERATE(1e9, 1.0, 1e-9);
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(200, 0, 10);
  const auto model = nr::MlpRegressor{}.fit(x, scale * (2 * x.array() + 5));
  CHECK(test::get_max_difference(model.predict(Eigen::Vector3d(-1, 5, 11)) / scale, Eigen::Vector3d(3, 15, 27)) <
        0.5);
}

TEST_CASE("the default MlpClassifier is robust to a few extreme inputs") {
  auto data = test::make_blobs<float>(400, 3, 2);
  data.x.topRows(3).array() = 1e12F;
  CHECK(nr::DefaultScore{}(nr::MlpClassifier{}.fit(data), test::make_blobs<float>(500, 3, 2, 4, 2)) > 0.98);
}

TEST_CASE("Scaler soft-clips above its threshold, invertibly") {
  const auto scaler = nr::Scaler<double>(Eigen::Vector2d(1, 1), Eigen::Vector2d(2, 2), 3);
  const Matrix<double> x{{2, -4}};
  CHECK(test::get_max_difference(scaler.transform(x), Matrix<double>{{2, -3 - std::log(8.0)}}) < 1e-14);
  CHECK(test::get_max_difference(scaler.inverse_transform(scaler.transform(x)), x) < 1e-14);
}

TEST_CASE("a merged ensemble predicts the mean of its members' logits") {
  const std::vector<nr::LayerShape> shapes =
      GENERATE(std::vector<nr::LayerShape>{{2}}, std::vector<nr::LayerShape>{{5, nr::Tanh{}}, {3, nr::Relu{}}, {2}},
               std::vector<nr::LayerShape>{{16, nr::Relu{}}, {8, nr::Tanh{}}, {24, nr::Relu{}}, {2}});
  nr::Random random(1);
  std::vector<nr::Network<double>> members(3, nr::Network<double>(4, shapes));
  const Matrix<double> x = test::make_gaussian<double>(10, 4);
  Matrix<double> mean = Matrix<double>::Zero(10, 2);
  for (auto& member : members) {
    member.randomize(random);
    member.bias(member.depth() - 1).setConstant(random.normal());
    mean += nr::MlpRegressorModel<double>(member).predict(x) / 3;
  }
  nr::Network<double> merged_network = nr::detail::merge_block_diagonal(members);
  const nr::MlpRegressorModel<double> model(merged_network);
  CHECK(test::get_max_difference(model.predict(x), mean) < 1e-14);
  CHECK_THAT(model.predictor()(x.row(3))[1], WithinAbs(mean(3, 1), 1e-14));
  if (shapes.size() < 4) return;
  CHECK(nr::detail::count_diagonal_blocks(merged_network) == std::vector<Index>{1, 3, 3, 1});
  merged_network.weights(2)(71, 15) = 1e-300;
  CHECK(nr::detail::count_diagonal_blocks(merged_network) == std::vector<Index>{1, 3, 1, 1});
}

TEST_CASE("on_progress stops an ensemble and keeps the finished members") {
  const auto data = test::make_blobs<float>(200, 3, 2);
  const auto on_progress = [](const nr::Progress& progress) {
    CHECK(progress.epoch_limit == 15);
    return progress.epoch < 12;
  };
  const auto model = nr::MlpClassifier{.hidden = {4}, .ensemble = 3}.fit(data, nr::Adam{.epochs = 5},
                                                                         {.on_progress = on_progress});
  CHECK(model.report().stop_reason == nr::StopReason::stopped_by_user);
  CHECK(model.network().bias(0).size() == 8);
}

TEST_CASE("the default MlpClassifier's probabilities are calibrated in the tails", "[long]") {
  const auto sample_data = [](Index row_count, std::uint64_t seed) {  // the true log odds are 4 x[0]
    nr::LabeledData<float> data{test::make_gaussian<float>(row_count, 3, seed), Eigen::VectorXi(row_count)};
    nr::Random random(~seed);
    for (Index i = 0; i < row_count; ++i)
      data.y[i] = random.uniform() < 1 / (1 + std::exp(-4 * data.x(i, 0))) ? 1 : 0;
    return data;
  };
  const auto [row_count, max_probability, max_log_loss] =
      GENERATE(table<Index, float, double>({{80, 0.02F, 0.55}, {600, 0.002F, 0.33}, {5000, 0.001F, 0.31}}));
  const auto model = nr::MlpClassifier{}.fit(sample_data(row_count, 1));
  const Matrix<float> p = model.predict_proba(Matrix<float>{{-3.5, 0, 0}, {3.5, 0, 0}});
  CHECK(p(0, 1) < max_probability);  // label smoothing of 0.05 would keep these near 0.025
  CHECK(p(1, 0) < max_probability);
  const auto test_data = sample_data(20'000, 2);
  CHECK(nr::log_loss(test_data.y, model.predict_proba(test_data.x), model.classes()) <
        max_log_loss);  // the minimum is 0.29
}

TEST_CASE("the default MlpClassifier is not overconfident on random labels", "[long]") {
  const auto model =
      nr::MlpClassifier{.validation_fraction = 0.3, .patience = 1000}.fit(test::make_blobs<float>(300, 20, 2, 0));
  const auto test_data = test::make_blobs<float>(2000, 20, 2, 0, 2);
  CHECK(nr::log_loss(test_data.y, model.predict_proba(test_data.x), model.classes()) < std::log(2) + 0.005);
}

TEST_CASE("MlpRegressor does not clip the inputs of a linear network") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(200, 0, 10);
  for (const nr::MlpRegressor& learner :
       {nr::MlpRegressor{.hidden = {}}, nr::MlpRegressor{.hidden = {4}, .activation = nr::Linear{}}}) {
    CHECK_THAT(learner.fit(x, 3 * x).predict(Matrix<double>{{100}})(0, 0), WithinAbs(300, 1));
  }
}
