#include <neurite/detail/tabular/binned_mlp.hpp>
#include <neurite/tabular/auto.hpp>

#include "support/conformance.hpp"

TEST_CASE("AutoClassifier::fit gives an accurate model that is identical at any thread count") {
  const auto data = test::make_blobs<float>(90, 3, 3, 3);
  const auto fit = [&] { return nr::AutoClassifier{.folds = 2}.fit(data.x, data.y); };
  const auto model = test::run_with_threads(1, fit);
  CHECK(nr::DefaultScore{}(model, test::make_blobs<float>(600, 3, 3, 3, 2)) > 0.93);
  CHECK(model.predict_proba(data.x) == test::run_with_threads(3, fit).predict_proba(data.x));
}

TEST_CASE("AverageClassifierModel::ranking lists the learners by loss") {
  const auto model = nr::AutoClassifier{.folds = 2}.fit(test::make_blobs<float>(90, 3, 3, 3));
  const std::vector<nr::RankedLearner>& ranking = model.ranking();
  CHECK(ranking.size() == 8);
  CHECK(
      std::is_sorted(ranking.begin(), ranking.end(), [](const auto& a, const auto& b) { return a.loss < b.loss; }));
  CHECK(std::count_if(ranking.begin(), ranking.end(), [](const auto& learner) { return learner.weight > 0; }) ==
        std::ssize(model.members()));
}

TEST_CASE("AutoClassifier::fit rejects NaN") {
  auto data = test::make_blobs<float>(90, 3, 3, 3);
  data.x(70, 1) = test::nan<float>;
  test::check_error([&] { nr::AutoClassifier{}.fit(data); }, {"row 70", "column 1"});
}

TEST_CASE("AutoRegressor fits a step function", "[long]") {
  const Matrix<float> x = test::make_gaussian<float>(200, 2);
  const auto compute_step = [](const Matrix<float>& rows) {
    return Eigen::VectorXf(1e4 * (rows.col(0).array() > 0.3F).cast<float>());
  };
  const Matrix<float> test_data = test::make_gaussian<float>(1000, 2, 2);
  CHECK(nr::r_squared(compute_step(test_data),
                      nr::AutoRegressor{.folds = 2}.fit(x, compute_step(x)).predict(test_data)) > 0.95);
}

TEST_CASE("AutoRegressor::fit stops at its time budget or callback", "[long]") {
  const Matrix<float> x = test::make_gaussian<float>(200, 2);
  const Eigen::VectorXf y = x.col(0);
  CHECK(nr::AutoRegressor{.time_budget = 1e-9}.fit(x, y).ranking().size() == 1);
  CHECK(nr::AutoRegressor{.folds = 2}
            .fit(x, y, [](const nr::Progress& progress) { return progress.epoch < 2; })
            .ranking()
            .size() == 2);
}

TEST_CASE("PiecewiseLinearEncoding as a first layer equals encoding the inputs") {
  const Matrix<double> x = test::make_gaussian<double>(50, 3);
  const nr::detail::PiecewiseLinearEncoding<double> encoding(x, 4, 1);
  const Matrix<double> features = encoding.compute_features(x);
  REQUIRE(features.cols() == 15);
  CHECK(features.leftCols(3) == x);
  CHECK_THAT(features.rightCols(12).cwiseAbs().maxCoeff(), WithinRel(0.5, 1e-6));
  nr::Network<double> network(15, {{4, nr::Tanh{}}, {1}});
  nr::Random random(1);
  network.randomize(random);
  CHECK(test::get_max_difference(nr::MlpRegressorModel<double>(encoding.prepend_to(network)).predict(x),
                                 nr::MlpRegressorModel<double>(network).predict(features)) < 1e-14);
}

TEST_CASE("AverageClassifierModel passes the conformance suite with members of different classes") {
  const auto data = test::make_blobs<float>(300, 3, 3);
  const Eigen::VectorXi two_class_labels = data.y.cwiseMax(1);
  const auto fit = [&](const auto& x) {
    return nr::AverageClassifierModel<float>(
        {nr::Perceptron{}.fit(x, two_class_labels), nr::KnnClassifier{}.fit(x, data.y)}, std::vector<double>{1, 3});
  };
  test::check_model(data.x, fit, [](const auto& model, const auto& x) { return model.predict_proba(x); });
  Matrix<float> mean = 0.75F * nr::KnnClassifier{}.fit(data).predict_proba(data.x);
  mean.rightCols(2) += 0.25F * nr::Perceptron{}.fit(data.x, two_class_labels).predict_proba(data.x);
  CHECK(test::get_max_difference(fit(data.x).predict_proba(data.x), mean) < 1e-6);
}

TEST_CASE("AutoClassifier ignores rows of weight 0 and the unit of the weights", "[long]") {
  test::check_supervised_weights(nr::AutoClassifier{.folds = 2}, test::make_blobs<float>(40, 3, 2, 1));
}
