// Time series: the Elman network, and lag windows for the other regressors.
#include <neurite/data/lag_windows.hpp>
#include <neurite/detail/training/bptt.hpp>
#include <neurite/detail/training/objective.hpp>
#include <neurite/detail/training/training_context.hpp>
#include <neurite/models/elman.hpp>
#include <neurite/models/knn.hpp>
#include <neurite/models/mlp.hpp>

#include "support/conformance.hpp"

namespace {

Matrix<double> run_reference_elman(const nr::Network<double>& network, const Matrix<double>& x) {
  Eigen::VectorXd input_and_state = Eigen::VectorXd::Zero(network.input_count());
  Matrix<double> y(x.rows(), network.output_count());
  for (Index t = 0; t < x.rows(); ++t) {
    input_and_state.head(x.cols()) = x.row(t);
    const Eigen::VectorXd state =
        (network.weights(0).lazyProduct(input_and_state) + network.bias(0)).array().tanh();
    input_and_state.tail(state.size()) = state;
    y.row(t) = network.weights(1).lazyProduct(state) + network.bias(1);
  }
  return y;
}

/// The target is the input of ten steps before.
nr::RegressionData<float> make_delayed_series(Index steps, std::uint64_t seed) {
  const Matrix<float> noise = test::make_gaussian<float>(steps + 10, 1, seed);
  return {noise.bottomRows(steps), noise.topRows(steps)};
}

}  // namespace

TEST_CASE("the BPTT gradient matches finite differences of the reference forward pass") {
  const Matrix<double> x = test::make_gaussian<double>(47, 2);
  const Matrix<double> y = test::make_gaussian<double>(47, 2, 2);
  const nr::Scaler<double> unscaled(2);
  nr::detail::TrainingContext<double> task{.training = {.x = nr::detail::make_view(x),
                                                        .input_scaler = &unscaled,
                                                        .y = nr::detail::make_view(y),
                                                        .target_scaler = &unscaled,
                                                        .row_indices = nr::detail::make_index_range(47)}};
  nr::Network<double> network(7, {{5, nr::Tanh{}}, {2}});
  network.randomize(task.random);
  const auto windows = nr::detail::make_bptt_windows(std::vector<Index>{0, 3, 30}, 47, 4);
  const auto compute_reference_loss = [&] {
    double loss = 0;
    for (const auto& [start, scored, end] : windows) {
      loss += (run_reference_elman(network, x.middleRows(start, end - start)).bottomRows(end - scored) -
               y.middleRows(scored, end - scored))
                  .squaredNorm();
    }
    return loss / 2 / 47;
  };
  nr::detail::NetworkObjective<double, nr::detail::BpttGradient<double>> objective(
      network, task, 2, {network, task.training, windows, std::ssize(windows)});
  const Eigen::VectorXd parameters = objective.get_parameters();
  Eigen::VectorXd gradient(parameters.size());
  CHECK_THAT(objective(parameters, gradient), WithinRel(compute_reference_loss(), 1e-12));
  for (Index p = 0; p < parameters.size(); ++p) {
    const auto compute_shifted_loss = [&](double step) {
      objective.set_parameters(parameters + step * Eigen::VectorXd::Unit(parameters.size(), p));
      return compute_reference_loss();
    };
    CHECK_THAT(gradient[p], WithinAbs((compute_shifted_loss(1e-5) - compute_shifted_loss(-1e-5)) / 2e-5, 1e-8));
  }
  CHECK(test::get_max_difference(nr::ElmanModel<double>(network).predict(x), run_reference_elman(network, x)) <
        1e-13);
}

TEMPLATE_TEST_CASE("Elman passes the conformance suite", "", float, double) {
  using T = TestType;
  const Matrix<T> x = test::make_gaussian<T>(300, 3);
  const Matrix<T> y = 1e6 * x.leftCols(2);
  const auto fit = [&](const auto& inputs) {
    return nr::Elman{.hidden = 9, .truncation = 4}.fit(inputs, y, nr::Adam{.batch_size = 40, .epochs = 5});
  };
  const auto predict_each_step_alone = [](const auto& model, const auto& rows) {
    return model.predict(rows, std::vector<Index>(rows.rows(), 1));
  };
  test::check_model_without_predictor(x, fit, predict_each_step_alone);

  // A step of weight 0 is run, but its target is ignored.
  const auto fit_weighted = [&](T scale, T unscored_target) {
    nr::RegressionData<T> data{
        x, y, nr::Vector<T>::NullaryExpr(300, [&](Index row) { return scale * static_cast<T>(row % 5); })};
    data.y(5, 0) = unscored_target;
    return nr::Elman{.hidden = 9, .truncation = 4}
        .fit(data, {}, nr::Adam{.batch_size = 40, .epochs = 5})
        .predict(x);
  };
  CHECK(fit_weighted(1, 0) == fit_weighted(0x1p-100, 1e9));

  const auto model = fit(x);
  const Matrix<T> full = model.predict(x);
  CHECK(model.predict(x.replicate(2, 1), {300, 300}) == full.replicate(2, 1));
  auto predictor = model.predictor();
  test::check_predictor_steps(predictor, x, full);
  predictor.reset();
  predictor(x.row(0));
  test::check_error([&] { predictor({T{0}, test::nan<T>, T{2}}); }, {"NaN", "column 1"});
  CHECK(predictor(x.row(1))[0] == full(1, 0));
  test::check_error([&] { model.predict(x, {100, 100}); }, {"200", "300"});
}

TEMPLATE_TEST_CASE("Elman learns a dependency that is longer than a lag window", "[long]", nr::Adam, nr::Lbfgs) {
  const auto training = make_delayed_series(4000, 1);
  const auto test_data = make_delayed_series(2000, 2);
  CHECK(nr::DefaultScore{}(nr::Elman{}.fit(training.x, training.y, TestType{}), test_data) > 0.95);

  const auto windows = [](const nr::RegressionData<float>& data) {
    nr::RegressionData<float> lagged = nr::LagWindows{.lags = 5}.dataset(data.x);
    lagged.y = data.y.middleRows(4, lagged.rows());
    return lagged;
  };
  CHECK(nr::DefaultScore{}(nr::MlpRegressor{.hidden = {16}}.fit(windows(training), nr::Adam{.epochs = 20}),
                           windows(test_data)) < 0.05);
}

TEST_CASE("LagWindows aligns each window with its targets") {
  const Matrix<float> series{{0, 10}, {1, 11}, {2, 12}, {3, 13}, {4, 14}};
  const nr::LagWindows windows{.lags = 2, .horizon = 2, .targets = {1}};
  CHECK(windows.dataset(series).x == Matrix<float>{{0, 10, 1, 11}, {1, 11, 2, 12}});
  CHECK(windows.dataset(series).y == Matrix<float>{{13}, {14}});
  CHECK(windows.latest(series) == Matrix<float>{{3, 13, 4, 14}});
  test::check_error([&] { windows.dataset(series.topRows(3)); }, {"3 steps", "lags (2)"});
}

TEST_CASE("LagWindows::dataset makes every split follow the time order") {
  const auto data = nr::LagWindows{}.dataset(Eigen::VectorXf::LinSpaced(101, 0, 100));
  CHECK(nr::split_rows(data).test.front() == 75);
  CHECK(nr::MlpRegressor{.validation_fraction = 0.5}.fit(data, nr::Adam{.epochs = 1}).scaler().offset()[0] ==
        24.5F);
  const auto is_trained_on_past = [](const auto& model, const auto& fold) {
    return model.targets().maxCoeff() < fold.y.minCoeff() ? 1.0 : 0.0;
  };
  CHECK(nr::cross_validate(nr::KnnRegressor{}, data, {}, is_trained_on_past).mean() == 1);
  CHECK(nr::KnnRegressor{.k = std::nullopt}.fit(data).k() == 1);  // past the end of a line, the last row is best
  CHECK(nr::KnnRegressor{.k = std::nullopt}.fit(data.x, data.y).k() == 2);
}
