// Three models tell malignant from benign breast tumors, from 30 measurements of the cell nuclei.
#include <print>

#include <neurite/io/csv.hpp>
#include <neurite/neurite.hpp>

#include "common/example.hpp"

int main() {
  const auto data = nr::read_csv(example::get_data_path("breast_cancer.csv"))
                        .labeled<float>("diagnosis", {"benign", "malignant"});
  const nr::Split split = nr::split_rows(data);
  const auto training = data.subset(split.training);
  const auto test = data.subset(split.test);
  std::println("Wisconsin breast cancer: {} rows to train on, {} to test. SIMD: {}, threads: {}\n", training.rows(),
               test.rows(), nr::simd_level(), nr::max_threads());

  std::println("{:12} {:>9} {:>7} {:>18} {:>10} {:>11}", "model", "accuracy", "AUC", "malignant found", "train ms",
               "predict ms");
  const auto print_result = [&](const char* name, const auto& learner) {
    example::Stopwatch stopwatch;
    const auto model = learner.fit(training);
    const double training_time = stopwatch.restart();
    const Eigen::VectorXi predicted = model.predict(test.x);
    const double prediction_time = stopwatch.restart();
    constexpr int malignant = 1;  // text labels are numbered in alphabetical order
    std::println("{:12} {:8.1f}% {:7.3f} {:17.1f}% {:10.2f} {:11.3f}", name, 100 * nr::accuracy(test.y, predicted),
                 nr::roc_auc(test.y, model.decision_function(test.x)),
                 100 * nr::recall(test.y, predicted, malignant), training_time, prediction_time);
  };
  print_result("perceptron", nr::Perceptron{.scaling = nr::Scaling::standard});
  print_result("MLP", nr::MlpClassifier{});
  print_result("k-NN", nr::KnnClassifier{.k = 5, .scaling = nr::Scaling::standard});
}
