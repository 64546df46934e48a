// Calibrates the probabilities of a trained classifier.
#pragma once

#include <algorithm>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/network/sample_workspace.hpp"
#include "neurite/detail/training/dataset_view.hpp"
#include "neurite/network/network.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Collects a classifier's logits and targets, and finds the scale of the logits that minimizes the cross-entropy.
template <Real T>
class LogitCalibrator {
 public:
  /// Adds the first `sample_count` samples of `panels`.
  void add_samples(const OutputPanels<T>& panels, Index sample_count);

  /// Adds the network's logits for the samples of `dataset`, up to the first 20,000.
  NEURITE_OUTLINE void add_rows(const Network<T>& network, const DatasetView<T>& dataset);

  Index get_sample_count() const { return std::ssize(weights_); }

  /// Returns the optimal scale in [min_scale, max_scale], within 1%. The targets are smoothed by `smoothing` toward
  /// the uniform distribution, as in Platt scaling, so that separable samples give a finite scale.
  NEURITE_OUTLINE double fit_scale(double smoothing, double min_scale, double max_scale) const;

  /// Returns the Sigmoid (one output) or Softmax whose slope minimizes the cross-entropy.
  /// @throws Error if a logit is not finite.
  Activation fit_activation() const;

 private:
  Index get_output_count() const { return std::ssize(logits_) / get_sample_count(); }
  Activation make_activation(double scale) const;

  std::vector<T> logits_;  // sample_count x output_count, row-major
  std::vector<T> targets_;
  std::vector<T> weights_;
};

/// Returns the Sigmoid or Softmax whose slope minimizes the cross-entropy on evenly spaced rows.
/// load_sample(position, workspace) fills a SampleWorkspace with one of the `row_count` >= 1 rows.
template <Real T, class LoadSample>
Activation fit_output_activation(const Network<T>& network, Index row_count, const LoadSample& load_sample) {
  constexpr Index max_sample_count = 2000;  // bounds the cost of fitting one parameter
  const Index sample_count = std::min(row_count, max_sample_count);
  LogitCalibrator<T> calibrator;
  SampleWorkspace<T> workspace(network);
  for (Index i = 0; i < sample_count; ++i) {
    load_sample(i * row_count / sample_count, workspace);
    workspace.forward(network);
    calibrator.add_samples(workspace.get_output_panels(), 1);
  }
  return calibrator.fit_activation();
}

/// Temperature scaling (Guo et al., 2017): multiplies the output layer by the scale that fits the calibrator's
/// samples. Unlike label smoothing, it corrects overconfidence without a lower bound on the probabilities. The loss
/// on training rows is optimistic, so the scale is at most 1 unless `is_held_out`.
template <Real T>
void apply_temperature_scaling(Network<T>& network, const LogitCalibrator<T>& calibrator, bool is_held_out);

/// Adjusts the output biases so that each class's mean probability equals its frequency in the targets. After
/// stochastic training, gradient noise leaves a relative error of about 25% for a rare class.
template <Real T>
NEURITE_OUTLINE void calibrate_output_bias(Network<T>& network, const DatasetView<T>& dataset);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/training/calibration_impl.hpp"
#endif
