// One hidden layer can approximate any smooth function: the error falls as the layer widens.
#include <print>

#include <neurite/evaluation/regression.hpp>
#include <neurite/models/mlp.hpp>

#include "common/example.hpp"

int main() {
  const auto compute_target = [](const Eigen::ArrayXd& x) -> Eigen::VectorXd {
    return (3 * x).sin() * (-x.square() / 8).exp() + 0.3 * (7 * x).cos();
  };
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(400, -3, 3);
  const Eigen::VectorXd test_x = Eigen::VectorXd::LinSpaced(399, -2.9925, 2.9925);
  const auto make_series = [&](std::string label, const Eigen::VectorXd& values, example::Mark mark) {
    example::Series series{std::move(label), {}, mark};
    for (nr::Index i = 0; i < test_x.size(); ++i) series.points.push_back({test_x[i], values[i]});
    return series;
  };

  example::Chart fits{
      "Fits of growing width", {"x"}, {"y"}, {make_series("", compute_target(test_x), example::Mark::dots)}};
  example::Chart errors{
      "Error between the training points", {"hidden units", true}, {"RMSE", true}, {{"Hybrid Linear-BFGS"}}};
  std::println("hidden units  test RMSE");
  for (const nr::Index width : {2, 4, 8, 16, 32}) {
    const auto model = nr::MlpRegressor{.hidden = {width}, .validation_fraction = 0}.fit(
        x, compute_target(x), nr::HybridBfgs{.max_iterations = 500});
    const Eigen::VectorXd fitted = model.predict(test_x);
    const double error = nr::rmse(compute_target(test_x), fitted);
    std::println("{:12}  {:.2e}", width, error);
    errors.series[0].points.push_back({static_cast<double>(width), error});
    if (width == 2 || width == 8 || width == 32)
      fits.series.push_back(make_series(std::format("{} units", width), fitted, example::Mark::line));
  }
  example::save_svg("approximation_fits", fits.render_svg());
  example::save_svg("approximation_errors", errors.render_svg());
}
