#include <neurite/evaluation/regression.hpp>
#include <neurite/models/online_mlp.hpp>

#include "support/allocations.hpp"
#include "support/reference_network.hpp"

namespace {

const nr::MlpRegressor unregularized_learner{.weight_decay = 0, .dropout = 0, .validation_fraction = 0};

/// y = w x + b, from 0.
nr::MlpRegressorModel<double> make_zero_linear_model() {
  return nr::MlpRegressorModel<double>(nr::Network<double>(1, {{1, nr::Linear{}}}));
}

nr::RegressionData<double> make_single_row(double x, double y) {
  return {Matrix<double>{{x}}, Matrix<double>{{y}}};
}

nr::Sgd make_constant_rate_sgd(double rate, Index epochs, double momentum = 0) {
  return {.learning_rate = rate, .momentum = momentum, .epochs = epochs, .schedule = nr::ConstantRate{}};
}

}  // namespace

TEST_CASE("Adam's first step moves every weight by the learning rate") {
  const Index rows = GENERATE(1, 8);
  nr::Network<double> network = test::make_random_network<double>(3, {{5, nr::Tanh{}}, {2, nr::Linear{}}});
  const nr::RegressionData<double> data{test::make_gaussian<double>(rows, 3),
                                        test::make_gaussian<double>(rows, 2, 2)};
  const nr::Adam adam{.learning_rate = 0.01, .epochs = 1, .schedule = nr::ConstantRate{}};
  const auto stepped = unregularized_learner.resume(nr::MlpRegressorModel<double>(network), data, adam);
  test::for_each_parameter(network, stepped.network(), [](double before, double after) {
    CHECK_THAT(std::abs(after - before), WithinRel(0.01, 1e-4));
  });
}

TEST_CASE("Adam and Sgd follow their update recurrences") {
  double adam = 0;
  double first_moment = 0;
  double second_moment = 0;
  double sgd = 0;
  double velocity = 0;
  for (int step = 1; step <= 10; ++step) {  // with x = 0 only the bias learns, and its gradient is b - 3
    first_moment = 0.9 * first_moment + 0.1 * (adam - 3);
    second_moment = 0.999 * second_moment + 0.001 * (adam - 3) * (adam - 3);
    adam -= 0.1 * first_moment / (1 - std::pow(0.9, step)) /
            (std::sqrt(second_moment / (1 - std::pow(0.999, step))) + 1e-8);
    velocity = -0.1 * (sgd - 3) + 0.5 * velocity;
    sgd += velocity;
  }
  const nr::Adam trainer{.learning_rate = 0.1, .epochs = 10, .schedule = nr::ConstantRate{}};
  CHECK_THAT(
      unregularized_learner.resume(make_zero_linear_model(), make_single_row(0, 3), trainer).network().bias(0)[0],
      WithinRel(adam, 1e-12));
  CHECK_THAT(unregularized_learner
                 .resume(make_zero_linear_model(), make_single_row(0, 3), make_constant_rate_sgd(0.1, 10, 0.5))
                 .network()
                 .bias(0)[0],
             WithinRel(sgd, 1e-12));
}

TEST_CASE("Adam's weight decay shrinks a weight whose gradient is 0") {
  const nr::MlpRegressorModel<double> initial(
      nr::Network<double>({{Matrix<double>{{2}}, Eigen::VectorXd::Zero(1)}}));
  const nr::Adam adam{.learning_rate = 0.1, .epochs = 3, .schedule = nr::ConstantRate{}};
  const auto model =
      nr::MlpRegressor{.weight_decay = 0.5, .dropout = 0}.resume(initial, make_single_row(0, 0), adam);
  CHECK_THAT(model.network().weights(0)(0, 0), WithinRel(2 * std::pow(1 - 0.1 * 0.5, 3), 1e-12));
}

TEST_CASE("learning-rate schedules follow their formulas") {
  CHECK(nr::StepDecay{.ratio = 0.5, .epoch_interval = 3}.factor(6.5, 10) == 0.25);
  CHECK(nr::InverseTimeDecay{.decay = 0.5}.factor(6, 10) == 0.25);
  CHECK_THAT(nr::CosineDecay{.warmup_fraction = 0.2}.factor(1, 10), WithinRel(0.55, 1e-6));
  CHECK_THAT(nr::CosineDecay{.warmup_fraction = 0.2}.factor(6, 10), WithinRel(0.5, 1e-6));
  const nr::Sgd halving{.learning_rate = 0.5, .momentum = 0, .epochs = 2, .schedule = nr::StepDecay{.ratio = 0.5}};
  CHECK(
      unregularized_learner.resume(make_zero_linear_model(), make_single_row(0, 1), halving).network().bias(0)[0] ==
      0.625);
}

TEST_CASE("MlpRegressor::resume returns the weights of the best epoch at the epoch limit") {
  // The points (1, 1) and (-1, -1) keep the bias at 0, so this is y = w x: w goes 0.5, 0.75, 0.875.
  const nr::RegressionData<double> data{Matrix<double>{{1}, {-1}}, Matrix<double>{{1}, {-1}}};
  const auto validation = make_single_row(1, 0.5);
  const auto model = unregularized_learner.resume(make_zero_linear_model(), data, make_constant_rate_sgd(0.5, 3),
                                                  {.validation = &validation});
  CHECK(model.network().weights(0)(0, 0) == 0.5);
  CHECK(model.report().best_epoch == 1);
  CHECK(model.report().stop_reason == nr::StopReason::iteration_limit);
  CHECK(model.report().validation_loss == std::vector<double>{0, 0.03125, 0.0703125});
}

TEST_CASE("MlpRegressor::patience stops training early") {
  const nr::RegressionData<double> data{Matrix<double>{{1}, {-1}}, Matrix<double>{{1}, {-1}}};
  const auto validation = make_single_row(1, 0.5);
  const auto early_stopped_model = nr::MlpRegressor{.patience = 2}.resume(
      make_zero_linear_model(), data, make_constant_rate_sgd(0.5, 50), {.validation = &validation});
  CHECK(early_stopped_model.report().stop_reason == nr::StopReason::no_improvement);
  CHECK(early_stopped_model.report().epochs == 3);
}

TEST_CASE("MlpRegressor::fit minimizes the weighted loss") {
  const nr::RegressionData<double> data{Matrix<double>::Zero(2, 1), Matrix<double>{{0}, {10}},
                                        Eigen::Vector2d(3, 1)};
  const auto model =
      nr::MlpRegressor{.hidden = {}, .scaling = nr::Scaling::none}.fit(data, make_constant_rate_sgd(0.5, 100));
  CHECK_THAT(model.predict(data.x)(0, 0), WithinRel(2.5, 1e-6));
  CHECK_THAT(2 * model.report().training_loss.back(), WithinRel(18.75, 1e-6));
  CHECK_THAT(nr::mean_squared_error(data.y, model.predict(data.x), data.weights), WithinRel(18.75, 1e-6));
}

TEST_CASE("MlpRegressor::target_loss stops training") {
  const auto reached = nr::MlpRegressor{.target_loss = 0.01}.resume(make_zero_linear_model(), make_single_row(0, 1),
                                                                    make_constant_rate_sgd(0.5, 50));
  CHECK(reached.report().stop_reason == nr::StopReason::target_reached);
  CHECK(reached.report().epochs == 4);
}

TEST_CASE("on_progress stops training by returning false") {
  const auto stopped = unregularized_learner.resume(
      make_zero_linear_model(), make_single_row(0, 1), make_constant_rate_sgd(0.5, 50),
      {.on_progress = [](const nr::Progress& progress) { return progress.epoch < 7; }});
  CHECK(stopped.report().stop_reason == nr::StopReason::stopped_by_user);
  CHECK(stopped.report().training_loss.size() == 7);
}

TEST_CASE("an exception from on_progress reaches the caller of fit") {
  const auto throwing = [](const nr::Progress&) -> bool { throw std::logic_error("mine"); };
  CHECK_THROWS_AS(unregularized_learner.resume(make_zero_linear_model(), make_single_row(0, 1),
                                               make_constant_rate_sgd(0.5, 50), {.on_progress = throwing}),
                  std::logic_error);
}

TEST_CASE("MlpRegressor::resume throws on divergence with no checkpoint") {
  test::check_error(
      [] {
        unregularized_learner.resume(make_zero_linear_model(), make_single_row(0, 1),
                                     make_constant_rate_sgd(1e10, 100));
      },
      {"diverged", "learning rate"});
}

TEST_CASE("MlpRegressor::resume returns the best finite weights on divergence") {
  const auto validation = make_single_row(0, 1);
  const auto model = unregularized_learner.resume(make_zero_linear_model(), make_single_row(0, 1),
                                                  make_constant_rate_sgd(1e10, 100), {.validation = &validation});
  CHECK(model.report().stop_reason == nr::StopReason::diverged);
  CHECK(model.network().bias(0)[0] == 0);
}

TEST_CASE("MlpClassifier::fit is bitwise identical at any thread count on a large batch") {
  const auto data = test::make_blobs<float>(2000, 40, 3);
  const auto fit = [&] {
    return nr::MlpClassifier{.hidden = {150, 70}, .dropout = 0.1}
        .fit(data, nr::Adam{.batch_size = 200, .epochs = 3})
        .predict_proba(data.x);
  };
  CHECK(test::run_with_threads(1, fit) == test::run_with_threads(3, fit));
}

TEST_CASE("OnlineMlp::learn equals training with batches of one, without allocating") {
  const auto start =
      nr::MlpRegressorModel<double>(test::make_random_network<double>(1, {{9, nr::Tanh{}}, {1, nr::Linear{}}}));
  nr::OnlineMlp online(start, make_constant_rate_sgd(0.05, 1, 0.5));
  const auto learn = [&] {
    for (int step = 0; step < 20; ++step) online.learn({0.7}, {-2.0});
  };
  CHECK(test::measure_allocated_bytes(learn) == 0);
  test::check_error([&] { online.learn({test::nan<double>}, {1.0}); }, {"NaN"});
  CHECK(online.model().network().weights(0) ==
        unregularized_learner.resume(start, make_single_row(0.7, -2), make_constant_rate_sgd(0.05, 20, 0.5))
            .network()
            .weights(0));
}

TEST_CASE("OnlineMlp::learn trains a classifier from a stream") {
  const auto data = test::make_blobs<float>(2000, 3, 3);
  nr::OnlineMlp online(
      nr::MlpClassifier{.hidden = {16}}.fit(data.x.topRows(30), data.y.head(30), nr::Adam{.epochs = 0}),
      nr::Adam{});
  for (Index i = 0; i < data.rows(); ++i) online.learn(data.x.row(i), data.y[i]);
  CHECK((online.model().predict(data.x).array() == data.y.array()).count() > 1950);
  test::check_error([&] { online.learn(data.x.row(0), 5); }, {"label 5"});
}

TEST_CASE("MlpClassifier::fit and predict_proba allocate no more than one copy of their data") {
  const auto data = test::make_blobs<float>(40'000, 64, 2);
  const Eigen::MatrixXf column_major = data.x;
  const std::size_t data_bytes = data.x.size() * sizeof(float);
  const nr::MlpClassifier learner{.hidden = {16}};
  const nr::Adam adam{.epochs = 1};
  const auto model = learner.fit(data, adam);
  const auto measure_bytes = [](const auto& call) {
    return test::run_with_threads(2, [&] { return test::measure_allocated_bytes(call); });
  };
  CHECK(measure_bytes([&] { learner.fit(data, adam); }) < data_bytes / 2);
  CHECK(measure_bytes([&] { learner.fit(data, nr::Adam{.batch_size = 40'000, .epochs = 1}); }) < data_bytes / 2);
  CHECK(measure_bytes([&] { learner.fit(column_major, data.y, adam); }) < data_bytes * 3 / 2);
  CHECK(measure_bytes([&] { model.predict_proba(column_major); }) < 40'000 * (2 * sizeof(float)) + 200'000);
}
