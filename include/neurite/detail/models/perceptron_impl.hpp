// Definitions for models/perceptron.hpp.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/network/layer_layout.hpp"
#include "neurite/detail/training/calibration.hpp"
#include "neurite/detail/training/dataset_view.hpp"
#include "neurite/detail/training/early_stopping.hpp"
#include "neurite/models/perceptron.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// The current weights, and their average over all samples seen. An update with s samples of an epoch remaining is
/// part of s of that epoch's weight vectors, so a correctly classified sample adds no work for the average.
template <Real T>
class PerceptronState {
  using P = Packet<T>;

 public:
  PerceptronState(Index feature_count, Index unit_count)
      : network_(feature_count, {{unit_count, Linear{}}}),
        offsets_from_mean_(network_.padded_size()),
        epoch_mean_sums_(network_.padded_size()),
        scratch_(2, std::max(feature_count, unit_count)),
        error_counts_(unit_count) {}

  /// Returns the weighted fraction of rows that some unit misclassified.
  double run_epoch(const DatasetView<T>& dataset, T learning_rate) {
    const LayerLayout& layer = network_.layers()[0];
    T* x = scratch_.row(0);
    T* scores = scratch_.row(1);
    std::fill(error_counts_.begin(), error_counts_.end(), 0);
    double misclassified_weight = 0;
    for (Index position = 0; position < dataset.size(); ++position) {
      const Index row = dataset.row_indices[position];
      dataset.prefetch_sample(position);
      dataset.input_scaler->scale_row(dataset.x.row(row), x);
      multiply_matrix_vector<T>(layer.get_weights(network_.data()), x, network_.data() + layer.bias_offset, scores);
      bool is_misclassified = false;
      for (Index k = 0; k < layer.output_count; ++k) {
        const T target_sign = 2 * dataset.get_target(row, k, layer.output_count) - 1;
        if (target_sign * scores[k] > 0) continue;
        update_unit(k, learning_rate * target_sign * dataset.get_sample_weight(row),
                    static_cast<T>(position) / static_cast<T>(dataset.size()));
        is_misclassified = true;
      }
      if (is_misclassified) misclassified_weight += static_cast<double>(dataset.get_sample_weight(row));
    }
    for (Index j = 0; j < network_.padded_size(); ++j)
      epoch_mean_sums_[j] += static_cast<double>(network_.data()[j] - offsets_from_mean_[j]);
    std::fill(offsets_from_mean_.begin(), offsets_from_mean_.end(), T{0});
    ++epoch_count_;
    if (!network_.all_finite()) {
      throw_detailed_error(
          {.parameter = "learning_rate",
           .hints = {{"Perceptron::scaling", "Scaling::standard"}, {"Perceptron::learning_rate"}}},
          "the perceptron's weights overflowed; set scaling to Scaling::standard, or lower the learning rate");
    }
    return misclassified_weight / static_cast<double>(dataset.size());
  }

  /// A unit without an error in the last epoch keeps its weights; the others get their average if `averaged`.
  Network<T> make_network(bool averaged, const Activation& activation) const {
    const LayerLayout& layer = network_.layers()[0];
    Network<T> result(layer.input_count, {{layer.output_count, activation}});
    for (Index k = 0; k < layer.output_count; ++k) {
      const bool uses_average = averaged && error_counts_[k] > 0;
      const auto copy_parameter = [&](Index offset) {
        result.data()[offset] =
            uses_average ? static_cast<T>(epoch_mean_sums_[offset] / epoch_count_) : network_.data()[offset];
      };
      for (Index j = 0; j < layer.input_count; ++j) copy_parameter(k * layer.stride + j);
      copy_parameter(layer.bias_offset + k);
    }
    return result;
  }

 private:
  void update_unit(Index unit, T step, T epoch_fraction) {
    const LayerLayout& layer = network_.layers()[0];
    T* weights = network_.data() + unit * layer.stride;
    T* offsets = offsets_from_mean_.data() + unit * layer.stride;
    const T* x = scratch_.row(0);
    const Index feature_count = layer.input_count;
    for (Index j = 0; j < feature_count; j += P::size) {
      const P delta = P::load(x + j) * step;
      (P::load(weights + j) + delta).store(weights + j);
      madd(delta, epoch_fraction, P::load(offsets + j)).store(offsets + j);
    }
    network_.data()[layer.bias_offset + unit] += step;
    offsets_from_mean_[layer.bias_offset + unit] += step * epoch_fraction;
    ++error_counts_[unit];
  }

  Network<T> network_;
  AlignedVector<T> offsets_from_mean_;   // the end-of-epoch parameters minus their mean over the epoch
  std::vector<double> epoch_mean_sums_;  // the sum of those means over all epochs
  PaddedMatrix<T> scratch_;              // the scaled sample, and its scores
  std::vector<Index> error_counts_;      // of each unit, in the current epoch
  double epoch_count_ = 0;
};

}  // namespace detail

template <Real T>
PerceptronModel<T> Perceptron::fit(const LabeledData<T>& data, const ProgressCallback& on_progress) const {
  const detail::EffectiveDataset effective(data);
  return fit_rows<T>(effective->x, effective->y, effective.get_weights(), on_progress);
}

template <Real T>
PerceptronModel<T> Perceptron::fit_rows(const MatrixRef<T>& x, const Labels& y, const Weights& weights,
                                        const ProgressCallback& on_progress) const {
  detail::check_training_shapes(x, y.size(), weights);
  detail::check_positive("learning_rate", learning_rate);
  detail::check_at_least("epochs", epochs, 1);
  const auto classes = detail::Classes::from_labels(y);
  classes.check_at_least_two_classes();
  const std::vector<int> row_classes = classes.get_class_indices(y);
  detail::AlignedVector<T> x_copy;
  detail::DatasetView<T> dataset{
      .x = x.read_all(x_copy), .class_indices = row_classes, .row_indices = detail::make_index_range(x.rows())};
  const auto scaler = Scaler<T>::fit("x", dataset.x, dataset.row_indices, scaling);
  dataset.input_scaler = &scaler;
  if (weights.has_values()) dataset.set_sample_weights([&](Index row) { return weights[row]; });

  detail::PerceptronState<T> state(x.cols(), classes.size() == 2 ? 1 : classes.size());
  detail::EarlyStopping<T> monitor({}, {.on_progress = on_progress}, epochs);
  Random random(seed);
  double error_rate = 1;
  for (Index epoch = 0; epoch < epochs && error_rate > 0; ++epoch) {
    if (shuffle) random.shuffle(dataset.row_indices);
    error_rate = state.run_epoch(dataset, static_cast<T>(learning_rate));
    if (!monitor.record_epoch(error_rate, std::nullopt)) break;
  }
  const auto load_sample = [&](Index position, auto& workspace) { dataset.load_sample(position, workspace); };
  const Activation output_activation =
      detail::fit_output_activation(state.make_network(averaged, Linear{}), dataset.size(), load_sample);
  const StopReason stop_reason = error_rate > 0 ? StopReason::iteration_limit : StopReason::converged;
  return {state.make_network(averaged, output_activation),
          classes.get_labels(),
          scaler,
          {},
          monitor.finish_training(stop_reason)};
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                         \
  template PerceptronModel<T> Perceptron::fit(const LabeledData<T>&, const ProgressCallback&) const;   \
  template PerceptronModel<T> Perceptron::fit_rows(const MatrixRef<T>&, const Labels&, const Weights&, \
                                                   const ProgressCallback&) const;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
