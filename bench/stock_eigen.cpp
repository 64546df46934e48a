// The same network steps written with Eigen's own products: the baseline that the kernels must beat under any
// flags.
#include <cmath>
#include <vector>

#include "workload.hpp"

namespace bench {
namespace {

using FloatMatrix = nr::Matrix<float>;

struct Parameter {
  FloatMatrix value;
  FloatMatrix first_moment = FloatMatrix::Zero(value.rows(), value.cols());
  FloatMatrix second_moment = first_moment;
  FloatMatrix gradient = first_moment;

  void apply_adam_step(float rate) {
    first_moment = 0.9F * first_moment + 0.1F * gradient;
    second_moment = 0.999F * second_moment + 0.001F * gradient.cwiseAbs2();
    value.array() -= rate * first_moment.array() / (second_moment.array().sqrt() + 1e-8F);
  }
};

/// ReLU layers and a softmax.
class StockNetwork {
 public:
  explicit StockNetwork(const std::vector<Index>& widths) : activations_(widths.size()) {
    for (std::size_t l = 0; l + 1 < widths.size(); ++l) {
      weights_.push_back({make_gaussian(widths[l], widths[l + 1], l) / std::sqrt(static_cast<float>(widths[l]))});
      biases_.push_back({FloatMatrix::Zero(1, widths[l + 1])});
    }
  }

  FloatMatrix& get_input() { return activations_[0]; }

  FloatMatrix& forward() {
    for (std::size_t l = 0; l < weights_.size(); ++l) {
      activations_[l + 1].noalias() = activations_[l] * weights_[l].value;
      activations_[l + 1].rowwise() += biases_[l].value.row(0);
      if (l + 1 < weights_.size()) activations_[l + 1] = activations_[l + 1].cwiseMax(0);
    }
    FloatMatrix& outputs = activations_.back();
    per_row_ = outputs.rowwise().maxCoeff();
    outputs.colwise() -= per_row_;
    outputs = outputs.array().exp();
    per_row_ = outputs.rowwise().sum();
    outputs.array().colwise() /= per_row_.array();
    return outputs;
  }

  void train_step(const Eigen::VectorXi& labels) {
    FloatMatrix& outputs = forward();
    for (Index i = 0; i < outputs.rows(); ++i) outputs(i, labels[i]) -= 1;
    outputs /= static_cast<float>(outputs.rows());
    for (std::size_t l = weights_.size(); l-- > 0;) {
      weights_[l].gradient.noalias() = activations_[l].transpose() * activations_[l + 1];
      biases_[l].gradient = activations_[l + 1].colwise().sum();
      if (l > 0) {
        delta_.noalias() = activations_[l + 1] * weights_[l].value.transpose();
        activations_[l] = delta_.cwiseProduct(activations_[l].cwiseSign());
      }
      weights_[l].apply_adam_step(0.001F);
      biases_[l].apply_adam_step(0.001F);
    }
  }

 private:
  std::vector<Parameter> weights_;
  std::vector<Parameter> biases_;
  std::vector<FloatMatrix> activations_;
  FloatMatrix delta_;
  Eigen::VectorXf per_row_;
};

void time_stock_epoch(State& state, const nr::LabeledData<float>& data, const std::vector<Index>& widths,
                      Index batch_size) {
  measure(state, [&] {
    StockNetwork network(widths);
    std::vector<Index> order = nr::detail::make_index_range(data.rows());
    nr::Random().shuffle(order);
    for (Index first = 0; first < data.rows(); first += batch_size) {
      const auto batch = data.subset(std::span(order).subspan(first, std::min(batch_size, data.rows() - first)));
      network.get_input() = batch.x;
      network.train_step(batch.y);
    }
    return network;
  });
}

void time_stock_prediction(State& state, const FloatMatrix& x, const std::vector<Index>& widths) {
  StockNetwork network(widths);
  measure(state, [&] {
    FloatMatrix probabilities(x.rows(), widths.back());
    for (Index first = 0; first < x.rows(); first += 512) {
      const Index count = std::min<Index>(512, x.rows() - first);
      network.get_input() = x.middleRows(first, count);
      probabilities.middleRows(first, count) = network.forward();
    }
    return probabilities;
  });
}

const bool registered[] = {
    register_workload(
        "T1/stock Eigen",
        [](State& state) { time_stock_epoch(state, make_two_classes(100'000, 28), {28, 64, 64, 2}, 32); }),
    register_workload(
        "T2/stock Eigen",
        [](State& state) { time_stock_epoch(state, make_two_classes(100'000, 28), {28, 64, 64, 2}, 256); }),
    register_workload(
        "T3/stock Eigen",
        [](State& state) { time_stock_epoch(state, get_fashion_training_set(), {784, 256, 10}, 128); }),
    register_workload(
        "P1/stock Eigen", [](State& state) { time_stock_prediction(state, make_gaussian(1, 28), {28, 64, 64, 2}); },
        benchmark::kNanosecond),
    register_workload(
        "P2/stock Eigen",
        [](State& state) { time_stock_prediction(state, make_gaussian(100'000, 28), {28, 64, 64, 2}); }),
    register_workload(
        "P3/stock Eigen",
        [](State& state) { time_stock_prediction(state, get_fashion_training_set().x, {784, 256, 10}); }),
};

}  // namespace
}  // namespace bench
