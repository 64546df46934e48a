// Models a simulated engine's fuel use from noisy test-bench runs, then finds the settings that use least at each
// load.
#include <print>

#include <neurite/data/split.hpp>
#include <neurite/evaluation/regression.hpp>
#include <neurite/models/mlp.hpp>
#include <neurite/optim/minimize.hpp>

#include "common/example.hpp"

namespace {

/// In g/kWh, from the load (0 to 1), the spark advance (degrees) and the air ratio. The model never sees this
/// formula.
double compute_fuel_use(const Eigen::RowVector3d& run) {
  const double spark = (run[1] - (34 - 16 * run[0])) / 12;
  const double air = (run[2] - (1.15 - 0.15 * run[0])) / 0.15;
  return 235 + 90 * std::exp(-4 * run[0]) + 22 * spark * spark + 14 * air * air + 9 * spark * air;
}

}  // namespace

int main() {
  nr::Random random(1);
  nr::RegressionData<double> runs{nr::Matrix<double>(800, 3), nr::Matrix<double>(800, 1)};
  for (nr::Index i = 0; i < runs.rows(); ++i) {
    runs.x.row(i) << random.uniform(0.1, 1), random.uniform(10, 40), random.uniform(0.85, 1.25);
    runs.y(i, 0) = compute_fuel_use(runs.x.row(i)) + 2 * random.normal();
  }
  const nr::Split split = nr::split_rows(runs);
  const auto model = nr::MlpRegressor{.hidden = {10}}.fit(runs.subset(split.training), nr::LevenbergMarquardt{});
  const auto test = runs.subset(split.test);
  std::println(
      "Test RMSE {:.2f} g/kWh; the bench's noise is 2.\n\nload  spark  air ratio  model  true use  at fixed "
      "settings",
      nr::rmse(test.y, model.predict(test.x)));

  auto predictor = model.predictor();
  for (const double load : {0.2, 0.4, 0.6, 0.8, 1.0}) {
    // tanh keeps the search inside the range that was measured; a model says nothing outside it.
    const auto to_settings = [&](const Eigen::VectorXd& u) {
      return Eigen::RowVector3d(load, 25 + 15 * std::tanh(u[0]), 1.05 + 0.2 * std::tanh(u[1]));
    };
    const auto predict_fuel_use = [&](const Eigen::VectorXd& u) { return predictor(to_settings(u))[0]; };
    const auto objective = [&](const Eigen::VectorXd& u, Eigen::VectorXd& gradient) {
      for (const int j : {0, 1})
        gradient[j] = (predict_fuel_use(u + 1e-5 * Eigen::Vector2d::Unit(j)) -
                       predict_fuel_use(u - 1e-5 * Eigen::Vector2d::Unit(j))) /
                      2e-5;
      return predict_fuel_use(u);
    };
    const auto minimum = nr::minimize(objective, Eigen::Vector2d::Zero(), nr::Bfgs{.gradient_tolerance = 1e-4});
    const Eigen::RowVector3d best = to_settings(minimum.x);
    std::println("{:4.1f}  {:5.1f}  {:9.3f}  {:5.1f}  {:8.1f}  {:17.1f}", load, best[1], best[2], minimum.value,
                 compute_fuel_use(best), compute_fuel_use({load, 25, 1.05}));
  }
}
