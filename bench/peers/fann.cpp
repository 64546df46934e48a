// FANN's incremental backpropagation.
#include <floatfann.h>

#include <memory>

#include "workload.hpp"

namespace bench {
namespace {

void time_fann_updates(State& state) {
  auto data = make_two_classes(100'000, 16);
  Eigen::VectorXf targets = data.y.cast<float>();
  measure(state, [&] {
    const std::unique_ptr<fann, decltype(&fann_destroy)> network(fann_create_standard(3, 16, 32, 1), fann_destroy);
    fann_set_activation_function_hidden(network.get(), FANN_SIGMOID);
    fann_set_activation_function_output(network.get(), FANN_SIGMOID);
    fann_set_train_error_function(network.get(), FANN_ERRORFUNC_LINEAR);
    fann_set_learning_rate(network.get(), 0.1F);
    for (Index row = 0; row < data.rows(); ++row) fann_train(network.get(), &data.x(row, 0), &targets[row]);
    return fann_get_MSE(network.get());
  });
}

const bool registered = register_workload("T4/FANN", time_fann_updates);

}  // namespace
}  // namespace bench
