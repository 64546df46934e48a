// Definitions for models/mlp.hpp.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "neurite/data/split_options.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/splitting.hpp"
#include "neurite/detail/models/mlp_defaults.hpp"
#include "neurite/detail/models/mlp_fit.hpp"
#include "neurite/detail/models/trainer_handle.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/training/calibration.hpp"
#include "neurite/models/mlp.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// For a context without validation rows: trains copies of `untrained_network` on three quarters of the rows, and
/// adds their logits for the other quarter, until `calibrator` has enough samples or `on_progress` returns false.
template <Real T>
void add_out_of_fold_logits(LogitCalibrator<T>& calibrator, const Network<T>& untrained_network,
                            TrainingContext<T> context, const TrainerHandle<T>& trainer,
                            const ProgressCallback& on_progress) {
  constexpr int fold_count = 4;
  constexpr Index min_row_count = 20;
  constexpr Index sufficient_sample_count = 300;
  const Index row_count = context.training.x.rows;
  if (row_count < min_row_count) return;
  context.stopping_rules.on_progress = [&](Progress progress) {
    progress.epoch = progress.epoch_limit;  // the model itself has finished training
    return !on_progress || on_progress(progress);
  };
  DatasetView<T> held_out = context.training;
  std::vector<Split> folds = make_k_folds(row_count, context.training.class_indices,
                                          {fold_count, SplitKind::stratified, context.random.next()}, false);
  std::reverse(folds.begin(), folds.end());
  for (Split& fold : folds) {
    context.training.row_indices = std::move(fold.training);
    held_out.row_indices = std::move(fold.test);
    Network<T> network = untrained_network;
    const TrainingReport report = trainer.train_network(network, context);
    if (report.stop_reason == StopReason::stopped_by_user) return;
    calibrator.add_rows(network, held_out);
    if (calibrator.get_sample_count() >= sufficient_sample_count) return;
  }
}

/// Returns the learner's loss, or else cross-entropy if the output activation and the trainer support it.
inline Criterion resolve_classifier_criterion(const MlpClassifier& learner, const TrainerTraits& trainer,
                                              const std::optional<Activation>& output_activation) {
  const bool requires_chi_squared = trainer.is_least_squares || learner.error_margin > 0 ||
                                    (output_activation && !has_logits(*output_activation));
  return {learner.loss.value_or(requires_chi_squared ? Loss::chi_squared : Loss::cross_entropy),
          learner.error_margin};
}

inline LayerShape resolve_classifier_output_layer(const MlpClassifier& learner, Index class_count, Loss loss) {
  const Index unit_count = class_count == 2 && !learner.output_per_class ? 1 : class_count;
  Activation default_activation = unit_count == 1 ? Activation(Sigmoid{}) : Activation(Softmax{});
  if (loss == Loss::chi_squared) default_activation = Linear{};
  return {unit_count, learner.output_activation.value_or(default_activation)};
}

/// Returns each class's total weight divided by the largest total if training is to balance the classes, and
/// otherwise an empty vector.
template <Real T>
NEURITE_OUTLINE std::vector<T> compute_balancing_priors(const DatasetView<T>& dataset, Index class_count,
                                                        const Weights& weights,
                                                        std::optional<bool> balance_classes) {
  constexpr double min_prior = 1e-30;  // nonzero in float
  constexpr T imbalance_threshold = T{1} / 10;
  if (!balance_classes.value_or(weights.has_values())) return {};
  std::vector<double> totals(class_count);
  for (const Index row : dataset.row_indices) totals[dataset.class_indices[row]] += weights[row];
  const double max_total = *std::max_element(totals.begin(), totals.end());
  std::vector<T> priors;
  priors.reserve(class_count);
  for (const double total : totals)
    priors.push_back(static_cast<T>(total > 0 ? std::max(total / max_total, min_prior) : 1));
  const bool is_imbalanced = *std::min_element(priors.begin(), priors.end()) < imbalance_threshold;
  return balance_classes.has_value() || is_imbalanced ? priors : std::vector<T>();
}

/// `initial_model` is the model of a warm start, or null.
template <Real T>
MlpClassifierModel<T> fit_mlp_classifier(const MlpClassifier& learner, const MlpClassifierModel<T>* initial_model,
                                         const MatrixRef<T>& x, const Labels& y, const Weights& weights,
                                         const RowStructure& structure, const TrainerHandle<T>& trainer,
                                         const FitOptions<LabeledData<T>>& user_options) {
  const EffectiveFitOptions options(user_options);
  const bool is_warm_start = initial_model != nullptr;
  const bool has_validation_set = options.validation != nullptr;
  check_training_shapes(x, y.size(), weights);
  if (is_warm_start) check_column_count("x", x.rows(), x.cols(), initial_model->input_count());
  const Classes classes = is_warm_start ? Classes(initial_model->classes()) : Classes::from_labels(y);
  classes.check_at_least_two_classes();
  const std::vector<int> training_classes = classes.get_class_indices(y);
  const std::vector<int> validation_classes =
      has_validation_set ? classes.get_class_indices(options.validation->y) : std::vector<int>();

  MlpDefaults defaults = resolve_mlp_defaults(learner, trainer.get_traits(), is_warm_start, x.rows());
  const ClassImbalance imbalance(training_classes, classes.size());
  defaults.weight_decay *= imbalance.get_weight_decay_multiplier();
  AlignedVector<T> x_copy;
  TrainingContext<T> context =
      make_training_context(learner, defaults, x.read_all(x_copy), training_classes, {}, structure, options);
  if (has_validation_set) context.validation.class_indices = validation_classes;

  // Fitting a scaler also checks that x is finite, so a warm start fits one too.
  const Scaling scaling = is_warm_start ? Scaling::none : learner.scaling.value_or(defaults.scaling);
  const Scaler<T> fitted_scaler = Scaler<T>::fit("x", context.training.x, context.training.row_indices, scaling);
  const Scaler<T>& scaler = is_warm_start ? initial_model->scaler() : fitted_scaler;
  context.training.input_scaler = &scaler;
  context.validation.input_scaler = &scaler;

  const std::vector<T> priors =
      is_warm_start ? initial_model->class_factors()
                    : compute_balancing_priors(context.training, classes.size(), weights, learner.balance_classes);
  std::vector<double> class_weights = classes.get_class_weights("class_weights", learner.class_weights);
  for (std::size_t k = 0; k < priors.size(); ++k) class_weights[k] /= static_cast<double>(priors[k]);
  if (priors.empty() && learner.class_weights.empty()) class_weights.clear();

  context.is_warm_start = is_warm_start;
  context.criterion = resolve_classifier_criterion(
      learner, trainer.get_traits(),
      is_warm_start ? initial_model->network().output_activation() : learner.output_activation);
  const LayerShape output_layer = resolve_classifier_output_layer(learner, classes.size(), context.criterion.loss);
  Network<T> network =
      is_warm_start ? initial_model->network() : make_random_network(learner, defaults, context, output_layer);

  const auto prepare_rows = [&] {
    apply_sample_weights(context, weights, options, class_weights);
    context.training.smooth_labels(learner.label_smoothing.value_or(0), network.output_count());
    // With unsmoothed validation targets, an early, overconfident epoch would have the lowest loss.
    context.validation.label_smoothing = context.training.label_smoothing;
    context.validation.class_frequencies = context.training.class_frequencies;
  };
  const bool is_calibrated = defaults.uses_default_architecture && !learner.output_activation &&
                             !learner.target_loss && !learner.label_smoothing &&
                             context.criterion.loss == Loss::cross_entropy;
  LogitCalibrator<T> calibrator;
  const auto record_logits = [&](const Network<T>& member) {
    if (is_calibrated) calibrator.add_rows(member, context.validation);
  };
  const Network<T> untrained_network = network;
  TrainingReport report = train_ensemble(network, context, learner.ensemble.value_or(defaults.ensemble),
                                         has_validation_set, trainer, prepare_rows, record_logits);
  if (is_calibrated) {
    if (calibrator.get_sample_count() == 0 && report.stop_reason != StopReason::stopped_by_user)
      add_out_of_fold_logits(calibrator, untrained_network, context, trainer, options.on_progress);
    const bool is_held_out = calibrator.get_sample_count() > 0;
    if (!is_held_out) calibrator.add_rows(network, context.training);
    apply_temperature_scaling(network, calibrator, is_held_out);
    if (imbalance.is_imbalanced()) calibrate_output_bias(network, context.training);
  }
  return {std::move(network), classes.get_labels(), scaler, priors, std::move(report)};
}

/// `initial_model` is the model of a warm start, or null.
template <Real T>
MlpRegressorModel<T> fit_mlp_regressor(const MlpRegressor& learner, const MlpRegressorModel<T>* initial_model,
                                       const MatrixRef<T>& x, const MatrixRef<T>& y, const Weights& weights,
                                       const RowStructure& structure, const TrainerHandle<T>& trainer,
                                       const FitOptions<RegressionData<T>>& user_options) {
  const EffectiveFitOptions options(user_options);
  const bool is_warm_start = initial_model != nullptr;
  const bool has_validation_set = options.validation != nullptr;
  check_training_shapes(x, y.rows(), weights);
  check_not_empty("y", y.rows(), y.cols());
  if (is_warm_start) {
    check_column_count("x", x.rows(), x.cols(), initial_model->input_count());
    check_column_count("y", y.rows(), y.cols(), initial_model->output_count());
  }

  const MlpDefaults defaults = resolve_mlp_defaults(learner, trainer.get_traits(), is_warm_start, x.rows());
  AlignedVector<T> x_copy;
  AlignedVector<T> y_copy;
  TrainingContext<T> context =
      make_training_context(learner, defaults, x.read_all(x_copy), {}, y.read_all(y_copy), structure, options);
  if (has_validation_set) {
    context.validation.y = make_view(options.validation->y);
    check_column_count("validation->y", context.validation.y.rows, context.validation.y.cols, y.cols());
    check_all_finite("validation->y", context.validation.y);
  }

  // A bounded output could not reach standardized targets, so with one they keep their units.
  const bool is_output_linear = learner.output_activation.is<Linear>();
  const Scaling input_scaling = is_warm_start ? Scaling::none : learner.scaling.value_or(defaults.scaling);
  const Scaling target_scaling =
      input_scaling != Scaling::none && is_output_linear ? Scaling::standard : Scaling::none;
  const Scaler<T> fitted_scaler =
      Scaler<T>::fit("x", context.training.x, context.training.row_indices, input_scaling);
  const Scaler<T> fitted_target_scaler =
      Scaler<T>::fit("y", context.training.y, context.training.row_indices, target_scaling);
  const Scaler<T>& scaler = is_warm_start ? initial_model->scaler() : fitted_scaler;
  const Scaler<T>& target_scaler = is_warm_start ? initial_model->target_scaler() : fitted_target_scaler;
  for (DatasetView<T>* dataset : {&context.training, &context.validation}) {
    dataset->input_scaler = &scaler;
    dataset->target_scaler = &target_scaler;
  }

  context.is_warm_start = is_warm_start;
  Network<T> network = is_warm_start
                           ? initial_model->network()
                           : make_random_network(learner, defaults, context, {y.cols(), learner.output_activation});
  const auto prepare_rows = [&] { apply_sample_weights(context, weights, options, {}); };
  TrainingReport report = train_ensemble(network, context, learner.ensemble.value_or(defaults.ensemble),
                                         has_validation_set, trainer, prepare_rows, [](const Network<T>&) {});
  return MlpRegressorModel<T>(std::move(network), scaler, target_scaler, std::move(report));
}

}  // namespace detail

template <Real T, class Trainer>
MlpClassifierModel<T> MlpClassifier::fit_rows(const MatrixRef<T>& x, const Labels& y, const Trainer& trainer,
                                              const FitOptions<LabeledData<T>>& options) const {
  return detail::fit_mlp_classifier<T>(*this, nullptr, x, y, {}, {}, detail::TrainerHandle<T>(trainer), options);
}

template <Real T, class Trainer>
MlpClassifierModel<T> MlpClassifier::fit_dataset(const MlpClassifierModel<T>* initial_model,
                                                 const LabeledData<T>& data, const Trainer& trainer,
                                                 const FitOptions<LabeledData<T>>& options) const {
  const detail::EffectiveDataset effective(data);
  return detail::fit_mlp_classifier<T>(*this, initial_model, effective->x, effective->y, effective.get_weights(),
                                       detail::get_row_structure(*effective), detail::TrainerHandle<T>(trainer),
                                       options);
}

template <Real T, class Trainer>
MlpRegressorModel<T> MlpRegressor::fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Trainer& trainer,
                                            const FitOptions<RegressionData<T>>& options) const {
  return detail::fit_mlp_regressor<T>(*this, nullptr, x, y, {}, {}, detail::TrainerHandle<T>(trainer), options);
}

template <Real T, class Trainer>
MlpRegressorModel<T> MlpRegressor::fit_dataset(const MlpRegressorModel<T>* initial_model,
                                               const RegressionData<T>& data, const Trainer& trainer,
                                               const FitOptions<RegressionData<T>>& options) const {
  const detail::EffectiveDataset effective(data);
  return detail::fit_mlp_regressor<T>(*this, initial_model, effective->x, effective->y, effective.get_weights(),
                                      detail::get_row_structure(*effective), detail::TrainerHandle<T>(trainer),
                                      options);
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T, Trainer)                                                                          \
  template MlpClassifierModel<T> MlpClassifier::fit_rows(const MatrixRef<T>&, const Labels&, const Trainer&,     \
                                                         const FitOptions<LabeledData<T>>&) const;               \
  template MlpClassifierModel<T> MlpClassifier::fit_dataset(const MlpClassifierModel<T>*, const LabeledData<T>&, \
                                                            const Trainer&, const FitOptions<LabeledData<T>>&)   \
      const;                                                                                                     \
  template MlpRegressorModel<T> MlpRegressor::fit_rows(const MatrixRef<T>&, const MatrixRef<T>&, const Trainer&, \
                                                       const FitOptions<RegressionData<T>>&) const;              \
  template MlpRegressorModel<T> MlpRegressor::fit_dataset(const MlpRegressorModel<T>*, const RegressionData<T>&, \
                                                          const Trainer&, const FitOptions<RegressionData<T>>&)  \
      const;
#define NEURITE_INSTANTIATE_TRAINERS(T)      \
  NEURITE_INSTANTIATE(T, Adam)               \
  NEURITE_INSTANTIATE(T, Sgd)                \
  NEURITE_INSTANTIATE(T, Bfgs)               \
  NEURITE_INSTANTIATE(T, Lbfgs)              \
  NEURITE_INSTANTIATE(T, LevenbergMarquardt) \
  NEURITE_INSTANTIATE(T, HybridBfgs)
NEURITE_INSTANTIATE_TRAINERS(float)
NEURITE_INSTANTIATE_TRAINERS(double)
#undef NEURITE_INSTANTIATE_TRAINERS
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
