// Training with the first-order optimizers, Sgd and Adam.
#pragma once

#include <algorithm>
#include <concepts>

#include "neurite/detail/network/dropout.hpp"
#include "neurite/detail/network/sample_workspace.hpp"
#include "neurite/detail/training/batch_step.hpp"
#include "neurite/detail/training/epochs.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/optim/first_order.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns Adam's default learning rate. Adam's step is similar for every weight, so the change of a preactivation
/// is proportional to the unit's fan-in; the rate is therefore inversely proportional to the largest fan-in. The
/// first layer's fan-in counts half.
template <Real T>
double get_default_adam_learning_rate(const Network<T>& network) {
  constexpr double preactivation_step = 0.64;
  constexpr double min_learning_rate = 0.001;
  constexpr double max_learning_rate = 0.01;
  Index max_fan_in = network.input_count() / 2;
  for (Index l = 1; l < network.depth(); ++l) max_fan_in = std::max(max_fan_in, network.layers()[l].input_count);
  return std::clamp(preactivation_step / static_cast<double>(max_fan_in + 1), min_learning_rate, max_learning_rate);
}

template <Real T, FirstOrderOptimizer Trainer>
TrainingReport train_stochastic(Network<T>& network, TrainingContext<T>& context, Trainer trainer) {
  if (std::same_as<Trainer, Adam> && !trainer.learning_rate) {
    trainer.learning_rate = get_default_adam_learning_rate(network);
  }
  UpdateRule<T, Trainer> rule(trainer, network.padded_size());
  const ResolvedOptimizerOptions options =
      ResolvedOptimizerOptions::resolve(trainer, rule, context.training.size());
  BatchStep<T> batch_step(network, options.batch_size);
  SampleWorkspace<T> workspace(network);
  const auto train_step = [&](Index first_position, Index sample_count, double learning_rate) {
    if (options.batch_size > 1) {
      rule.begin_step(learning_rate);
      return batch_step.train_batch(network, context, rule, first_position, sample_count);
    }
    double loss_sum = 0;
    for (Index position = first_position; position < first_position + sample_count; ++position) {
      context.training.load_sample(position, workspace);
      rule.begin_step(learning_rate);
      const Dropout dropout{context.dropout, context.dropout > 0 ? context.random.next() : 0};
      loss_sum += static_cast<double>(workspace.compute_loss(network, context.criterion, dropout));
      workspace.update_parameters(network, rule, context.weight_decay);
    }
    return loss_sum;
  };
  const Index samples_per_step = options.batch_size > 1 ? options.batch_size : samples_per_schedule_update;
  return run_epochs(options, context.training.row_indices, samples_per_step, context.random,
                    context.make_early_stopping(network, options.epoch_count),
                    context.bind_validation_loss(network), train_step);
}

}  // namespace neurite::inline NEURITE_ABI::detail
