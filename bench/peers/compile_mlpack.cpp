// The program whose compile time is measured: train a network with mlpack, and predict.
#include <mlpack/core.hpp>
#include <mlpack/methods/ann.hpp>

int main() {
  const arma::fmat x(28, 1000, arma::fill::randn);
  const arma::fmat labels = arma::conv_to<arma::fmat>::from(x.row(0) > 0);
  mlpack::FFN<mlpack::NegativeLogLikelihoodType<arma::fmat>, mlpack::GlorotInitialization, arma::fmat> network;
  network.Add<mlpack::Linear<arma::fmat>>(64);
  network.Add<mlpack::ReLU<arma::fmat>>();
  network.Add<mlpack::Linear<arma::fmat>>(2);
  network.Add<mlpack::LogSoftMax<arma::fmat>>();
  ens::Adam adam;
  network.Train(x, labels, adam);
  arma::fmat outputs;
  network.Predict(x, outputs);
  return outputs.is_finite() ? 0 : 1;
}
