// The bookkeeping after each epoch, for every trainer: the learning curve, the best checkpoint and the stop
// criteria.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/kernels/range_check.hpp"
#include "neurite/optim/stop_reason.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI::detail {

struct StoppingRules {
  std::optional<Index> patience = {};  // epochs without a lower validation loss; default max(20, epoch_limit / 4)
  std::optional<double> target_loss = {};
  ProgressCallback on_progress = {};
};

template <Real T>
class EarlyStopping {
 public:
  /// `parameters` refers to the vector that the trainer updates.
  NEURITE_OUTLINE EarlyStopping(std::span<T> parameters, const StoppingRules& rules, Index epoch_limit)
      : parameters_(parameters),
        rules_(rules),
        epoch_limit_(epoch_limit),
        max_epochs_without_improvement_(rules.patience.value_or(std::max(min_default_patience, epoch_limit / 4))) {
    check_at_least("patience", max_epochs_without_improvement_, 1);
    if (rules.target_loss) check_non_negative("target_loss", *rules.target_loss);
  }

  /// Makes the initial parameters a checkpoint, so that a warm start cannot increase the validation loss.
  void record_initial_loss(double validation_loss) { update_checkpoint(validation_loss); }

  /// Records an epoch, and returns whether training continues.
  NEURITE_OUTLINE bool record_epoch(double training_loss, std::optional<double> validation_loss) {
    const Index parameter_count = std::ssize(parameters_);
    if (!is_finite(training_loss) || !is_finite(validation_loss.value_or(0)) ||
        !all_finite<T>({parameters_.data(), 1, parameter_count, parameter_count})) {
      return stop_training(StopReason::diverged);
    }
    ++report_.epochs;
    report_.training_loss.push_back(training_loss);
    if (validation_loss) {
      report_.validation_loss.push_back(*validation_loss);
      update_checkpoint(*validation_loss);
    }
    if (rules_.on_progress && !rules_.on_progress({report_.epochs, epoch_limit_, training_loss, validation_loss})) {
      return stop_training(StopReason::stopped_by_user);
    }
    if (rules_.target_loss && training_loss <= *rules_.target_loss)
      return stop_training(StopReason::target_reached);
    if (validation_loss && report_.epochs - report_.best_epoch >= max_epochs_without_improvement_) {
      return stop_training(StopReason::no_improvement);
    }
    return true;
  }

  /// Restores the checkpoint, if there is one, and returns the report. `trainer_stop_reason` applies unless
  /// `record_epoch` stopped training.
  /// @throws Error if training diverged and there is no checkpoint.
  NEURITE_OUTLINE TrainingReport finish_training(StopReason trainer_stop_reason) {
    if (report_.stop_reason == StopReason::not_trained) report_.stop_reason = trainer_stop_reason;
    if (report_.stop_reason == StopReason::diverged && checkpoint_.empty()) {
      throw_detailed_error(
          {.hints = {{"learning_rate"}, {"scaling", "Scaling::standard"}}},
          "training diverged in epoch {}: the loss is not finite; lower the learning rate, or enable scaling",
          report_.epochs + 1);
    }
    if (checkpoint_.empty()) report_.best_epoch = report_.epochs;
    std::copy(checkpoint_.begin(), checkpoint_.end(), parameters_.begin());
    return std::move(report_);
  }

 private:
  static constexpr Index min_default_patience = 20;

  /// Returns false, the result of `record_epoch` that stops training.
  bool stop_training(StopReason reason) {
    report_.stop_reason = reason;
    return false;
  }

  void update_checkpoint(double validation_loss) {
    if (!is_finite(validation_loss) || validation_loss >= best_validation_loss_) return;
    best_validation_loss_ = validation_loss;
    checkpoint_.assign(parameters_.begin(), parameters_.end());
    report_.best_epoch = report_.epochs;
  }

  std::span<T> parameters_;
  StoppingRules rules_;
  Index epoch_limit_;
  Index max_epochs_without_improvement_;
  double best_validation_loss_ = max_finite<double>;
  AlignedVector<T> checkpoint_;  // the parameters with the lowest validation loss
  TrainingReport report_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
