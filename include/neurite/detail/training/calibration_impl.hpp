// Definitions for detail/training/calibration.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/kernels/range_check.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"
#include "neurite/detail/training/calibration.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
void LogitCalibrator<T>::add_samples(const OutputPanels<T>& panels, Index sample_count) {
  for (Index i = 0; i < sample_count; ++i) {
    weights_.push_back(panels.sample_weights[i]);
    for (Index k = 0; k < panels.logits.rows; ++k) {
      logits_.push_back(panels.logits(k, i));
      targets_.push_back(panels.targets(k, i));
    }
  }
}

template <Real T>
void LogitCalibrator<T>::add_rows(const Network<T>& network, const DatasetView<T>& dataset) {
  constexpr Index max_sample_count = 20'000;  // bounds the cost of fitting one parameter
  const Index sample_count = std::min(dataset.size(), max_sample_count);
  BatchWorkspace<T> workspace(network, samples_per_block<T>, WorkspaceMode::inference);
  for (Index position = 0; position < sample_count; position += samples_per_block<T>) {
    dataset.load_block(position, std::min(samples_per_block<T>, sample_count - position), 1, workspace);
    workspace.forward(network);
    add_samples(workspace.get_output_panels(), workspace.get_sample_count());
  }
}

template <Real T>
double LogitCalibrator<T>::fit_scale(double smoothing, double min_scale, double max_scale) const {
  constexpr double converged_ratio = 1.01;
  const Index sample_count = get_sample_count();
  const Index output_count = get_output_count();
  const double uniform_probability = 1 / static_cast<double>(std::max<Index>(output_count, 2));
  PaddedMatrix<T> logits(output_count, sample_count);
  PaddedMatrix<T> targets(output_count, sample_count);
  PaddedMatrix<T> weights(1, sample_count);
  PaddedMatrix<T> outputs(output_count, sample_count);
  for (Index i = 0; i < sample_count; ++i) {
    weights.row(0)[i] = weights_[i];
    for (Index k = 0; k < output_count; ++k) {
      const auto target = static_cast<double>(targets_[i * output_count + k]);
      logits.row(k)[i] = logits_[i * output_count + k];
      targets.row(k)[i] = static_cast<T>(target + smoothing * (uniform_probability - target));
    }
  }
  // The loss is convex in the scale, so bisect on the sign of its derivative.
  while (max_scale > converged_ratio * min_scale) {
    const double scale = std::sqrt(min_scale) * std::sqrt(max_scale);
    PaddedMatrix<T> gradient = logits;
    compute_loss_and_gradient<T>({Loss::cross_entropy}, make_activation(scale),
                                 {gradient.view(), outputs.view(), targets.view(), weights.row(0)});
    const bool is_too_large = gradient.view().map().cwiseProduct(logits.view().map()).sum() > 0;
    if (is_too_large) {
      max_scale = scale;
    } else {
      min_scale = scale;
    }
  }
  return min_scale;
}

template <Real T>
Activation LogitCalibrator<T>::fit_activation() const {
  constexpr double negligible_logit = 1e-30;  // the search interval divides by the largest logit
  const Eigen::Map<const Vector<T>> logits(logits_.data(), std::ssize(logits_));
  if (!all_finite<T>({logits.data(), 1, logits.size(), 0})) {
    throw_error("the logits overflowed; scale the inputs or lower the learning rate");
  }
  const auto max_logit = static_cast<double>(logits.cwiseAbs().maxCoeff());
  if (max_logit <= negligible_logit) return make_activation(1);
  const double smoothing = 1 / static_cast<double>(get_sample_count() + 2);
  // The search interval maps the largest logit to [e^-5, e^10]: from almost uniform to saturated probabilities.
  return make_activation(fit_scale(smoothing, std::exp(-5) / max_logit, std::exp(10) / max_logit));
}

template <Real T>
Activation LogitCalibrator<T>::make_activation(double scale) const {
  return get_output_count() == 1 ? Activation(Sigmoid{scale}) : Activation(Softmax{scale});
}

template <Real T>
void apply_temperature_scaling(Network<T>& network, const LogitCalibrator<T>& calibrator, bool is_held_out) {
  constexpr double min_scale = 1.0 / 16;
  constexpr double max_scale = 4;
  // Laplace's rule of succession: n correct predictions of two classes justify a probability of (n + 1) / (n + 2).
  const double smoothing = 2 / static_cast<double>(calibrator.get_sample_count() + 2);
  const double scale = calibrator.fit_scale(smoothing, min_scale, is_held_out ? max_scale : 1);
  network.weights(network.depth() - 1) *= static_cast<T>(scale);
  network.bias(network.depth() - 1) *= static_cast<T>(scale);
}

// Takes Newton steps with the diagonal of the cross-entropy's Hessian.
template <Real T>
void calibrate_output_bias(Network<T>& network, const DatasetView<T>& dataset) {
  constexpr int iteration_count = 3;
  constexpr double min_curvature = 1e-9;  // prevents division by 0 for saturated outputs
  constexpr double max_step = 1;
  const Index output_count = network.output_count();
  const double damping = output_count > 1 ? 2 : 1;  // the diagonal ignores the coupling of softmax outputs
  BatchWorkspace<T> workspace(network, samples_per_block<T>, WorkspaceMode::inference);
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    std::vector<double> gradient(output_count);
    std::vector<double> curvature(output_count, min_curvature);
    for (Index position = 0; position < dataset.size(); position += samples_per_block<T>) {
      dataset.load_block(position, std::min(samples_per_block<T>, dataset.size() - position), 1, workspace);
      workspace.forward(network);
      const OutputPanels<T> panels = workspace.get_output_panels();
      const MatrixView<T> probabilities = panels.logits;  // activated in place
      activate_layer<T>(network.output_activation(), panels.logits, probabilities);
      for (Index k = 0; k < probabilities.rows; ++k) {
        for (Index i = 0; i < probabilities.cols; ++i) {
          const T probability = probabilities(k, i);
          gradient[k] += static_cast<double>(panels.sample_weights[i] * (probability - panels.targets(k, i)));
          curvature[k] += static_cast<double>(panels.sample_weights[i] * probability * (1 - probability));
        }
      }
    }
    T* bias = network.data() + network.layers().back().bias_offset;
    for (Index k = 0; k < output_count; ++k) {
      bias[k] -= static_cast<T>(std::clamp(gradient[k] / curvature[k], -max_step, max_step) / damping);
    }
  }
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                           \
  template class LogitCalibrator<T>;                                                     \
  template void apply_temperature_scaling(Network<T>&, const LogitCalibrator<T>&, bool); \
  template void calibrate_output_bias(Network<T>&, const DatasetView<T>&);
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
