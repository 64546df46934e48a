// N((0, 0), I) against N((2, 0), 4 I). The classes overlap, so even the best rule errs on 18.49% of the rows.
#include <print>

#include <neurite/neurite.hpp>

#include "common/example.hpp"

namespace {

nr::LabeledData<float> sample_data(nr::Index row_count, nr::Random& random) {
  nr::LabeledData<float> data{nr::Matrix<float>(row_count, 2), Eigen::VectorXi(row_count)};
  for (nr::Index i = 0; i < row_count; ++i) {
    const auto label = static_cast<int>(i % 2);
    data.y[i] = label;
    data.x(i, 0) = static_cast<float>(2 * label + (1 + label) * random.normal());
    data.x(i, 1) = static_cast<float>((1 + label) * random.normal());
  }
  return data;
}

}  // namespace

int main() {
  nr::Random random(1);
  const auto training = sample_data(10'000, random);
  const auto test = sample_data(200'000, random);
  const auto print_result = [&](const char* name, const Eigen::VectorXi& predicted) {
    std::println("{:11} {:.4f}", name, 1 - nr::accuracy(test.y, predicted));
  };

  // The two densities are equal on a circle.
  const Eigen::ArrayXf squared_distances =
      (test.x.rowwise() - Eigen::RowVector2f(-2.0F / 3, 0)).rowwise().squaredNorm();
  std::println("Test error");
  print_result("Bayes rule", (squared_distances > 16.0F / 9 + 8 * std::log(4.0F) / 3).cast<int>());
  print_result("MLP", nr::MlpClassifier{.hidden = {16}}.fit(training).predict(test.x));
  print_result("k-NN, k=25", nr::KnnClassifier{.k = 25}.fit(training).predict(test.x));
  print_result("1-NN", nr::KnnClassifier{.k = 1}.fit(training).predict(test.x));
  print_result("perceptron", nr::Perceptron{}.fit(training).predict(test.x));
}
