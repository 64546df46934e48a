// Mine or rock, from a sonar return in 60 bands. With only 208 rows, one test set says little, so this
// cross-validates.
#include <print>

#include <neurite/io/csv.hpp>
#include <neurite/neurite.hpp>

#include "common/example.hpp"

int main() {
  const auto returns = nr::read_csv(example::get_data_path("sonar.csv")).labeled<float>("object", {"mine", "rock"});
  std::println("Accuracy over 10 folds, with its standard error");
  const auto print_result = [&](const char* name, const auto& learner) {
    const nr::Scores scores = nr::cross_validate(learner, returns, {.folds = 10});
    std::println("{:11} {:4.1f}% +- {:.1f}", name, 100 * scores.mean(), 100 * scores.deviation() / std::sqrt(10));
  };
  print_result("perceptron", nr::Perceptron{.scaling = nr::Scaling::standard});
  print_result("MLP", nr::MlpClassifier{});
  print_result("RBF", nr::RbfClassifier{});
  print_result("PNN", nr::Pnn{});
  print_result("1-NN", nr::KnnClassifier{.k = 1, .scaling = nr::Scaling::standard});
}
