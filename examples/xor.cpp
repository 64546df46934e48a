// XOR is not linearly separable, so the perceptron does not converge. One hidden layer is enough.
#include <print>

#include <neurite/models/mlp.hpp>
#include <neurite/models/perceptron.hpp>

#include "common/example.hpp"

int main() {
  const nr::Matrix<double> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const Eigen::Vector4i y(0, 1, 1, 0);
  const auto print_result = [&](const char* name, const auto& model) {
    const Eigen::VectorXi labels = model.predict(x);
    std::println("{:10} gives {} {} {} {}: {} of 4 right ({} after {} epochs)", name, labels[0], labels[1],
                 labels[2], labels[3], (labels.array() == y.array()).count(),
                 nr::to_string(model.report().stop_reason), model.report().epochs);
  };
  print_result("perceptron", nr::Perceptron{}.fit(x, y));
  print_result(
      "MLP", nr::MlpClassifier{.hidden = {8}, .activation = nr::Tanh{}, .target_loss = 0.01}.fit(x, y, nr::Bfgs{}));
}
