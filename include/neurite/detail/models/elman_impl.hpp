// Definitions for models/elman.hpp.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "neurite/data/split.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/splitting.hpp"
#include "neurite/detail/models/elman_training.hpp"
#include "neurite/detail/models/sequence_starts.hpp"
#include "neurite/detail/training/bptt.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/models/elman.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T, class Trainer>
ElmanModel<T> Elman::fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Weights& weights,
                              const std::vector<Index>& lengths, const Trainer& trainer,
                              const ProgressCallback& on_progress) const {
  constexpr Index min_steps_for_validation = 200;
  constexpr double default_validation_fraction = 0.1;
  detail::check_training_shapes(x, y.rows(), weights);
  detail::check_not_empty("y", y.rows(), y.cols());
  detail::check_at_least("hidden", hidden, 1);
  detail::check_at_least("truncation", truncation, 1);
  detail::check_positive("max_gradient_norm", max_gradient_norm);
  const std::vector<Index> sequence_starts = detail::compute_sequence_starts(lengths, x.rows());
  const double held_out_fraction =
      validation_fraction.value_or(x.rows() < min_steps_for_validation ? 0 : default_validation_fraction);
  // The split covers the rows that add to the loss. The network also runs on the rows of weight 0 between them.
  const Split loss_rows = detail::make_holdout_split(detail::find_nonzero_weight_rows(x.rows(), weights), {},
                                                     {held_out_fraction, 0, SplitKind::time_order});
  const Index training_row_count = loss_rows.training.back() + 1;
  const Index window_length = std::min(truncation, training_row_count);

  detail::AlignedVector<T> x_buffer;
  detail::AlignedVector<T> y_buffer;
  detail::TrainingContext<T> context{.training = {.x = x.read_all(x_buffer),
                                                  .y = y.read_all(y_buffer),
                                                  .row_indices = detail::make_index_range(training_row_count)},
                                     .weight_decay = weight_decay,
                                     .stopping_rules = {patience, target_loss, on_progress},
                                     .random = Random(seed)};
  const Scaling target_scaling = scaling == Scaling::none ? Scaling::none : Scaling::standard;
  const auto input_scaler = Scaler<T>::fit("x", context.training.x, context.training.row_indices, scaling);
  const auto target_scaler = Scaler<T>::fit("y", context.training.y, loss_rows.training, target_scaling);
  context.training.input_scaler = &input_scaler;
  context.training.target_scaler = &target_scaler;
  const Weights normalized_weights = weights.get_normalized();
  if (normalized_weights.has_values())
    context.training.set_sample_weights([&](Index row) { return normalized_weights[row]; });

  Network<T> network =
      detail::initialize_elman_network<T>(x.cols(), {hidden, activation}, y.cols(), context.random);
  const auto compute_validation_loss = [&]() -> std::optional<double> {
    if (loss_rows.validation.empty()) return std::nullopt;
    if (!network.all_finite()) return detail::make_infinity<double>();
    // The identity target scaler leaves the outputs in the units of the scaled targets.
    return detail::compute_streaming_loss(ElmanPredictor<T>(network, input_scaler, Scaler<T>(y.cols())),
                                          context.training, normalized_weights, sequence_starts, training_row_count,
                                          window_length);
  };
  const std::vector<detail::BpttWindow> windows =
      detail::make_bptt_windows(sequence_starts, training_row_count, window_length);
  TrainingReport report =
      detail::train_with_bptt(network, context, windows, trainer, max_gradient_norm, compute_validation_loss);
  return ElmanModel<T>(std::move(network), input_scaler, target_scaler, std::move(report));
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T, Trainer)                                                                      \
  template ElmanModel<T> Elman::fit_rows(const MatrixRef<T>&, const MatrixRef<T>&, const Weights&,           \
                                         const std::vector<Index>&, const Trainer&, const ProgressCallback&) \
      const;
NEURITE_INSTANTIATE(float, Sgd)
NEURITE_INSTANTIATE(float, Adam)
NEURITE_INSTANTIATE(float, Bfgs)
NEURITE_INSTANTIATE(float, Lbfgs)
NEURITE_INSTANTIATE(double, Sgd)
NEURITE_INSTANTIATE(double, Adam)
NEURITE_INSTANTIATE(double, Bfgs)
NEURITE_INSTANTIATE(double, Lbfgs)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
