#include <array>

#include <neurite/neurons/neurons.hpp>

#include "support/helpers.hpp"

namespace {

/// Compares with the textbook formula, the derivative with finite differences, and arrays with scalars.
template <class T, class F, class Formula>
void check_activation(const F& f, const Formula& formula) {
  CAPTURE(F::name);
  const Eigen::Array<T, Eigen::Dynamic, 1> u = 2 * test::make_gaussian<T>(37, 1).col(0);
  const auto values = nr::activate(f, u);
  const auto derivatives = nr::derivative(f, u);
  for (Index i = 0; i < u.size(); ++i) {
    const double point = u[i];
    CHECK_THAT(values[i], WithinAbs(formula(point), 32 * test::epsilon<T>));
    CHECK_THAT(derivatives[i], WithinAbs((formula(point + 1e-6) - formula(point - 1e-6)) / 2e-6, 1e-5));
    CHECK(values[i] == nr::activate(f, u[i]));
    CHECK(derivatives[i] == nr::derivative(f, u[i]));
  }
  test::check_error([&] { nr::activate(f, test::nan<T>); }, {"finite"});
}

}  // namespace

TEMPLATE_TEST_CASE("activate and derivative follow each activation's formula", "", float, double) {
  using T = TestType;
  check_activation<T>(nr::Step{}, [](double u) { return u >= 0 ? 1.0 : 0.0; });
  check_activation<T>(nr::Sign{}, [](double u) { return u >= 0 ? 1.0 : -1.0; });
  check_activation<T>(nr::Linear{}, [](double u) { return u; });
  check_activation<T>(nr::PiecewiseLinear{}, [](double u) { return std::clamp(u + 0.5, 0.0, 1.0); });
  check_activation<T>(nr::PiecewiseLinear{-1, 2, -1, 2}, [](double u) { return std::clamp(u, -1.0, 2.0); });
  check_activation<T>(nr::Sigmoid{.slope = 2}, [](double u) { return 1 / (1 + std::exp(-2 * u)); });
  check_activation<T>(nr::Tanh{}, [](double u) { return std::tanh(u); });
  check_activation<T>(nr::MultiThreshold{{-1, 0, 1}},
                      [](double u) { return std::clamp(std::floor(u) + 2, 0.0, 3.0); });
  check_activation<T>(nr::Relu{}, [](double u) { return std::max(u, 0.0); });
  check_activation<T>(nr::LeakyRelu{0.3}, [](double u) { return std::max(u, 0.3 * u); });
  check_activation<T>(nr::Silu{}, [](double u) { return u / (1 + std::exp(-u)); });
}

TEMPLATE_TEST_CASE("activate is exact at thresholds and in saturation", "", float, double) {
  using T = TestType;
  CHECK(nr::activate(nr::Step{}, T{0}) == 1);
  CHECK(nr::activate(nr::Sign{}, T{0}) == 1);
  CHECK(nr::activate(nr::MultiThreshold{{1, 2}}, T{2}) == 2);
  CHECK_THAT(nr::activate(nr::LeakyRelu{0.3}, T{-2}), WithinRel(-0.6, 1e-6));
  for (const T u : {T{-1e4}, T{1e4}}) {
    CHECK(nr::activate(nr::Tanh{}, u) == (u > 0 ? 1 : -1));
    CHECK(nr::activate(nr::Sigmoid{}, u) == (u > 0 ? 1 : 0));
    CHECK(nr::derivative(nr::Tanh{}, u) == 0);
    CHECK(nr::derivative(nr::Sigmoid{}, u) == 0);
  }
  test::check_error([] { nr::activate(nr::Sigmoid{.slope = 0}, T{1}); }, {"Sigmoid::slope", "above 0"});
}

TEST_CASE("Softmax and its Jacobian-vector product follow their formulas") {
  const Matrix<double> u = test::make_gaussian<double>(19, 4);
  const Matrix<double> direction = test::make_gaussian<double>(19, 4, 2);
  const nr::Softmax f{.slope = 1.5};
  const Eigen::ArrayXXd exponentials = (1.5 * u).array().exp();
  CHECK(test::get_max_difference(nr::activate(f, u), exponentials.colwise() / exponentials.rowwise().sum()) <
        1e-15);
  const Matrix<double> numeric =
      (nr::activate(f, u + 1e-6 * direction) - nr::activate(f, u - 1e-6 * direction)) / 2e-6;
  CHECK(test::get_max_difference(nr::derivative(f, u, direction), numeric) < 1e-8);
  CHECK(nr::activate(nr::Softmax{}, Matrix<float>{{1000, 0}}) == Matrix<float>{{1, 0}});
}

TEST_CASE("to_m1 and to_m2 preserve a neuron's output") {
  const nr::M1Neuron<double, nr::Tanh, 2> fixed{.weights = {0.5, -2}, .bias = 0.25};
  const nr::M1Neuron<double, nr::Tanh> dynamic{.weights = Eigen::VectorXd{{0.5, -2}}, .bias = 0.25};
  const Eigen::Vector2d x(3, 1);
  CHECK_THAT(fixed(x), WithinRel(std::tanh(-0.25), 1e-6));
  CHECK(nr::to_m2(fixed).weights == Eigen::Vector3d(0.25, 0.5, -2));
  CHECK(nr::to_m2(fixed)(x) == fixed(x));
  CHECK(nr::to_m1(nr::to_m2(fixed))(x) == fixed(x));
  CHECK(nr::to_m1(nr::to_m2(dynamic))(x) == fixed(x));
}

TEST_CASE("M1Neuron rejects a wrong input count and NaN") {
  const nr::M1Neuron<double, nr::Tanh> dynamic{.weights = Eigen::VectorXd{{0.5, -2}}};
  test::check_error([&] { dynamic({1.0, 2.0, 3.0}); }, {"3 values", "2"});
  test::check_error([&] { dynamic({1.0, test::nan<double>}); }, {"input 1", "nan"});
}

TEST_CASE("ProbabilisticNeuron has the mean tanh(u / 2T)") {
  nr::ProbabilisticNeuron<double, 1> neuron{.bias = 0.6, .temperature = 0.5};
  nr::Random random;
  double sum = 0;
  for (int trial = 0; trial < 40'000; ++trial) sum += neuron({0.0}, random);
  CHECK_THAT(sum / 40'000, WithinAbs(std::tanh(0.6), 0.015));
  neuron.temperature = 0;
  CHECK(neuron({0.0}, random) == 1);
  neuron.bias = -1e-9;
  CHECK(neuron({0.0}, random) == -1);
}

TEST_CASE("MajorityNeuron outputs 0 on a tie") {
  const nr::MajorityNeuron majority;
  CHECK(majority(std::array{1, 1, 0}) == 1);
  CHECK(majority(std::array{1, 1, 0, 0}) == 0);
  test::check_error([&] { majority(std::array{1, 2}); }, {"input 1", "0 or 1"});
}
