#include "cli/fit.hpp"

#include <neurite/tabular/auto.hpp>

namespace cli {
namespace {

namespace nr = neurite;
using Model = nr::TableModel<float>;

template <class Learner, class Data>
Model fit_mlp(const nr::TablePlan& plan, std::span<const nr::Index> rows, const LearnerSettings& settings,
              const nr::FitOptions<Data>& fit_options) {
  const std::map<std::string, nr::Activation> activations_by_name{
      {"relu", nr::Relu{}}, {"leaky-relu", nr::LeakyRelu{}}, {"silu", nr::Silu{}},
      {"tanh", nr::Tanh{}}, {"sigmoid", nr::Sigmoid{}},      {"linear", nr::Linear{}}};
  std::vector<nr::Activation> activations;
  activations.reserve(settings.activations.size());
  for (const std::string& name : settings.activations) activations.push_back(activations_by_name.at(name));
  const Learner learner{
      .hidden = settings.hidden ? nr::HiddenLayers(*settings.hidden) : nr::HiddenLayers::automatic(),
      .activation = activations,
      .weight_decay = settings.weight_decay,
      .dropout = settings.dropout,
      .seed = settings.seed};
  const auto fit_with_trainer = [&](auto trainer) {
    if constexpr (nr::FirstOrderOptimizer<decltype(trainer)>) {
      trainer.learning_rate = settings.learning_rate;
      trainer.batch_size = settings.batch_size;
      trainer.epochs = settings.epochs;
    } else {
      trainer.max_iterations = settings.epochs.value_or(trainer.max_iterations);
    }
    return plan.fit(rows, learner, trainer, fit_options);
  };
  if (settings.trainer == "sgd") return fit_with_trainer(nr::Sgd{});
  if (settings.trainer == "bfgs") return fit_with_trainer(nr::Bfgs{});
  if (settings.trainer == "lbfgs") return fit_with_trainer(nr::Lbfgs{});
  if (settings.trainer == "lm") return fit_with_trainer(nr::LevenbergMarquardt{});
  if (settings.trainer == "hybrid") return fit_with_trainer(nr::HybridBfgs{});
  return fit_with_trainer(nr::Adam{});
}

template <class Data, class Mlp, class Knn, class Rbf, class Kernel, class Auto>
Model fit_task(const nr::TablePlan& plan, std::span<const nr::Index> rows, const LearnerSettings& settings,
               const nr::ProgressCallback& on_progress) {
  const std::map<std::string, nr::Metric> metrics{{"euclidean", nr::Metric::euclidean},
                                                  {"manhattan", nr::Metric::manhattan},
                                                  {"chebyshev", nr::Metric::chebyshev},
                                                  {"cosine", nr::Metric::cosine}};
  if (settings.model == "knn") return plan.fit(rows, Knn{.k = settings.k, .metric = metrics.at(settings.metric)});
  if (settings.model == "rbf")
    return plan.fit(rows, Rbf{.centers = settings.centers, .width = settings.width, .seed = settings.seed});
  if (settings.model == "pnn") return plan.fit(rows, Kernel{.width = settings.width});
  if (settings.model == "auto")
    return plan.fit(
        rows, Auto{.time_budget = settings.time_budget, .exportable = settings.exportable, .seed = settings.seed},
        on_progress);
  return fit_mlp<Mlp, Data>(plan, rows, settings, {.on_progress = on_progress});
}

}  // namespace

Model fit(const nr::TablePlan& plan, std::span<const nr::Index> rows, const LearnerSettings& settings,
          const nr::ProgressCallback& on_progress) {
  const bool is_classification = plan.task() == nr::TableTask::classify;
  if (settings.model == "perceptron") {
    if (!is_classification)
      throw UsageError(
          "a perceptron only classifies, and the task is regression; --model mlp --hidden 0 fits a line");
    return plan.fit(
        rows, nr::Perceptron{.epochs = settings.epochs.value_or(nr::Perceptron{}.epochs), .seed = settings.seed},
        on_progress);
  }
  return is_classification
             ? fit_task<nr::LabeledData<float>, nr::MlpClassifier, nr::KnnClassifier, nr::RbfClassifier, nr::Pnn,
                        nr::AutoClassifier>(plan, rows, settings, on_progress)
             : fit_task<nr::RegressionData<float>, nr::MlpRegressor, nr::KnnRegressor, nr::RbfRegressor, nr::Grnn,
                        nr::AutoRegressor>(plan, rows, settings, on_progress);
}

}  // namespace cli
