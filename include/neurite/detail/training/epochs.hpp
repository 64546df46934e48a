// The epoch loop of every model that is trained on shuffled rows.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/optim/update_rule.hpp"
#include "neurite/detail/training/early_stopping.hpp"
#include "neurite/optim/first_order.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// With a batch size of 1, the schedule is evaluated once per this many samples, because an evaluation costs as
/// much as a small update.
inline constexpr Index samples_per_schedule_update = 32;

/// The `compute_validation_loss` of a model without a validation set.
inline std::optional<double> skip_validation() { return std::nullopt; }

/// Trains for up to `options.epoch_count` epochs, shuffling `row_indices` before each unless one batch covers them
/// all. train_step(first_position, sample_count, learning_rate) trains on that range of `row_indices`, of at most
/// `samples_per_step` elements, and returns the sum of its losses.
template <Real T, class ComputeValidationLoss, class TrainStep>
TrainingReport run_epochs(const ResolvedOptimizerOptions& options, std::vector<Index>& row_indices,
                          Index samples_per_step, Random& random, EarlyStopping<T> early_stopping,
                          const ComputeValidationLoss& compute_validation_loss, const TrainStep& train_step) {
  const Index row_count = std::ssize(row_indices);
  for (Index epoch = 0; epoch < options.epoch_count; ++epoch) {
    if (options.batch_size < row_count) random.shuffle(row_indices);
    double loss_sum = 0;
    for (Index position = 0; position < row_count && is_finite(loss_sum); position += samples_per_step) {
      const double epoch_fraction = static_cast<double>(position) / static_cast<double>(row_count);
      const double learning_rate = options.get_learning_rate(static_cast<double>(epoch) + epoch_fraction);
      loss_sum += train_step(position, std::min(samples_per_step, row_count - position), learning_rate);
    }
    const bool should_continue =
        early_stopping.record_epoch(loss_sum / static_cast<double>(row_count), compute_validation_loss());
    if (!should_continue) break;
  }
  return early_stopping.finish_training(StopReason::iteration_limit);
}

}  // namespace neurite::inline NEURITE_ABI::detail
