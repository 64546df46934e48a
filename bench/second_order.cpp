// The time that each trainer takes to bring chi-squared down to a target: the median of five seeds.
#include <chrono>

#include <neurite/detail/data/column_statistics.hpp>
#include <neurite/models/mlp.hpp>

#include "workload.hpp"

namespace bench {
namespace {

struct Problem {
  nr::RegressionData<double> data;
  std::vector<Index> hidden;
  double target_loss;
};

/// Friedman's first problem, without noise, standardized.
nr::RegressionData<double> make_friedman_data() {
  const nr::Matrix<double> x = make_uniform<double>(5000, 5);
  const auto get_column = [&](Index j) { return x.col(j).array(); };
  const nr::Matrix<double> y = 10 * (std::numbers::pi * get_column(0) * get_column(1)).sin() +
                               20 * (get_column(2) - 0.5).square() + 10 * get_column(3) + 5 * get_column(4);
  return {nr::Scaler<double>::fit(x).transform(x), nr::Scaler<double>::fit(y).transform(y)};
}

/// A table's classes as 0/1 targets: one column for two classes.
nr::RegressionData<double> read_indicator_targets(const std::string& name) {
  const auto table = read_suite_table<double>(name);
  const int class_count = table.y.maxCoeff() + 1;
  const auto is_class = [&](Index i, Index k) { return table.y[i] == (class_count == 2 ? 1 : k) ? 1.0 : 0.0; };
  return {table.x, nr::Matrix<double>::NullaryExpr(table.rows(), class_count == 2 ? 1 : class_count, is_class)};
}

Problem make_magic_problem() { return {read_indicator_targets("magic"), {20}, 0.0460}; }
Problem make_friedman_problem() { return {make_friedman_data(), {20}, 4e-5}; }
Problem make_precise_friedman_problem() { return {make_friedman_data(), {20}, 1e-6}; }
Problem make_deep_friedman_problem() { return {make_friedman_data(), {16, 16}, 4e-5}; }
Problem make_pendigits_problem() { return {read_indicator_targets("pendigits"), {40}, 0.05}; }

template <class Trainer>
bool register_time_to_loss(const std::string& name, Problem (*make_problem)(), Trainer trainer) {
  const auto body = [=](State& state) {
    const Problem problem = make_problem();
    while (state.KeepRunning()) {
      nr::MlpRegressor learner{.hidden = problem.hidden,
                               .activation = nr::Tanh{},
                               .scaling = nr::Scaling::none,
                               .weight_decay = 0,
                               .dropout = 0,
                               .validation_fraction = 0,
                               .target_loss = problem.target_loss};
      std::vector<double> seconds;
      std::vector<double> epochs;
      for (; learner.seed < 5; ++learner.seed) {
        const auto start = std::chrono::steady_clock::now();
        const nr::TrainingReport report = learner.fit(problem.data, trainer).report();
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        seconds.push_back(report.stop_reason == nr::StopReason::target_reached ? elapsed.count() : HUGE_VAL);
        epochs.push_back(static_cast<double>(report.epochs));
      }
      std::sort(seconds.begin(), seconds.end());
      if (std::isinf(seconds[2])) throw nr::Error("most seeds did not reach the target");
      state.SetIterationTime(seconds[2]);
      state.counters["iterations"] = nr::detail::compute_quantile(epochs, 0.5);
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), skip_on_error(body))
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMillisecond);
  return true;
}

bool register_all_trainers(const std::string& name, Problem (*make_problem)()) {
  return register_time_to_loss(name + "/Adam", make_problem, nr::Adam{.learning_rate = 0.01, .epochs = 500}) &&
         register_time_to_loss(name + "/Bfgs", make_problem, nr::Bfgs{.max_iterations = 3000}) &&
         register_time_to_loss(name + "/Lbfgs", make_problem, nr::Lbfgs{.max_iterations = 3000}) &&
         register_time_to_loss(name + "/LevenbergMarquardt", make_problem,
                               nr::LevenbergMarquardt{.max_iterations = 300}) &&
         register_time_to_loss(name + "/HybridBfgs", make_problem, nr::HybridBfgs{.max_iterations = 3000});
}

const bool registered[] = {
    register_time_to_loss("T6/neurite", make_magic_problem, nr::HybridBfgs{.max_iterations = 3000}),
    register_time_to_loss("T7/neurite", make_friedman_problem, nr::Bfgs{.max_iterations = 3000}),
    register_all_trainers("trainers/magic", make_magic_problem),
    register_all_trainers("trainers/friedman", make_friedman_problem),
    register_all_trainers("trainers/friedman_precise", make_precise_friedman_problem),
    register_all_trainers("trainers/friedman_deep", make_deep_friedman_problem),
    register_all_trainers("trainers/pendigits", make_pendigits_problem),
};

}  // namespace
}  // namespace bench
