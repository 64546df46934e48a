// The initialization, training loops and validation loss of an Elman network.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/linalg/principal_axes.hpp"
#include "neurite/detail/optim/quasi_newton.hpp"
#include "neurite/detail/training/bptt.hpp"
#include "neurite/detail/training/epochs.hpp"
#include "neurite/detail/training/full_batch.hpp"
#include "neurite/detail/training/objective.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/models/elman_model.hpp"
#include "neurite/network/network.hpp"
#include "neurite/optim/first_order.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns a random network whose recurrent weights are a scaled orthogonal matrix.
template <Real T>
Network<T> initialize_elman_network(Index input_count, const LayerShape& hidden_layer, Index output_count,
                                    Random& random) {
  // Slightly below 1, so that the state neither vanishes quickly nor grows without bound.
  constexpr T spectral_radius = T{9} / 10;
  Network<T> network(input_count + hidden_layer.width, {hidden_layer, {output_count, Linear{}}});
  network.randomize(random);
  const MatrixView<T> recurrent_weights =
      network.layers()[0].get_weights(network.data()).drop_left_cols(input_count);
  orthonormalize(recurrent_weights, &random);
  recurrent_weights.map() *= spectral_radius;
  return network;
}

/// Returns the weighted mean chi-squared loss of the rows from `first_row` on, or infinity if the network
/// overflows. As in inference, the state is not truncated; it is warmed up on the preceding rows.
template <Real T>
double compute_streaming_loss(ElmanPredictor<T> predictor, const DatasetView<T>& dataset, const Weights& weights,
                              const std::vector<Index>& sequence_starts, Index first_row, Index window_length) {
  constexpr Index warm_up_window_count = 8;
  const Index warm_up_row_count = std::min(first_row, warm_up_window_count * window_length);
  double loss_sum = 0;
  double weight_sum = 0;
  for (Index row = first_row - warm_up_row_count; row < dataset.x.rows; ++row) {
    if (std::binary_search(sequence_starts.begin(), sequence_starts.end(), row)) predictor.reset();
    if (!predictor.try_advance(dataset.x.row(row))) return make_infinity<double>();
    if (row < first_row) continue;
    const std::span<const T> outputs = predictor.output();
    for (Index k = 0; k < std::ssize(outputs); ++k) {
      loss_sum += weights[row] * std::pow(outputs[k] - dataset.get_target(row, k, dataset.y.cols), 2) / 2;
    }
    weight_sum += weights[row];
  }
  return loss_sum / weight_sum;
}

/// Returns `trainer` with the defaults for BPTT. Its batch size counts windows.
template <FirstOrderOptimizer Trainer>
Trainer apply_bptt_defaults(Trainer trainer, Index window_count) {
  constexpr Index small_batch_size = 16;
  constexpr Index large_batch_size = 64;
  constexpr Index min_windows_for_large_batch = 2048;
  constexpr Index target_update_count = 2000;
  constexpr Index min_epoch_count = 10;
  constexpr double adam_learning_rate = 0.01;
  const Index batch_size =
      trainer.batch_size.value_or(window_count < min_windows_for_large_batch ? small_batch_size : large_batch_size);
  check_at_least("batch_size", batch_size, 1);
  const Index updates_per_epoch = ceil_div(window_count, batch_size);
  trainer.batch_size = batch_size;
  trainer.epochs = trainer.epochs.value_or(std::max(min_epoch_count, target_update_count / updates_per_epoch));
  if (std::same_as<Trainer, Adam>) trainer.learning_rate = trainer.learning_rate.value_or(adam_learning_rate);
  return trainer;
}

/// Trains on shuffled batches of windows, and clips each batch's mean gradient to `max_gradient_norm`.
template <Real T, FirstOrderOptimizer Trainer, class ComputeValidationLoss>
TrainingReport train_with_bptt(Network<T>& network, TrainingContext<T>& context,
                               const std::vector<BpttWindow>& windows, Trainer trainer, double max_gradient_norm,
                               const ComputeValidationLoss& compute_validation_loss) {
  const Index window_count = std::ssize(windows);
  trainer = apply_bptt_defaults(trainer, window_count);
  UpdateRule<T, Trainer> rule(trainer, network.padded_size());
  const ResolvedOptimizerOptions options = ResolvedOptimizerOptions::resolve(trainer, rule, window_count);
  BpttGradient<T> evaluator(network, context.training, windows, options.batch_size);
  const double steps_per_window = static_cast<double>(context.training.size()) / static_cast<double>(window_count);
  std::vector<Index> window_indices = make_index_range(window_count);
  std::vector<BpttWindow> batch;
  PaddedMatrix<T> gradient(1, network.padded_size());
  const auto train_step = [&](Index first_position, Index batch_size, double learning_rate) {
    batch.clear();
    for (Index i = first_position; i < first_position + batch_size; ++i)
      batch.push_back(windows[window_indices[i]]);
    const double loss_sum = evaluator.compute_loss(batch);
    const Eigen::Map<const Eigen::RowVectorXd> gradient_sum(evaluator.get_gradient(), network.padded_size());
    const double divisor =
        std::max(steps_per_window * static_cast<double>(batch_size), gradient_sum.norm() / max_gradient_norm);
    gradient.view().map() = (gradient_sum / divisor).template cast<T>();
    rule.begin_step(learning_rate);
    for (const LayerLayout& layer : network.layers()) {
      apply_gradient(rule, network.data(), layer.weight_offset, layer.bias_offset - layer.weight_offset,
                     gradient.row(0) + layer.weight_offset, context.weight_decay);
      apply_gradient(rule, network.data(), layer.bias_offset, get_padded_size<T>(layer.output_count),
                     gradient.row(0) + layer.bias_offset, 0);
    }
    return loss_sum / steps_per_window;
  };
  return run_epochs(options, window_indices, options.batch_size, context.random,
                    context.make_early_stopping(network, options.epoch_count), compute_validation_loss, train_step);
}

/// Trains on all windows in each iteration, without gradient clipping.
template <Real T, QuasiNewtonOptimizer Trainer, class ComputeValidationLoss>
TrainingReport train_with_bptt(Network<T>& network, TrainingContext<T>& context,
                               const std::vector<BpttWindow>& windows, const Trainer& trainer,
                               double /*max_gradient_norm*/, const ComputeValidationLoss& compute_validation_loss) {
  NetworkObjective<T, BpttGradient<T>> objective(network, context, network.depth(),
                                                 {network, context.training, windows, std::ssize(windows)});
  const auto run_optimizer = [&](const auto& callback) {
    return minimize_quasi_newton<T>(objective, objective.get_parameters(), trainer, callback);
  };
  return run_iterations(network, context, trainer.max_iterations, objective, compute_validation_loss,
                        run_optimizer);
}

}  // namespace neurite::inline NEURITE_ABI::detail
