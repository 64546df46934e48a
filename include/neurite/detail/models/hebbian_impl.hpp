// Definitions for models/hebbian.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/linalg/gram.hpp"
#include "neurite/detail/linalg/principal_axes.hpp"
#include "neurite/detail/linalg/ridge.hpp"
#include "neurite/detail/training/early_stopping.hpp"
#include "neurite/detail/training/epochs.hpp"
#include "neurite/models/hebbian.hpp"
#include "neurite/network/network.hpp"
#include "neurite/optim/first_order.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

inline void check_hebbian_options(const HebbianLayer& options, Index feature_count) {
  check_at_least("units", options.units, 1);
  if (options.scaling == Scaling::clipped) {
    throw_detailed_error({.parameter = "scaling",
                          .value = "Scaling::clipped",
                          .hints = {{"HebbianLayer::scaling", "Scaling::robust"}}},
                         "scaling is Scaling::clipped, but a Hebbian layer must be linear; use Scaling::robust");
  }
  if (options.units > feature_count) {
    throw_detailed_error({.parameter = "units", .value = std::to_string(options.units)},
                         "units is {}; expected at most {}, the column count of x", options.units, feature_count);
  }
  check_non_negative("forgetting", options.forgetting);
  if (options.forgetting > 0 && options.rule != HebbianRule::hebb) {
    throw_detailed_error({.parameter = "forgetting",
                          .value = format_text("{}", options.forgetting),
                          .hints = {{"HebbianLayer::rule", "HebbianRule::hebb"}}},
                         "forgetting is {}; expected 0 unless rule is HebbianRule::hebb", options.forgetting);
  }
}

/// `rms_radius` is the square root of the data's total variance.
inline double get_default_hebbian_learning_rate(HebbianRule rule, Index update_count, double rms_radius) {
  constexpr double normalizing_rule_rate = 0.02;
  // Under Hebb's rule the weights grow as e^(rate * variance * update_count), so the rate bounds that exponent.
  constexpr double max_growth_exponent = 20;
  const double unit_variance_rate =
      rule == HebbianRule::hebb ? max_growth_exponent / (static_cast<double>(update_count) + max_growth_exponent)
                                : normalizing_rule_rate;
  return rms_radius > 0 ? unit_variance_rate / (rms_radius * rms_radius) : unit_variance_rate;
}

/// Updates `weights` for the centered sample `x`, and writes its outputs to `y`; both are padded. Returns the
/// squared norm of the residual x - W^T y, or 0 for Hebb's rule, which has no residual.
template <Real T>
double apply_hebbian_update(HebbianRule rule, double learning_rate, double forgetting, MatrixView<T> weights,
                            const T* x, T* y) {
  using P = Packet<T>;
  multiply_matrix_vector<T>(weights, x, nullptr, y);
  P squared_residual = 0.0;
  for (Index j = 0; j < weights.cols; j += P::size) {
    P residual = P::load(x + j);
    if (rule == HebbianRule::oja) {
      for (Index i = 0; i < weights.rows; ++i) residual = madd(P(-y[i]), P::load(&weights(i, j)), residual);
    }
    for (Index i = 0; i < weights.rows; ++i) {
      const P weight = P::load(&weights(i, j));
      if (rule == HebbianRule::sanger) residual = madd(P(-y[i]), weight, residual);
      madd(P(y[i]) * learning_rate, residual, weight * (1 - learning_rate * forgetting)).store(&weights(i, j));
    }
    squared_residual = madd(residual, residual, squared_residual);
  }
  return rule == HebbianRule::hebb ? 0 : static_cast<double>(squared_residual.reduce_sum());
}

/// Returns the linear map from W (x - mean) to x - mean that minimizes the weighted squared error.
template <Real T>
Matrix<T> fit_least_squares_decoder(const ScaledRows<T>& data, const Vector<T>& mean,
                                    MatrixView<const T> encoder_weights) {
  constexpr Index block_size = samples_per_block<T>;
  const Index feature_count = data.get_column_count();
  const Index unit_count = encoder_weights.rows;
  const Index gram_size = 1 + unit_count + feature_count;
  PaddedMatrix<T> centered_samples(feature_count, block_size);
  PaddedMatrix<T> sample_weights(1, block_size);
  PaddedMatrix<T> codes(unit_count, block_size);
  GramBlock<double> gram(gram_size, block_size);
  AlignedVector<double> gram_sum(GramBlock<double>::get_sum_size(gram_size));
  for (Index first_row = 0; first_row < data.get_row_count(); first_row += block_size) {
    const Index sample_count = std::min(block_size, data.get_row_count() - first_row);
    const MatrixView<T> sample_panel = centered_samples.view().left_cols(sample_count);
    const MatrixView<T> code_panel = codes.view().left_cols(sample_count);
    sample_panel.map() = data.view().middle_rows(first_row, sample_count).map().transpose().colwise() - mean;
    for (Index i = 0; i < sample_count; ++i) sample_weights.row(0)[i] = static_cast<T>(data.weights[first_row + i]);
    multiply_matrices<T>(make_operand(encoder_weights), sample_panel, code_panel, Epilogue::assign);
    add_to_normal_equations<T>(code_panel, sample_panel, sample_weights.row(0), gram, gram_sum.data(), false);
  }
  const NormalEquations<> equations(gram_sum.data(), unit_count, feature_count);
  const double ridge = static_cast<double>(epsilon<T>) * equations.get_feature_variance();
  return equations.solve(ridge).leftCols(unit_count).template cast<T>();
}

}  // namespace detail

template <Real T>
HebbianModel<T>::HebbianModel(NetworkRegressor<T> encoder, NetworkRegressor<T> decoder)
    : NetworkRegressor<T>(std::move(encoder)), decoder_(std::move(decoder)) {
  detail::check_column_count("the decoder's input", 1, decoder_.input_count(), this->output_count());
  detail::check_column_count("the decoder's output", 1, decoder_.output_count(), this->input_count());
}

template <Real T>
HebbianModel<T> HebbianLayer::fit_rows(const MatrixRef<T>& x, const Weights& weights,
                                       const ProgressCallback& on_progress) const {
  constexpr Index default_update_count = 200'000;
  // Limiting rate * |x|^2 prevents an outlier from making Oja's or Sanger's rule overshoot its fixed point.
  constexpr double max_normalized_rate = 0.5;
  constexpr double min_squared_norm = 1e-300;  // prevents division by 0
  const detail::ScaledRows<T> data(x, weights, scaling);
  const Index feature_count = data.get_column_count();
  detail::check_hebbian_options(*this, feature_count);
  const double rms_radius = detail::compute_rms_radius(data.view());
  const Index epoch_count = epochs.value_or(detail::ceil_div(default_update_count, data.get_row_count()));
  const double default_learning_rate =
      detail::get_default_hebbian_learning_rate(rule, epoch_count * data.get_row_count(), rms_radius);
  const detail::ResolvedOptimizerOptions optimizer_options{1, epoch_count,
                                                           learning_rate.value_or(default_learning_rate), schedule};
  optimizer_options.validate();

  Vector<double> weighted_sum = Vector<double>::Zero(feature_count);
  for (Index i = 0; i < data.get_row_count(); ++i) {
    weighted_sum += data.weights[i] * data.view().map().row(i).template cast<double>();
  }
  const Vector<T> mean = (weighted_sum / static_cast<double>(data.get_row_count())).template cast<T>();

  Random random(seed);
  Network<T> encoder(feature_count, {{units, Linear{}}});
  const detail::MatrixView<T> encoder_weights = encoder.layers()[0].get_weights(encoder.data());
  encoder.randomize(random);
  detail::orthonormalize(encoder_weights, &random);
  detail::PaddedMatrix<T> workspace(2, feature_count);  // row 0: the centered sample; row 1: its outputs
  std::vector<Index> row_indices = detail::make_index_range(data.get_row_count());
  const auto train_step = [&](Index first_position, Index sample_count, double scheduled_rate) {
    double loss_sum = 0;
    for (Index position = first_position; position < first_position + sample_count; ++position) {
      const Index row = row_indices[position];
      auto sample = workspace.view().map().row(0);
      sample = data.view().map().row(row) - mean.transpose();
      double sample_rate = scheduled_rate * data.weights[row];
      if (rule != HebbianRule::hebb) {
        const double squared_norm = std::max(static_cast<double>(sample.squaredNorm()), min_squared_norm);
        sample_rate = std::min(sample_rate, max_normalized_rate / squared_norm);
      }
      const double loss = detail::apply_hebbian_update<T>(rule, sample_rate, forgetting, encoder_weights,
                                                          workspace.row(0), workspace.row(1));
      loss_sum += data.weights[row] * loss;
    }
    return loss_sum;
  };
  const detail::EarlyStopping<T> early_stopping({encoder.data(), static_cast<std::size_t>(encoder.padded_size())},
                                                {.on_progress = on_progress}, epoch_count);
  TrainingReport report = detail::run_epochs(optimizer_options, row_indices, detail::samples_per_schedule_update,
                                             random, early_stopping, detail::skip_validation, train_step);

  Vector<T> unscaled_mean(feature_count);
  for (Index j = 0; j < feature_count; ++j) unscaled_mean[j] = data.scaler.unscale(mean[j], j);
  const Scaler<T> centering_scaler(unscaled_mean, data.scaler.factor());
  Network<T> decoder(
      {{detail::fit_least_squares_decoder<T>(data, mean, encoder_weights), Vector<T>::Zero(feature_count)}});
  return {NetworkRegressor<T>(std::move(encoder), centering_scaler, {}, std::move(report)),
          NetworkRegressor<T>(std::move(decoder), {}, centering_scaler)};
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                                  \
  template class HebbianModel<T>;                                                                               \
  template HebbianModel<T> HebbianLayer::fit_rows(const MatrixRef<T>&, const Weights&, const ProgressCallback&) \
      const;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
