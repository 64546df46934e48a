#include <neurite/models/perceptron.hpp>

#include "support/conformance.hpp"

TEMPLATE_TEST_CASE("Perceptron passes the conformance suite", "", float, double) {
  test::check_classifier<TestType>(nr::Perceptron{.epochs = 20});
}

TEST_CASE("Perceptron::fit equals the reference Rosenblatt rule") {
  const auto data = test::make_blobs<double>(50, 19, 3, 0.2);
  Matrix<double> weights = Matrix<double>::Zero(3, 20);
  Matrix<double> mean = weights;
  for (int step = 0; step < 3 * 50; ++step) {
    Eigen::RowVectorXd x(20);
    x << data.x.row(step % 50), 1;
    for (Index k = 0; k < 3; ++k) {
      const double desired = data.y[step % 50] == k ? 1 : -1;
      if (desired * weights.row(k).dot(x) <= 0) weights.row(k) += 0.5 * desired * x;
    }
    mean += weights / (3 * 50);
  }
  for (const bool averaged : {false, true}) {
    const auto model =
        nr::Perceptron{.learning_rate = 0.5, .epochs = 3, .averaged = averaged, .shuffle = false}.fit(data);
    const Matrix<double>& expected = averaged ? mean : weights;
    CHECK(test::get_max_difference(model.weights(), expected.leftCols(19)) < 1e-12);
    CHECK(test::get_max_difference(model.bias(), expected.col(19)) < 1e-12);
  }
}

TEST_CASE("Perceptron::fit converges within (R / margin)^2 updates on separable data") {
  nr::LabeledData<double> data = test::make_blobs<double>(200, 4, 2, 0);
  constexpr double margin = 0.2;
  data.x.col(0) = (data.x.col(0).array().abs() + margin) * (2 * data.y.cast<double>().array() - 1);
  const auto model = nr::Perceptron{}.fit(data);
  CHECK(model.report().stop_reason == nr::StopReason::converged);
  CHECK(model.predict(data.x) == data.y);
  const auto& mistakes = model.report().training_loss;
  CHECK(200 * std::accumulate(mistakes.begin(), mistakes.end(), 0.0) <=
        (data.x.rowwise().squaredNorm().maxCoeff() + 1) / (margin * margin));
}

TEST_CASE("Perceptron::fit reports the epoch limit on XOR") {
  const auto model =
      nr::Perceptron{.epochs = 30}.fit(Matrix<float>{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, Eigen::Vector4i(0, 1, 1, 0));
  CHECK(model.report().stop_reason == nr::StopReason::iteration_limit);
  CHECK(model.report().epochs == 30);
}

TEST_CASE("PerceptronModel::predict_proba is calibrated") {
  // For unit Gaussians d apart, the best possible log loss at d = 1.41 is 0.492.
  const auto data = test::make_blobs<double>(4000, 2, 2, 1);
  const auto model = nr::Perceptron{.epochs = 10}.fit(data);
  CHECK_THAT(nr::log_loss(data.y, model.predict_proba(data.x), model.classes()), WithinAbs(0.492, 0.02));
}
