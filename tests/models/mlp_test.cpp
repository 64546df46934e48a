#include <neurite/models/mlp.hpp>
#include <neurite/models/online_mlp.hpp>

#include "support/conformance.hpp"

TEMPLATE_TEST_CASE("MlpClassifier and MlpRegressor pass the conformance suite", "", float, double) {
  const nr::Adam adam{.learning_rate = 0.02, .epochs = 60};
  test::check_classifier<TestType>(nr::MlpClassifier{.hidden = {20, 9}, .dropout = 0.1}, adam);
  test::check_regressor<TestType>(nr::MlpRegressor{.hidden = {20}}, nr::Sgd{.batch_size = 1, .epochs = 40});
}

TEST_CASE("the default MlpClassifier learns XOR from four rows") {
  const Matrix<float> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const Eigen::VectorXi y{{0, 1, 1, 0}};
  for (std::uint64_t seed = 0; seed < 3; ++seed) CHECK(nr::MlpClassifier{.seed = seed}.fit(x, y).predict(x) == y);
}

TEST_CASE("MlpClassifierModel runs a Network of Step units, which cannot be trained") {
  const nr::Network<float> network({{Matrix<float>{{1, 1}, {1, 1}}, Eigen::Vector2f(-0.5, -1.5), nr::Step{}},
                                    {Matrix<float>{{1, -1}}, Eigen::VectorXf::Constant(1, -0.5), nr::Step{}}});
  const nr::MlpClassifierModel<float> model(network, Eigen::Vector2i(0, 1));
  const nr::LabeledData<float> data{Matrix<float>{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, Eigen::Vector4i(0, 1, 1, 0)};
  CHECK(model.predict(data.x) == data.y);
  test::check_error([&] { nr::MlpClassifier{}.resume(model, data); }, {"layer 0", "Step", "derivative"});
  test::check_error([&] { return nr::MlpClassifierModel<float>(network, Eigen::Vector3i(0, 1, 2)); },
                    {"1 outputs", "3 classes"});
  test::check_error([] { return nr::Network<float>({{Matrix<float>(2, 3), Eigen::Vector3f::Zero()}}); },
                    {"2 x 3", "3 biases"});
}

TEST_CASE("MlpClassifier's options determine the network") {
  const auto data = test::make_blobs<float>(40, 3, 2);
  const nr::Adam zero_epochs{.epochs = 0};
  CHECK(nr::MlpClassifier{.hidden = {}}.fit(data, zero_epochs).network().parameter_count() == 4);
  const auto model =
      nr::MlpClassifier{.hidden = {5, 4}, .activation = {nr::Tanh{}, nr::Silu{}}, .output_per_class = true}.fit(
          data, zero_epochs);
  CHECK(model.network().activation(1).is<nr::Silu>());
  CHECK(model.network().output_count() == 2);
  CHECK(nr::MlpClassifier{.seed = 1}.fit(data, zero_epochs).predict_proba(data.x) !=
        nr::MlpClassifier{.seed = 2}.fit(data, zero_epochs).predict_proba(data.x));
}

TEST_CASE("MlpClassifier::fit names an invalid option and its constraint") {
  const auto data = test::make_blobs<float>(40, 3, 2);
  const auto check_rejected = [&](const nr::MlpClassifier& learner, const nr::Adam& adam,
                                  std::initializer_list<const char*> parts) {
    test::check_error([&] { learner.fit(data, adam); }, parts);
  };
  check_rejected({.hidden = {4, 0}}, {}, {"width", "0", "at least 1"});
  check_rejected({.hidden = {1 << 20, 1 << 20}}, {}, {"1048576 x 1048576"});
  check_rejected({.hidden = {4}, .activation = {nr::Tanh{}, nr::Relu{}}}, {}, {"2 activations", "1 hidden"});
  check_rejected({.activation = nr::Softmax{}}, {}, {"Softmax", "output layer"});
  check_rejected({.output_activation = nr::Linear{}, .loss = nr::Loss::cross_entropy}, {},
                 {"cross-entropy", "Linear"});
  check_rejected({.class_weights = {{5, 2}}}, {}, {"class_weights", "5"});
  check_rejected({.dropout = 1}, {}, {"dropout", "[0, 1)"});
  check_rejected({.validation_fraction = test::nan<double>}, {}, {"validation_fraction", "nan"});
  check_rejected({}, {.learning_rate = -1}, {"learning_rate", "-1"});
  check_rejected({}, {.batch_size = 0}, {"batch_size", "0"});
  test::check_error([&] { nr::MlpClassifier{}.fit(data.x, Eigen::VectorXi::Constant(40, 3)); },
                    {"every label is 3"});
}

TEST_CASE("MlpRegressor::fit fits the scaler to the training rows only") {
  nr::RegressionData<float> data{Eigen::VectorXf::LinSpaced(100, 0, 99), Matrix<float>::Zero(100, 1)};
  const nr::MlpRegressor learner{.validation_fraction = 0.5, .validation_split = nr::SplitKind::time_order};
  CHECK(learner.fit(data, nr::Adam{.epochs = 1}).scaler().offset()[0] == 24.5F);
}

TEST_CASE("MlpClassifier::class_weights shifts the probabilities, and balance_classes does not") {
  nr::LabeledData<float> data = test::make_blobs<float>(64, 3, 2);
  data.x.setZero();
  const nr::Adam adam{.learning_rate = 0.05, .batch_size = 64, .epochs = 500};
  const auto get_positive_probability = [&](const nr::MlpClassifier& learner) {
    return learner.fit(data, adam).predict_proba(data.x)(0, 1);
  };
  CHECK_THAT(get_positive_probability({.hidden = {}, .class_weights = {{1, 3}}}), WithinRel(0.75, 0.01));
  data.weights = 1 + 498 * (1 - data.y.cast<float>().array());
  CHECK_THAT(get_positive_probability({.hidden = {}}), WithinRel(0.002, 0.01));
  CHECK_THAT(get_positive_probability({.hidden = {}, .loss = nr::Loss::chi_squared}), WithinRel(0.002, 0.01));
}

TEST_CASE("MlpRegressorModel::predict throws if the result overflows") {
  const nr::MlpRegressorModel<float> model(nr::Network<float>({{Matrix<float>{{1e10}}, Eigen::VectorXf::Zero(1)}}));
  test::check_error([&] { model.predict(Matrix<float>{{1}, {1e30F}}); }, {"row 1", "overflows"});
  test::check_error([&] { model.predictor()({1e30F}); }, {"overflows"});
}

TEST_CASE("MlpClassifier::fit runs its training steps on several threads, with the same result") {
  const auto data = test::make_blobs<float>(600, 3, 3);
  const auto check_trainer = [&](const auto& trainer) {
    const auto fit = [&] { return nr::MlpClassifier{.hidden = {40}, .validation_fraction = 0}.fit(data, trainer); };
    CHECK(test::run_in_parallel(fit).predict_proba(data.x) == test::run_with_threads(1, fit).predict_proba(data.x));
  };
  check_trainer(nr::Adam{.batch_size = 200, .epochs = 10});
  check_trainer(nr::Lbfgs{.max_iterations = 20});
}

TEST_CASE("OnlineMlp::learn with weight 0 changes nothing") {
  const auto data = test::make_blobs<float>(100, 3, 2);
  const auto start = nr::MlpClassifier{.hidden = {4}}.fit(data, nr::Adam{.epochs = 1});
  nr::OnlineMlp online(start, nr::Sgd{}, {.weight_decay = 0.1});
  online.learn(data.x.row(0), 1, 0);
  CHECK(online.model().predict_proba(data.x) == start.predict_proba(data.x));
}
