// Test errors with default options, over a directory of NAME.train.csv, NAME.test.csv and baselines.csv.
//
// Usage: neurite-accuracy DIRECTORY [mlp|auto]
#include <chrono>
#include <cstdio>
#include <print>

#include <neurite/io/csv.hpp>
#include <neurite/neurite.hpp>

namespace {

namespace nr = neurite;
using nr::Index;

constexpr int seed_count = 3;

struct Result {
  double error = 0;
  double standard_error = 0;  // of one seed's error, from the size of the test set
  double log_loss = 0;
  double seconds = 0;
};

template <class Classifier, class Regressor>
Result measure_test_error(const nr::Table& training, const nr::Table& test, bool is_classification) {
  Result mean;
  for (std::uint64_t seed = 0; seed < seed_count; ++seed) {
    const auto start = std::chrono::steady_clock::now();
    const nr::TableOptions options{.targets = {"target"}};
    const auto model = is_classification ? nr::fit_table(training, options, Classifier{.seed = seed})
                                         : nr::fit_table(training, options, Regressor{.seed = seed});
    mean.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / seed_count;
    const nr::EvaluationResult outcomes = nr::evaluate(model, test);
    const std::vector<nr::TableScore> scores = outcomes.scores(model.schema());
    const double error = is_classification ? 1 - scores[0].value : scores[0].value;
    const Eigen::ArrayXd squared_errors = (outcomes.predictions.col(0) - outcomes.targets.col(0)).array().square();
    const double variance = is_classification
                                ? error * (1 - error)
                                : (squared_errors - squared_errors.mean()).square().mean() / (4 * error * error);
    mean.error += error / seed_count;
    mean.standard_error += std::sqrt(variance / static_cast<double>(test.rows())) / seed_count;
    mean.log_loss += is_classification ? scores[1].value / seed_count : 0;
  }
  return mean;
}

template <class Classifier, class Regressor>
void print_comparison(const std::filesystem::path& directory, const char* learner,
                      const std::vector<std::string>& peers) {
  const nr::Table baselines = nr::read_csv(directory / "baselines.csv");
  std::println("| Table | {} | Baseline | Ratio | Allowed | Log loss | Seconds |\n|---|---|---|---|---|---|---|",
               learner);
  double log_ratio_sum = 0;
  double seconds = 0;
  for (Index row = 0; row < baselines.rows(); ++row) {
    const std::string name = baselines.column("table").text(row);
    const bool is_classification = baselines.column("task").text(row) == "classify";
    const Result result = measure_test_error<Classifier, Regressor>(nr::read_csv(directory / (name + ".train.csv")),
                                                                    nr::read_csv(directory / (name + ".test.csv")),
                                                                    is_classification);
    const double baseline = baselines.numbers<double>(peers).row(row).minCoeff();
    const double max_ratio = 1.15 + 2 * result.standard_error / baseline;
    std::println("| {} | {:.4f} | {:.4f} | {:.3f} | {:.2f}{} | {} | {:.2f} |", name, result.error, baseline,
                 result.error / baseline, max_ratio, result.error / baseline > max_ratio ? ", missed" : "",
                 is_classification ? std::to_string(result.log_loss).substr(0, 5).c_str() : "", result.seconds);
    std::fflush(stdout);
    log_ratio_sum += std::log(result.error / baseline);
    seconds += result.seconds;
  }
  std::println("\nGeometric mean of the ratios: {:.3f}. Total time: {:.2f} s on {} threads.\n",
               std::exp(log_ratio_sum / static_cast<double>(baselines.rows())), seconds, nr::max_threads());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw nr::Error("usage: neurite-accuracy DIRECTORY [mlp|auto]");
  const std::string selection = argc > 2 ? argv[2] : "";
  if (selection != "auto") print_comparison<nr::MlpClassifier, nr::MlpRegressor>(argv[1], "Default MLP", {"mlp"});
  if (selection != "mlp")
    print_comparison<nr::AutoClassifier, nr::AutoRegressor>(argv[1], "auto", {"mlp", "boosting", "forest"});
} catch (const nr::Error& error) {
  std::println(stderr, "{}", error.what());
  return 1;
}
