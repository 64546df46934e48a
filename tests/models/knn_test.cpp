#include <neurite/models/knn.hpp>

#include "support/conformance.hpp"

TEMPLATE_TEST_CASE("KnnClassifier and KnnRegressor pass the conformance suite", "", float, double) {
  test::check_classifier<TestType>(nr::KnnClassifier{.method = nr::SearchMethod::tree});
  test::check_classifier<TestType>(nr::KnnClassifier{.method = nr::SearchMethod::projection});
  test::check_regressor<TestType>(nr::KnnRegressor{.k = 3, .weights = nr::NeighborWeights::distance});
}

TEST_CASE("KnnClassifierModel::predict breaks a tie by the nearest neighbor") {
  const Matrix<float> x{{1}, {1.5}, {2}, {2.5}};
  Eigen::VectorXi labels{{1, 2, 3, 4}};
  do {
    CHECK(nr::KnnClassifier{.k = 4}.fit(x, labels).predict(Matrix<float>{{1.1F}})[0] == labels[0]);
  } while (std::next_permutation(labels.begin(), labels.end()));
}

TEST_CASE("KnnRegressor applies distance weights and row weights") {
  const Matrix<double> x{{1}, {2}, {3}};
  const auto model = nr::KnnRegressor{.k = 3, .weights = nr::NeighborWeights::distance}.fit(x, x);
  CHECK(model.predict(Matrix<double>{{1}})(0, 0) == 1);
  CHECK_THAT(model.predict(Matrix<double>{{0}})(0, 0), WithinRel(3 / (1 + 1.0 / 2 + 1.0 / 3), 1e-6));
  const nr::RegressionData<double> weighted{x, x, Eigen::Vector3d(3, 0, 1)};
  CHECK(nr::KnnRegressor{.k = 2}.fit(weighted).predict(Matrix<double>{{2}})(0, 0) == 1.5);
  test::check_error([&] { nr::KnnRegressor{.k = 5}.fit(x, x); }, {"k is 5", "3 rows"});
}

TEST_CASE("with_rows equals fitting a k-NN model to all the rows") {
  const auto data = test::make_blobs<float>(900, 4, 3, 1);
  const Matrix<float> queries = test::make_gaussian<float>(50, 4, 8);
  const nr::KnnClassifier classifier{.metric = nr::Metric::cosine};
  const auto grown =
      classifier.fit(data.x.topRows(500), data.y.head(500)).with_rows(data.x.bottomRows(400), data.y.tail(400));
  CHECK(grown.predict_proba(queries) == classifier.fit(data).predict_proba(queries));

  const auto scaled = nr::KnnRegressor{.k = 1, .scaling = nr::Scaling::standard}
                          .fit(data.x, data.x)
                          .with_rows(queries, 2 * queries);
  CHECK(scaled.predict(queries) == 2 * queries);
  CHECK(scaled.predict(data.x) == data.x);
}

TEST_CASE("compute_leave_one_out_errors equals refitting without each row") {
  const auto data = test::make_blobs<double>(60, 2, 2, 1.5);
  const auto model = nr::KnnClassifier{.k = std::nullopt}.fit(data);
  const Eigen::VectorXd errors = model.compute_leave_one_out_errors(30);
  for (const Index k : {1, 2, 7, 30}) {
    CHECK_THAT(errors[k - 1],
               WithinRel(1 - nr::cross_validate(nr::KnnClassifier{.k = k}, data, {.folds = 60}).mean(), 1e-6));
  }
  CHECK(errors[model.k() - 1] == errors.minCoeff());
}

TEST_CASE("KnnClassifierModel::with_rows skips rows of weight 0") {
  const auto model = nr::KnnClassifier{.k = 1}
                         .fit(Eigen::Vector2f(0, 10), Eigen::Vector2i(0, 1))
                         .with_rows(Eigen::Vector2f(1, 20), Eigen::Vector2i(2, 3), Eigen::Vector2d(0, 1));
  CHECK(model.classes() == Eigen::Vector3i(0, 1, 3));
  CHECK(model.predict(Eigen::Vector2f(1, 20)) == Eigen::Vector2i(0, 3));
}
