// Test accuracy on Fashion-MNIST with standardized inputs, beside Table 3 of Xiao, Rasul and Vollgraf (2017).
#include <chrono>
#include <print>

#include <neurite/neurite.hpp>

#include "data.hpp"

namespace nr = neurite;

namespace {

/// Whether the accuracy, rounded as the paper's is, reaches it.
template <class Learner>
bool check_accuracy(const char* name, const Learner& learner, double published) {
  const auto& training = bench::get_fashion_training_set();
  const auto& test = bench::get_fashion_test_set();
  const auto start = std::chrono::steady_clock::now();
  const double accuracy = nr::accuracy(test.y, learner.fit(training).predict(test.x));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::println("| {} | {:.4f} | {:.3f} | {:.1f} |", name, accuracy, published, elapsed.count());
  return accuracy >= published - 0.0005;
}

}  // namespace

int main() {
  constexpr auto standard = nr::Scaling::standard;
  std::println("| Model | Accuracy | Published | Seconds |\n|---|---|---|---|");
  bool has_passed = check_accuracy("Perceptron", nr::Perceptron{.scaling = standard}, 0.782);
  has_passed &=
      check_accuracy("MLP, 100 ReLU units", nr::MlpClassifier{.hidden = {100}, .activation = nr::Relu{}}, 0.871);
  has_passed &= check_accuracy("5-NN, Euclidean", nr::KnnClassifier{.k = 5, .scaling = standard}, 0.849);
  has_passed &= check_accuracy(
      "5-NN, Manhattan", nr::KnnClassifier{.k = 5, .metric = nr::Metric::manhattan, .scaling = standard}, 0.852);
  return has_passed ? 0 : 1;
}
