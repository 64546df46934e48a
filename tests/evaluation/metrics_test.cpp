#include <neurite/evaluation/cross_validation.hpp>

#include "support/helpers.hpp"

namespace {

/// Its "model" is the data that it was given.
struct IdentityLearner {
  static nr::LabeledData<float> fit(const nr::LabeledData<float>& data, int argument) {
    CHECK(argument == 42);
    return data;
  }
};

}  // namespace

TEST_CASE("accuracy, precision, recall and confusion_matrix match reference values") {
  const Eigen::VectorXi truth{{7, 7, 7, -1, -1}};
  const Eigen::VectorXi predicted{{7, 7, -1, -1, 7}};
  const Eigen::VectorXd weights{{1, 1, 2, 5, 1}};
  CHECK(nr::accuracy(truth, predicted) == 0.6);
  CHECK(nr::accuracy(truth, predicted, weights) == 0.7);
  CHECK_THAT(nr::precision(truth, predicted, -1, weights), WithinRel(5.0 / 7, 1e-6));
  CHECK_THAT(nr::recall(truth, predicted, -1, weights), WithinRel(5.0 / 6, 1e-6));
  CHECK(nr::precision(truth, predicted, 3) == 0);
  const nr::ConfusionMatrix confusion = nr::confusion_matrix(truth, predicted, weights);
  CHECK(confusion.classes == Eigen::Vector2i(-1, 7));
  CHECK(confusion.counts == Matrix<double>{{5, 1}, {2, 2}});
  test::check_error([&] { nr::accuracy(truth, predicted.head(2)); }, {"2 rows", "5"});
}

TEST_CASE("log_loss matches reference values") {
  const Eigen::Vector2i classes(-1, 7);
  const Matrix<float> p{{0.25, 0.75}, {1, 0}};
  CHECK_THAT(nr::log_loss(Eigen::Vector2i(-1, -1), p, classes), WithinRel(std::log(4) / 2, 1e-6));
  CHECK_THAT(nr::log_loss(Eigen::Vector2i(7, 7), p, classes), WithinRel(-std::log(0.75e-15) / 2, 1e-6));
  test::check_error([&] { nr::log_loss(Eigen::Vector2i(7, 3), p, classes); }, {"label 3", "row 1"});
}

TEST_CASE("rmse, mae and r_squared match reference values") {
  const Eigen::Vector3d truth(1, 2, 6);
  const Eigen::Vector3f predicted(2, 2, 3);
  CHECK_THAT(nr::rmse(truth, predicted), WithinRel(std::sqrt(10.0 / 3), 1e-6));
  CHECK(nr::mae(truth, predicted, Eigen::Vector3d(2, 1, 1)) == 1.25);
  CHECK_THAT(nr::r_squared(truth, predicted), WithinRel(1 - 10.0 / 14, 1e-6));
  CHECK(nr::r_squared(Eigen::Vector3d::Constant(0.1), predicted) == 0);
  test::check_error([&] { nr::rmse(truth, Matrix<float>::Zero(3, 2)); }, {"3 x 2", "3 x 1"});
}

TEST_CASE("cross_validate tests only on rows that are held out or, in time order, later") {
  nr::LabeledData<float> data{Eigen::VectorXf::LinSpaced(60, 0, 59), Eigen::VectorXi::Zero(60)};
  data.y.tail(10).setOnes();
  const auto kind = GENERATE(nr::SplitKind::random, nr::SplitKind::stratified, nr::SplitKind::time_order);
  Eigen::VectorXi test_counts = Eigen::VectorXi::Zero(60);
  const auto score = [&](const nr::LabeledData<float>& training, const nr::LabeledData<float>& fold) {
    for (Index i = 0; i < fold.rows(); ++i) {
      ++test_counts[static_cast<Index>(fold.x(i, 0))];
      CHECK((training.x.array() != fold.x(i, 0)).all());
    }
    if (kind == nr::SplitKind::time_order) CHECK(training.x.maxCoeff() < fold.x.minCoeff());
    if (kind == nr::SplitKind::stratified) CHECK(fold.y.sum() == 2);
    return static_cast<double>(fold.rows());
  };
  const nr::Scores scores = nr::cross_validate(IdentityLearner{}, data, {.kind = kind}, score, 42);
  CHECK(scores.values.size() == 5);
  CHECK(scores.mean() == (kind == nr::SplitKind::time_order ? 10 : 12));
  CHECK(test_counts.maxCoeff() == 1);
  CHECK(nr::Scores{{1, 3, 5}}.deviation() == 2);
}
