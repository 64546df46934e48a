// A network's outputs and loss in plain loops over doubles: the reference for the kernels.
#pragma once

#include <neurite/network/loss.hpp>
#include <neurite/network/network.hpp>
#include <neurite/neurons/apply.hpp>

#include "support/helpers.hpp"

namespace test {

template <class T>
Matrix<double> compute_reference_outputs(const nr::Network<T>& network, Matrix<double> values) {
  for (Index l = 0; l < network.depth(); ++l) {
    const auto weights = network.weights(l);
    Matrix<double> preactivations(values.rows(), weights.rows());
    for (Index i = 0; i < preactivations.rows(); ++i) {
      for (Index k = 0; k < preactivations.cols(); ++k) {
        // Raw pointers keep this loop fast without optimization.
        const T* weight_row = weights.row(k).data();
        const double* inputs = &values(i, 0);
        double sum = network.bias(l)[k];
        for (Index j = 0, input_count = weights.cols(); j < input_count; ++j) sum += weight_row[j] * inputs[j];
        preactivations(i, k) = sum;
      }
    }
    values = network.activation(l).visit(
        [&](const auto& f) -> Matrix<double> { return nr::activate(f, preactivations); });
  }
  return values;
}

/// The weighted mean loss plus weight_decay / 2 times the squared weights.
inline double compute_reference_objective(const nr::Network<double>& network,
                                          const nr::RegressionData<double>& data, nr::Loss loss,
                                          double weight_decay) {
  const Eigen::ArrayXXd y = compute_reference_outputs(network, data.x);
  const Eigen::ArrayXXd t = data.y;
  Eigen::ArrayXXd losses = (y - t).square() / 2;
  if (loss == nr::Loss::cross_entropy) losses = -t * y.log();
  if (loss == nr::Loss::cross_entropy && network.output_activation().is<nr::Sigmoid>())
    losses -= (1 - t) * (1 - y).log();
  double objective = losses.rowwise().sum().matrix().dot(data.weights) / data.weights.sum();
  for (Index l = 0; l < network.depth(); ++l) objective += weight_decay / 2 * network.weights(l).squaredNorm();
  return objective;
}

/// Calls check(weight, other) with each weight and bias of `network`, and the one in the same position in
/// `other_network`.
template <class Check>
void for_each_parameter(nr::Network<double>& network, const nr::Network<double>& other_network,
                        const Check& check) {
  for (Index l = 0; l < network.depth(); ++l) {
    for (Index k = 0; k < network.bias(l).size(); ++k) {
      check(network.bias(l)[k], other_network.bias(l)[k]);
      for (Index j = 0; j < network.weights(l).cols(); ++j)
        check(network.weights(l)(k, j), other_network.weights(l)(k, j));
    }
  }
}

/// The derivative of objective() with respect to `parameter`, by central differences.
template <class Objective>
double estimate_derivative(double& parameter, const Objective& objective) {
  const double before = parameter;
  parameter = before + 1e-6;
  const double above = objective();
  parameter = before - 1e-6;
  const double below = objective();
  parameter = before;
  return (above - below) / 2e-6;
}

template <class T>
nr::Network<T> make_random_network(Index inputs, const std::vector<nr::LayerShape>& shapes) {
  nr::Network<T> network(inputs, shapes);
  nr::Random random(5);
  network.randomize(random);
  return network;
}

}  // namespace test
