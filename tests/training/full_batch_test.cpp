#include <neurite/detail/training/gauss_newton.hpp>
#include <neurite/detail/training/hybrid.hpp>
#include <neurite/detail/training/objective.hpp>
#include <neurite/detail/training/training_context.hpp>
#include <neurite/evaluation/roc.hpp>
#include <neurite/models/mlp.hpp>

#include "support/conformance.hpp"
#include "support/real_data.hpp"

namespace {

using Eigen::VectorXd;

/// Weighted rows with two targets, and a small network on them.
struct SmallProblem {
  explicit SmallProblem(const nr::Activation& output)
      : network(3, {{5, nr::Tanh{}}, {4, nr::Silu{}}, {2, output}}) {
    network.randomize(task.random);
    task.training = {.x = nr::detail::make_view(x),
                     .input_scaler = &inputs,
                     .y = nr::detail::make_view(y),
                     .target_scaler = &targets,
                     .row_indices = nr::detail::make_index_range(x.rows())};
    task.training.set_sample_weights([](Index row) { return static_cast<double>(1 + row % 3); });
  }
  Matrix<double> x = test::make_gaussian<double>(75, 3);
  Matrix<double> y = test::make_gaussian<double>(75, 2, 2);
  nr::Scaler<double> inputs{3};
  nr::Scaler<double> targets{2};
  nr::Network<double> network;
  nr::detail::TrainingContext<double> task;
};

template <class Objective>
void check_gradient(Objective& objective) {
  const VectorXd x = objective.get_parameters();
  VectorXd gradient(x.size());
  VectorXd unused(x.size());
  objective(x, gradient);
  for (Index p = 0; p < x.size(); ++p) {
    const VectorXd step = VectorXd::Unit(x.size(), p) * 1e-5;
    CHECK_THAT(gradient[p], WithinAbs((objective(x + step, unused) - objective(x - step, unused)) / 2e-5, 1e-7));
  }
}

/// Friedman's first problem, without noise.
nr::RegressionData<double> make_friedman_data(Index rows) {
  nr::Random random(1);
  const Matrix<double> x = Matrix<double>::NullaryExpr(rows, 5, [&] { return random.uniform(); });
  const auto get_column = [&](Index j) { return x.col(j).array(); };
  return {x, 10 * (std::numbers::pi * get_column(0) * get_column(1)).sin() + 20 * (get_column(2) - 0.5).square() +
                 10 * get_column(3) + 5 * get_column(4)};
}

}  // namespace

TEST_CASE("the gradients of NetworkObjective and HybridObjective match finite differences") {
  SmallProblem problem(nr::Linear{});
  problem.task.weight_decay = 0.01;
  nr::detail::NetworkObjective<double> full_objective(problem.network, problem.task, 3);
  CHECK(full_objective.size() == problem.network.parameter_count());
  check_gradient(full_objective);
  nr::detail::HybridObjective<double> hybrid(problem.network, problem.task, {});
  check_gradient(hybrid);

  hybrid.set_parameters(
      hybrid.get_parameters());  // the solved output weights are at a minimum of the whole objective
  VectorXd gradient(full_objective.size());
  full_objective(full_objective.get_parameters(), gradient);
  CHECK(gradient.tail(10).cwiseAbs().maxCoeff() < 1e-7);
}

TEST_CASE("GaussNewton matches a finite-difference Jacobian") {
  for (const nr::Activation& output :
       {nr::Activation(nr::Linear{}), nr::Activation(nr::Sigmoid{}), nr::Activation(nr::Softmax{})}) {
    SmallProblem problem(output);
    nr::detail::NetworkObjective<double> objective(problem.network, problem.task, 3);
    const VectorXd x = objective.get_parameters();
    const auto residuals = [&](const VectorXd& point) {
      objective.set_parameters(point);
      Matrix<double> errors = nr::MlpRegressorModel<double>(problem.network).predict(problem.x) - problem.y;
      for (Index i = 0; i < 75; ++i) errors.row(i) *= std::sqrt(problem.task.training.get_sample_weight(i) / 75);
      return VectorXd(errors.reshaped());
    };
    Matrix<double> jacobian(x.size(), 150);
    for (Index p = 0; p < x.size(); ++p) {
      const VectorXd step = VectorXd::Unit(x.size(), p) * 1e-5;
      jacobian.row(p) = (residuals(x + step) - residuals(x - step)) / 2e-5;
    }
    const VectorXd r = residuals(x);
    VectorXd gradient;
    Matrix<double> curvature;
    nr::detail::GaussNewton<double>(problem.network, problem.task.training).linearize(gradient, curvature);
    for (Index p = 0; p < x.size(); ++p) {
      REQUIRE_THAT(gradient[p], WithinAbs(jacobian.row(p).dot(r), 1e-8));
      for (Index q = 0; q <= p; ++q)
        REQUIRE_THAT(curvature(p, q), WithinAbs(jacobian.row(p).dot(jacobian.row(q)), 1e-8));
    }
  }
}

TEMPLATE_TEST_CASE("an MLP with a second-order trainer passes the conformance suite", "", nr::Bfgs, nr::Lbfgs,
                   nr::LevenbergMarquardt, nr::HybridBfgs) {
  test::check_classifier<float>(nr::MlpClassifier{.hidden = {4}}, TestType{.max_iterations = 20});
  test::check_regressor<double>(nr::MlpRegressor{.hidden = {6, 5}}, TestType{.max_iterations = 40});
}

TEMPLATE_TEST_CASE("a second-order trainer reaches target_loss identically at any thread count", "", nr::Bfgs,
                   nr::Lbfgs, nr::LevenbergMarquardt, nr::HybridBfgs) {
  const auto data = make_friedman_data(3000);
  nr::MlpRegressor learner{.validation_fraction = 0, .target_loss = 0.005};
  const auto fit = [&] { return learner.fit(data, TestType{}); };
  const auto model = test::run_with_threads(1, fit);
  CHECK(model.report().stop_reason == nr::StopReason::target_reached);
  CHECK(model.network().parameter_count() == 141);
  CHECK(test::run_with_threads(3, fit).predict(data.x) == model.predict(data.x));
}

TEMPLATE_TEST_CASE("on_progress stops a second-order trainer", "", nr::Bfgs, nr::Lbfgs, nr::LevenbergMarquardt,
                   nr::HybridBfgs) {
  const auto data = make_friedman_data(3000);
  const nr::MlpRegressor learner{.validation_fraction = 0};
  const auto stopped =
      learner.fit(data, TestType{}, {.on_progress = [](const nr::Progress& point) { return point.epoch < 2; }});
  CHECK(stopped.report().stop_reason == nr::StopReason::stopped_by_user);
}

TEMPLATE_TEST_CASE("a second-order trainer fits the weighted mean to constant inputs", "", nr::Bfgs, nr::Lbfgs,
                   nr::LevenbergMarquardt, nr::HybridBfgs) {
  const nr::RegressionData<double> constant{Matrix<double>::Zero(2, 1), Matrix<double>{{0}, {10}},
                                            VectorXd{{3, 1}}};
  CHECK_THAT(nr::MlpRegressor{}.fit(constant, TestType{}).predict(constant.x)(0), WithinRel(2.5, 1e-6));
  CHECK_THAT(nr::MlpRegressor{.hidden = {}}.fit(constant, TestType{}).predict(constant.x)(0), WithinRel(2.5, 1e-6));
}

TEMPLATE_TEST_CASE("a second-order trainer converges at a saddle point", "", nr::Bfgs, nr::Lbfgs,
                   nr::LevenbergMarquardt, nr::HybridBfgs) {
  const auto data = make_friedman_data(3000);
  const nr::MlpRegressor learner{.validation_fraction = 0};
  const nr::MlpRegressorModel<double> zeros(nr::Network<double>(5, {{3, nr::Tanh{}}, {1}}));  // a saddle point
  const auto resumed = learner.resume(zeros, data, TestType{});
  CHECK(resumed.report().stop_reason == nr::StopReason::converged);
  CHECK_THAT(resumed.predict(data.x)(0), WithinRel(data.y.mean(), 1e-6));
}

TEST_CASE("MlpClassifier::fit rejects an unsuitable second-order trainer and names an alternative") {
  const auto data = test::make_blobs<float>(40, 3, 2);
  const nr::MlpClassifier large_learner{.hidden = {100, 100}};
  test::check_error([&] { large_learner.fit(data, nr::Bfgs{}); }, {"3000", "10601", "Lbfgs"});
  test::check_error([&] { large_learner.fit(data, nr::HybridBfgs{}); }, {"HybridBfgs", "Lbfgs"});
  test::check_error([&] { large_learner.fit(data, nr::LevenbergMarquardt{}); }, {"LevenbergMarquardt", "Lbfgs"});
  test::check_error([&] { nr::MlpClassifier{.loss = nr::Loss::cross_entropy}.fit(data, nr::HybridBfgs{}); },
                    {"chi-squared", "Bfgs"});
  test::check_error([&] { nr::MlpClassifier{.output_activation = nr::Sigmoid{}}.fit(data, nr::HybridBfgs{}); },
                    {"linear", "Bfgs"});
  test::check_error([&] { nr::MlpClassifier{.dropout = 0.1}.fit(data, nr::Lbfgs{}); }, {"dropout", "Adam"});
}

TEST_CASE("HybridBfgs reaches a quarter of the loss of Bfgs in 50 iterations", "[long]") {
  const auto data = make_friedman_data(5000);
  const auto get_median_loss = [&](const auto& trainer) {
    std::vector<double> losses;
    for (nr::MlpRegressor learner{.validation_fraction = 0}; learner.seed < 5; ++learner.seed) {
      losses.push_back(learner.fit(data, trainer).report().training_loss.back());
    }
    return nr::detail::compute_quantile(losses, 0.5);
  };
  CHECK(get_median_loss(nr::HybridBfgs{.max_iterations = 50}) <=
        get_median_loss(nr::Bfgs{.max_iterations = 50}) / 4);
}

TEST_CASE("Bfgs exceeds TMVA's published AUC on the MAGIC events") {
  if (!test::has_real_data()) return;
  const test::SuiteTable<float> table("magic");
  const auto compute_auc = [&](const auto& trainer) {
    const auto model = nr::MlpClassifier{.hidden = {20}, .activation = nr::Tanh{}}.fit(table.training, trainer);
    return nr::roc_auc(table.test.y, model.decision_function(table.test.x));
  };
  CHECK(compute_auc(nr::Bfgs{.max_iterations = 200}) > 0.9276);
}

TEST_CASE("the default MlpClassifier reaches an AUC of 0.9 on the weighted Higgs events") {
  if (!test::has_real_data()) return;
  const nr::LabeledData<float> events = test::read_higgs_events();
  const nr::Split split = nr::split_rows(events.y, {.test_fraction = 0.3});
  const auto test_data = events.subset(split.test);
  const auto model = nr::MlpClassifier{}.fit(events.subset(split.training));
  CHECK(nr::roc_auc(test_data.y, model.decision_function(test_data.x), test_data.weights) >= 0.90);
}
