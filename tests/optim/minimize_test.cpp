#include <neurite/optim/minimize.hpp>

#include "support/helpers.hpp"

namespace {

using Eigen::VectorXd;

/// Problems of More, Garbow and Hillstrom, as residuals whose least sum of squares is 0.
struct Problem {
  const char* name;
  VectorXd start;
  VectorXd (*residuals)(const VectorXd&);

  void operator()(const VectorXd& x, VectorXd& r, Matrix<double>& jacobian) const {
    r = residuals(x);
    jacobian.resize(r.size(), x.size());
    for (Index j = 0; j < x.size(); ++j) {
      const VectorXd step = VectorXd::Unit(x.size(), j) * 1e-6;
      jacobian.col(j) = (residuals(x + step) - residuals(x - step)) / 2e-6;
    }
  }
  double operator()(const VectorXd& x, VectorXd& gradient) const {
    VectorXd r;
    Matrix<double> jacobian;
    (*this)(x, r, jacobian);
    gradient = jacobian.transpose().lazyProduct(r);
    return r.squaredNorm() / 2;
  }
};

VectorXd compute_rosenbrock(const VectorXd& x) {
  VectorXd r(x.size());
  for (Index i = 0; i < x.size(); i += 2) r.segment(i, 2) << 10 * (x[i + 1] - x[i] * x[i]), 1 - x[i];
  return r;
}
VectorXd compute_beale(const VectorXd& x) {
  return VectorXd{
      {1.5 - x[0] * (1 - x[1]), 2.25 - x[0] * (1 - x[1] * x[1]), 2.625 - x[0] * (1 - std::pow(x[1], 3))}};
}
VectorXd compute_powell(const VectorXd& x) {
  return VectorXd{{x[0] + 10 * x[1], std::sqrt(5) * (x[2] - x[3]), std::pow(x[1] - 2 * x[2], 2),
                   std::sqrt(10) * std::pow(x[0] - x[3], 2)}};
}
VectorXd compute_wood(const VectorXd& x) {
  return VectorXd{{10 * (x[1] - x[0] * x[0]), 1 - x[0], std::sqrt(90) * (x[3] - x[2] * x[2]), 1 - x[2],
                   std::sqrt(10) * (x[1] + x[3] - 2), (x[1] - x[3]) / std::sqrt(10)}};
}
VectorXd identity(const VectorXd& x) { return x; }

const Problem quadratic_problem{"bowl", VectorXd::Zero(3), identity};

}  // namespace

TEMPLATE_TEST_CASE("minimize solves the More-Garbow-Hillstrom problems", "", nr::Bfgs, nr::Lbfgs,
                   nr::LevenbergMarquardt) {
  for (const Problem& problem :
       {Problem{"Rosenbrock", VectorXd{{-1.2, 1}}, compute_rosenbrock},
        Problem{"Rosenbrock in 20", Eigen::Vector2d(-1.2, 1).replicate(10, 1), compute_rosenbrock},
        Problem{"Beale", VectorXd{{1, 1}}, compute_beale},
        Problem{"Powell", VectorXd{{3, -1, 0, 1}}, compute_powell},
        Problem{"Wood", VectorXd{{-3, -1, -3, -1}}, compute_wood}}) {
    CAPTURE(problem.name);
    const auto result = nr::minimize(problem, problem.start, TestType{.max_iterations = 300});
    CHECK(result.stop_reason == nr::StopReason::converged);
    CHECK(result.value < 1e-10);
  }
}

TEMPLATE_TEST_CASE("minimize converges in no iterations from the minimum", "", nr::Bfgs, nr::Lbfgs,
                   nr::LevenbergMarquardt, nr::Sgd, nr::Adam) {
  const auto result = nr::minimize(quadratic_problem, quadratic_problem.start, TestType{});
  CHECK(result.stop_reason == nr::StopReason::converged);
  CHECK(result.iterations == 0);
  CHECK(result.x.isZero(0));
}

TEMPLATE_TEST_CASE("minimize reports the stop reason", "", nr::Bfgs, nr::Lbfgs, nr::LevenbergMarquardt) {
  const Problem problem{"", VectorXd{{-1.2, 1}}, compute_rosenbrock};
  CHECK(nr::minimize(problem, problem.start, TestType{.max_iterations = 3}).stop_reason ==
        nr::StopReason::iteration_limit);
  const auto stopped =
      nr::minimize(problem, problem.start, TestType{}, [](const auto& state) { return state.iterations < 2; });
  CHECK(stopped.stop_reason == nr::StopReason::stopped_by_user);
  CHECK(stopped.iterations == 2);
  test::check_error([&] { nr::minimize(problem, VectorXd{{test::nan<double>, 0}}, TestType{}); },
                    {"not finite at the start"});
}

TEMPLATE_TEST_CASE("minimize stops at the start if the gradient is wrong", "", nr::Bfgs, nr::Lbfgs) {
  const VectorXd start{{3}};
  const auto result = nr::minimize(
      [](const VectorXd& x, VectorXd& g) {
        g = -2 * x;
        return x.squaredNorm();
      },
      start, TestType{});
  CHECK(result.stop_reason == nr::StopReason::line_search_failed);
  CHECK(result.x == start);
}

TEMPLATE_TEST_CASE("minimize backtracks from a region where the objective is NaN", "", nr::Bfgs, nr::Lbfgs) {
  const VectorXd start{{3}};
  const auto barrier = [](const VectorXd& x, VectorXd& g) {
    g[0] = 100 - 1 / x[0];
    return 100 * x[0] - std::log(x[0]);
  };
  const auto result = nr::minimize(barrier, start, TestType{});
  CHECK(result.stop_reason == nr::StopReason::converged);
  CHECK_THAT(result.x[0], WithinRel(0.01, 1e-6));
}

TEMPLATE_TEST_CASE("minimize stays finite on an unbounded objective", "", nr::Bfgs, nr::Lbfgs) {
  const VectorXd start{{3}};
  const auto slope = nr::minimize(
      [](const VectorXd& x, VectorXd& g) {
        g[0] = 1;
        return x[0];
      },
      start, TestType{});
  CHECK(slope.stop_reason != nr::StopReason::converged);
  CHECK(slope.x.allFinite());
}

TEST_CASE("the line search satisfies the strong Wolfe conditions from any initial step") {
  const auto evaluate_line = [](double a) {
    return nr::detail::LinePoint{a, -a / (a * a + 2), (a * a - 2) / std::pow(a * a + 2, 2)};
  };
  for (const double initial_step : {1e-6, 1e-3, 0.1, 10.0, 1e3}) {
    const auto point = nr::detail::search_wolfe_step(evaluate_line(0), initial_step, evaluate_line);
    REQUIRE(point);
    CHECK(point->value <= 1e-4 * point->step * evaluate_line(0).slope);
    CHECK(std::abs(point->slope) <= -0.9 * evaluate_line(0).slope);
  }
}

TEST_CASE("minimize accepts a float objective with any optimizer") {
  const auto shifted = [](const Eigen::VectorXf& x, Eigen::VectorXf& g) {
    g = x.array() - 2;
    return 1 + g.squaredNorm() / 2;
  };
  const Eigen::VectorXf start = Eigen::VectorXf::LinSpaced(5, -1, 1);
  CHECK(nr::minimize(shifted, start).stop_reason == nr::StopReason::converged);
  CHECK((nr::minimize(shifted, start, nr::Adam{.learning_rate = 0.1}).x.array() - 2).abs().maxCoeff() < 1e-3);
  const auto diverged_result = nr::minimize(shifted, start, nr::Sgd{.learning_rate = 1e6});
  CHECK(diverged_result.stop_reason == nr::StopReason::diverged);
  CHECK(diverged_result.x.allFinite());
}
