// Definitions for detail/training/training_context.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/splitting.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/training/training_context.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
double compute_mean_loss(const Network<T>& network, const DatasetView<T>& dataset, const Criterion& criterion) {
  std::vector<double> block_losses(ceil_div(dataset.size(), samples_per_block<T>));
  const auto make_workspace = [&] {
    return BatchWorkspace<T>(network, samples_per_block<T>, WorkspaceMode::inference);
  };
  const auto evaluate_block = [&](Index first_position, Index sample_count, BatchWorkspace<T>& workspace) {
    dataset.load_block(first_position, sample_count, 1, workspace);
    workspace.forward(network);
    const T loss = compute_loss_and_gradient(criterion, network.output_activation(), workspace.get_output_panels())
                       .reduce_sum();
    block_losses[first_position / samples_per_block<T>] = static_cast<double>(loss);
  };
  for_each_block(dataset.size(), samples_per_block<T>, network.padded_size(), make_workspace, evaluate_block);
  return std::accumulate(block_losses.begin(), block_losses.end(), 0.0) / static_cast<double>(dataset.size());
}

template <Real T>
void check_trainable(const Network<T>& network, const Criterion& criterion) {
  for (Index l = 0; l < network.depth(); ++l) {
    if (is_differentiable(network.activation(l))) continue;
    const char* activation_name = get_activation_name(network.activation(l));
    throw_detailed_error({.parameter = "activation",
                          .value = activation_name,
                          .hints = {{"activation", "Tanh"}, {"activation", "Sigmoid"}}},
                         "the activation of layer {} is {}, which has no derivative for training; use a "
                         "differentiable activation such "
                         "as Tanh or Sigmoid",
                         l, activation_name);
  }
  check_non_negative("error_margin", criterion.error_margin);
  if (criterion.loss == Loss::chi_squared) return;
  if (criterion.error_margin > 0) {
    throw_detailed_error({.parameter = "error_margin",
                          .value = format_text("{}", criterion.error_margin),
                          .hints = {{"loss", "Loss::chi_squared"}}},
                         "error_margin is {}; expected 0 unless loss is Loss::chi_squared", criterion.error_margin);
  }
  if (!has_logits(network.output_activation())) {
    const char* activation_name = get_activation_name(network.output_activation());
    throw_detailed_error({.parameter = "output_activation", .value = activation_name},
                         "output_activation is {}; the cross-entropy loss requires Softmax or Sigmoid",
                         activation_name);
  }
}

template <Real T>
void TrainingContext<T>::resample_validation_split() {
  std::vector<Index> row_indices = training.row_indices;
  for (const Index row : validation.row_indices) row_indices.push_back(row);
  std::sort(row_indices.begin(), row_indices.end());
  const double validation_fraction =
      static_cast<double>(validation.size()) / static_cast<double>(row_indices.size());
  Split partition = make_holdout_split(std::move(row_indices), training.class_indices,
                                       {validation_fraction, 0, validation_split, random.next()}, groups);
  training.row_indices = std::move(partition.training);
  validation.row_indices = std::move(partition.validation);
}

template <Real T>
EarlyStopping<T> TrainingContext<T>::make_early_stopping(Network<T>& network, Index epoch_limit) const {
  check_trainable(network, criterion);
  check_non_negative("weight_decay", weight_decay);
  check_fraction("dropout", dropout);
  EarlyStopping<T> early_stopping({network.data(), static_cast<std::size_t>(network.padded_size())}, stopping_rules,
                                  epoch_limit);
  if (is_warm_start && !validation.row_indices.empty()) {
    early_stopping.record_initial_loss(compute_mean_loss(network, validation, criterion));
  }
  return early_stopping;
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                   \
  template double compute_mean_loss(const Network<T>&, const DatasetView<T>&, const Criterion&); \
  template void check_trainable(const Network<T>&, const Criterion&);                            \
  template struct TrainingContext<T>;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
