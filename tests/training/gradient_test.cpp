#include <neurite/detail/network/dropout.hpp>
#include <neurite/models/mlp.hpp>

#include "support/reference_network.hpp"

namespace {

constexpr double weight_decay = 0.05;

nr::Sgd make_unit_step_trainer(Index batch_size) {
  return {.learning_rate = 1, .momentum = 0, .batch_size = batch_size, .epochs = 1, .schedule = nr::ConstantRate{}};
}

/// One step of rate 1 on the whole data moves each parameter by minus its derivative.
void check_gradient(const std::vector<nr::LayerShape>& shapes, nr::Loss loss, Index rows) {
  CAPTURE(rows, nr::get_activation_name(shapes.front().activation),
          nr::get_activation_name(shapes.back().activation));
  nr::Network<double> network = test::make_random_network<double>(3, shapes);
  const Index outputs = network.output_count();
  const int classes = static_cast<int>(std::max<Index>(outputs, 2));
  nr::LabeledData<double> data = test::make_blobs<double>(rows, 3, classes, 1);
  data.weights = test::make_gaussian<double>(rows, 1, 9).cwiseAbs();
  nr::RegressionData<double> one_hot{data.x, Matrix<double>::Zero(rows, classes), data.weights};
  for (Index i = 0; i < rows; ++i) one_hot.y(i, data.y[i]) = 1;
  one_hot.y = one_hot.y.rightCols(outputs).eval();

  const nr::MlpClassifierModel<double> start(network, Eigen::VectorXi::LinSpaced(classes, 0, classes - 1));
  const nr::MlpClassifier learner{
      .loss = loss, .weight_decay = weight_decay, .dropout = 0, .validation_fraction = 0};
  const auto stepped = learner.resume(start, data, make_unit_step_trainer(rows));
  CHECK_THAT(stepped.report().training_loss[0],
             WithinRel(test::compute_reference_objective(network, one_hot, loss, 0), 1e-12));
  test::for_each_parameter(network, stepped.network(), [&](double& before, double after) {
    const double numeric = test::estimate_derivative(
        before, [&] { return test::compute_reference_objective(network, one_hot, loss, weight_decay); });
    REQUIRE_THAT(before - after, WithinAbs(numeric, 1e-7));
  });
}

}  // namespace

TEST_CASE("MLP gradients match finite differences for each activation, loss and batch size") {
  const Index rows = GENERATE(1, 5, 41);
  for (const nr::Activation& hidden :
       std::initializer_list<nr::Activation>{nr::Linear{}, nr::Relu{}, nr::LeakyRelu{0.2}, nr::Silu{}, nr::Tanh{},
                                             nr::Sigmoid{2}, nr::PiecewiseLinear{}}) {
    check_gradient({{9, hidden}, {5, hidden}, {3, nr::Softmax{}}}, nr::Loss::cross_entropy, rows);
  }
  check_gradient({{1, nr::Sigmoid{2}}}, nr::Loss::cross_entropy, rows);
  check_gradient({{4, nr::Tanh{}}, {3, nr::Sigmoid{}}}, nr::Loss::cross_entropy, rows);
  check_gradient({{4, nr::Tanh{}}, {2, nr::Softmax{0.5}}}, nr::Loss::cross_entropy, rows);
  for (const nr::Activation& output :
       std::initializer_list<nr::Activation>{nr::Linear{}, nr::Sigmoid{}, nr::Tanh{}, nr::Softmax{2}}) {
    check_gradient({{17, nr::Sigmoid{}}, {3, output}}, nr::Loss::chi_squared, rows);
  }
}

TEST_CASE("MLP gradients match finite differences with micro-batches and sliced layers") {
  check_gradient({{4, nr::Tanh{}}, {1, nr::Sigmoid{}}}, nr::Loss::cross_entropy, 1100);
  check_gradient({{128, nr::Tanh{}}, {25, nr::Tanh{}}, {2, nr::Softmax{}}}, nr::Loss::cross_entropy, 2);
}

TEST_CASE("MLP gradients match finite differences under a fixed dropout mask") {
  // With one seed the mask is fixed, so the reported loss is a smooth function of the weights.
  const Index rows = GENERATE(1, 6);
  nr::Network<double> network = test::make_random_network<double>(3, {{10, nr::Tanh{}}, {1, nr::Linear{}}});
  const nr::RegressionData<double> data{test::make_gaussian<double>(rows, 3),
                                        test::make_gaussian<double>(rows, 1, 2)};
  const nr::MlpRegressor learner{.weight_decay = 0, .dropout = 0.4, .validation_fraction = 0};
  const auto step = [&] {
    return learner.resume(nr::MlpRegressorModel<double>(network), data, make_unit_step_trainer(rows));
  };
  const auto stepped = step();
  test::for_each_parameter(network, stepped.network(), [&](double& before, double after) {
    REQUIRE_THAT(
        before - after,
        WithinAbs(test::estimate_derivative(before, [&] { return step().report().training_loss[0]; }), 1e-7));
  });
}

TEST_CASE("Dropout zeroes units at its rate and preserves their mean") {
  nr::detail::PaddedMatrix<float> outputs(500, 64);
  nr::detail::PaddedMatrix<float> derivatives = outputs;
  outputs.view().map().setOnes();
  nr::detail::Dropout{0.25, 7}.apply(0, outputs.view(), derivatives.view());
  CHECK_THAT(outputs.view().map().mean(), WithinAbs(1, 0.01));
  CHECK_THAT(static_cast<double>((outputs.view().map().array() == 0).count()) / (500 * 64), WithinAbs(0.25, 0.01));
}

TEST_CASE("the cross-entropy loss and gradient are exact for a logit of 1000") {
  const nr::Network<float> network({{Matrix<float>::Zero(2, 1), Eigen::Vector2f(1000, 0), nr::Softmax{}}});
  const nr::LabeledData<float> data{Matrix<float>::Zero(1, 1), Eigen::VectorXi::Ones(1)};
  const auto stepped = nr::MlpClassifier{}.resume(nr::MlpClassifierModel<float>(network, Eigen::Vector2i(0, 1)),
                                                  data, make_unit_step_trainer(1));
  CHECK(stepped.report().training_loss[0] == 1000);
  CHECK(stepped.network().bias(0) == Eigen::Vector2f(999, 1));
}

TEMPLATE_TEST_CASE("MlpRegressorModel::predict equals the reference at widths that are not whole packets", "",
                   float, double) {
  using T = TestType;
  for (const Index width : {1, 3, 17, 100, 256}) {
    const auto network =
        test::make_random_network<T>(width + 1, {{width, nr::Relu{}}, {19, nr::Sigmoid{}}, {width, nr::Tanh{}}});
    const nr::MlpRegressorModel<T> model(network);
    const Matrix<T> x = test::make_gaussian<T>(77, width + 1);
    const Matrix<double> expected = test::compute_reference_outputs(network, x.template cast<double>());
    CHECK(test::get_max_difference(model.predict(x), expected) < 50 * test::epsilon<T>);
    CHECK_THAT(model.predictor()(x.row(3)).back(), WithinAbs(expected(3, width - 1), 50 * test::epsilon<T>));
  }
}
