// The steps of fitting that MlpClassifier and MlpRegressor share: the validation split, weights and the ensemble.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "neurite/data/dataset.hpp"
#include "neurite/data/split_options.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/splitting.hpp"
#include "neurite/detail/kernels/range_check.hpp"
#include "neurite/detail/models/mlp_defaults.hpp"
#include "neurite/detail/models/trainer_handle.hpp"
#include "neurite/detail/network/merge_networks.hpp"
#include "neurite/detail/training/dataset_view.hpp"
#include "neurite/detail/training/training_context.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The caller's options, with the rows of weight 0 removed from the validation set.
template <Real T, class Targets>
class EffectiveFitOptions : public FitOptions<Dataset<T, Targets>> {
 public:
  explicit EffectiveFitOptions(const FitOptions<Dataset<T, Targets>>& options)
      : FitOptions<Dataset<T, Targets>>(options) {
    if (options.validation == nullptr || options.validation->weights.size() == 0) return;
    validation_set_.emplace(*options.validation);
    this->validation = &**validation_set_;
  }
  EffectiveFitOptions(const EffectiveFitOptions&) = delete;
  EffectiveFitOptions& operator=(const EffectiveFitOptions&) = delete;

 private:
  std::optional<EffectiveDataset<T, Targets>> validation_set_;
};

/// Resolves the learner's options and selects the training and validation rows. Of `class_indices` and `y`, a
/// classifier passes only the first and a regressor only the second.
template <Real T, class Learner, class Data>
NEURITE_OUTLINE TrainingContext<T> make_training_context(const Learner& learner, const MlpDefaults& defaults,
                                                         MatrixView<const T> x, std::span<const int> class_indices,
                                                         MatrixView<const T> y, const RowStructure& structure,
                                                         const FitOptions<Data>& options) {
  constexpr Index min_group_count = 10;  // for a validation split that the user did not request
  TrainingContext<T> context{.weight_decay = learner.weight_decay.value_or(defaults.weight_decay),
                             .dropout = learner.dropout.value_or(defaults.dropout),
                             .stopping_rules = {learner.patience, learner.target_loss, options.on_progress},
                             .random = Random(learner.seed)};
  double fraction =
      options.validation != nullptr ? 0 : learner.validation_fraction.value_or(defaults.validation_fraction);
  if (fraction > 0) {
    context.groups = structure.resolve_groups(
        x, [&](Index row) { return class_indices.empty() ? static_cast<double>(y(row, 0)) : class_indices[row]; });
  }
  if (!learner.validation_fraction && context.groups.count_groups(x.rows) < min_group_count) fraction = 0;
  context.validation_split = structure.time_ordered ? SplitKind::time_order : learner.validation_split;
  context.refits_on_all_rows = structure.time_ordered && fraction > 0 && !learner.validation_fraction;
  Split row_split =
      make_holdout_split(make_index_range(x.rows), class_indices,
                         {fraction, 0, context.validation_split, context.random.next()}, context.groups);
  context.training = {.x = x, .class_indices = class_indices, .y = y, .row_indices = std::move(row_split.training)};
  context.validation = {
      .x = x, .class_indices = class_indices, .y = y, .row_indices = std::move(row_split.validation)};
  if (const Data* validation = options.validation) {
    check_not_empty("validation->x", validation->x.rows(), validation->x.cols());
    check_column_count("validation->x", validation->x.rows(), validation->x.cols(), x.cols);
    check_row_count("validation->y", validation->y.rows(), "validation->x", validation->x.rows());
    check_all_finite("validation->x", make_view(validation->x));
    context.validation = {.x = make_view(validation->x), .row_indices = make_index_range(validation->rows())};
  }
  return context;
}

/// Sets the weight of each training and validation row, times that of its class unless `class_weights` is empty.
template <Real T, class Data>
NEURITE_OUTLINE void apply_sample_weights(TrainingContext<T>& context, const Weights& weights,
                                          const FitOptions<Data>& options,
                                          const std::vector<double>& class_weights) {
  const auto apply_weights = [&](DatasetView<T>& dataset, const Weights& row_weights) {
    if (dataset.row_indices.empty() || (!row_weights.has_values() && class_weights.empty())) return;
    dataset.set_sample_weights([&](Index row) {
      return row_weights[row] * (class_weights.empty() ? 1 : class_weights[dataset.class_indices[row]]);
    });
  };
  apply_weights(context.training, weights);
  if (options.validation != nullptr) {
    apply_weights(context.validation, Weights(options.validation->weights).get_normalized());
  } else {
    apply_weights(context.validation, weights);
  }
}

template <Real T, class Learner>
NEURITE_OUTLINE Network<T> make_random_network(const Learner& learner, const MlpDefaults& defaults,
                                               TrainingContext<T>& context, const LayerShape& output_layer) {
  std::vector<LayerShape> layer_shapes =
      learner.activation.make_layer_shapes(learner.hidden.widths().value_or(defaults.hidden), defaults.activation);
  layer_shapes.push_back(output_layer);
  Network<T> network(context.training.x.cols, layer_shapes);
  network.randomize(context.random);
  return network;
}

/// Returns 1.5 times the best epoch of the probe run, up to its epoch count. The margin compensates for the
/// learning-rate schedule, which decays sooner in a shorter run.
inline Index get_refit_epoch_count(const TrainingReport& probe_report) {
  return std::clamp<Index>(probe_report.best_epoch * 3 / 2, 1, std::max<Index>(probe_report.epochs, 1));
}

/// Trains an ensemble. `network` holds the first member's initial weights on entry, and the merged members on
/// return. Each later member has another validation split, so prepare_rows() is called before each run to renew the
/// row weights. on_validated(member) is called while `context` still has that member's split. The progress callback
/// sees the epochs of all runs as one sequence.
///
/// Time-ordered data is validated on the latest rows, which the model must also learn. There a probe run only
/// determines the epoch count and the report, and the members then train on all rows.
template <Real T, class PrepareRows, class OnValidated>
TrainingReport train_ensemble(Network<T>& network, TrainingContext<T>& context, Index ensemble_size,
                              bool has_validation_set, TrainerHandle<T> trainer, const PrepareRows& prepare_rows,
                              const OnValidated& on_validated) {
  const Index member_count = context.is_warm_start ? 1 : ensemble_size;
  check_at_least("ensemble", member_count, 1);
  const bool has_probe_run = context.refits_on_all_rows && !context.is_warm_start;
  const Index run_count = member_count + (has_probe_run ? 1 : 0);
  Index run_index = 0;
  if (run_count > 1 && context.stopping_rules.on_progress) {
    context.stopping_rules.on_progress = [&,
                                          user_callback = context.stopping_rules.on_progress](Progress progress) {
      progress.epoch += run_index * progress.epoch_limit;
      progress.epoch_limit *= run_count;
      return user_callback(progress);
    };
  }
  std::vector<Network<T>> members;
  TrainingReport first_report;
  for (;; ++run_index) {
    prepare_rows();
    const TrainingReport report = trainer.train_network(network, context);
    const bool was_interrupted =
        report.stop_reason == StopReason::stopped_by_user || report.stop_reason == StopReason::diverged;
    if (run_index == 0) first_report = report;
    if (was_interrupted) first_report.stop_reason = report.stop_reason;
    if (was_interrupted && run_index > 0) break;  // a partly trained member would degrade the ensemble
    if (run_index == 0 || !has_probe_run) on_validated(network);
    if (run_count == 1 || was_interrupted) return first_report;
    if (has_probe_run && run_index == 1) members.clear();  // the probe network was only a fallback
    members.push_back(network);
    if (run_index + 1 == run_count) break;
    network.randomize(context.random);
    if (has_probe_run && run_index == 0) {
      context.training.row_indices = make_index_range(context.training.x.rows);
      context.validation.row_indices.clear();
      trainer.set_epoch_limit(get_refit_epoch_count(report));
    } else if (!has_validation_set && !has_probe_run) {
      context.resample_validation_split();
    }
  }
  network = merge_block_diagonal(members);
  return first_report;
}

}  // namespace neurite::inline NEURITE_ABI::detail
