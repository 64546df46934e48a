/// @file
/// A trained Elman recurrent network, and its streaming predictor.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/core/predictor_base.hpp"
#include "neurite/detail/inference/packed_weights.hpp"
#include "neurite/detail/models/output_heads.hpp"
#include "neurite/detail/models/panels.hpp"
#include "neurite/detail/network/sample_workspace.hpp"
#include "neurite/models/network_regressor.hpp"
#include "neurite/network/network.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// Runs an ElmanModel one time step at a time, without allocating. It owns a hidden state and a copy of the
/// weights, so each stream needs a separate predictor. Each `predictor(sample)` call advances one step and returns
/// the outputs; a call that throws leaves the state unchanged.
template <Real T>
class ElmanPredictor : public detail::PredictorBase<T> {
 public:
  /// Constructs a predictor with a zero state. `network` maps [x_t, h_(t-1)] to y_t, and `scaler` applies to x_t
  /// only. The shapes are not validated; prefer ElmanModel::predictor().
  ElmanPredictor(Network<T> network, Scaler<T> scaler, Scaler<T> target_scaler)
      : network_(std::move(network)),
        scaler_(std::move(scaler)),
        head_{std::move(target_scaler)},
        workspace_(network_),
        packed_weights_(detail::pack_weights(network_, std::vector<Index>(network_.depth(), 1))),
        sample_buffer_(scaler_.column_count()),
        hidden_state_(network_.layers()[0].output_count),
        outputs_(network_.output_count()) {}

  /// Advances one time step with `values`, which points to one unscaled value per input. Returns false, and leaves
  /// the state and the outputs unchanged, if an input or an output is not finite.
  /// @throws Error if the predictor has been moved from.
  bool try_advance(const T* values) {
    this->check_not_moved_from();
    const Index feature_count = scaler_.column_count();
    if (!scaler_.scale_row(values, workspace_.get_inputs())) return false;
    std::copy(hidden_state_.begin(), hidden_state_.end(), workspace_.get_inputs() + feature_count);
    workspace_.forward(network_, &packed_weights_);
    const detail::MatrixView<const T> output_panel =
        head_.compute_outputs(network_, workspace_.get_logits(), workspace_.get_outputs());
    if (!detail::is_first_sample_finite(output_panel)) return false;
    std::copy_n(workspace_.get_inputs(1), hidden_state_.size(), hidden_state_.data());
    for (Index k = 0; k < output_panel.rows; ++k) outputs_[k] = output_panel(k, 0);
    return true;
  }

  /// Returns the outputs of the last step: a span that the next step overwrites, or a std::vector if the predictor
  /// is a temporary.
  template <class Self>
  auto output(this Self&& self) {
    return ElmanPredictor::template copy_if_temporary<Self>(self.outputs_);
  }

  /// Returns the hidden state h_t, in the same form as `output`.
  template <class Self>
  auto state(this Self&& self) {
    return ElmanPredictor::template copy_if_temporary<Self>(self.hidden_state_);
  }

  /// Sets the hidden state to 0, which begins a new sequence.
  void reset() { std::fill(hidden_state_.begin(), hidden_state_.end(), T{0}); }

 private:
  friend detail::PredictorBase<T>;

  std::span<const T> predict_sample(const VectorRef<T>& sample) {
    const Index feature_count = std::ssize(sample_buffer_);
    const T* values = sample.read(feature_count, sample_buffer_.data());
    if (!try_advance(values)) detail::throw_non_finite_row(values, feature_count, 0);
    return outputs_;
  }

  Network<T> network_;
  Scaler<T> scaler_;
  detail::RegressionHead<T> head_;
  detail::SampleWorkspace<T> workspace_;
  detail::PackedWeights<T> packed_weights_;
  detail::AlignedVector<T> sample_buffer_;  // a contiguous copy of a strided sample
  detail::AlignedVector<T> hidden_state_;
  detail::AlignedVector<T> outputs_;
};

/// A trained Elman network: h_t = f(W x_t + U h_(t-1) + b) and y_t = V h_t + c, where h is 0 before each sequence.
/// It is immutable, and copies share the weights. On a temporary, the accessors return copies instead of
/// references.
template <Real T>
class ElmanModel {
 public:
  /// The floating-point type of the weights and predictions.
  using Scalar = T;

  /// Constructs a model from a two-layer network: weights [W, U] with bias b, then weights V with bias c. An absent
  /// scaler is the identity.
  /// @throws Error if `network` does not have that shape, a parameter is not finite, or a scaler does not match it.
  explicit ElmanModel(Network<T> network, const std::optional<Scaler<T>>& scaler = {},
                      const std::optional<Scaler<T>>& target_scaler = {}, TrainingReport report = {});

  /// Returns the number of inputs per time step.
  Index input_count() const { return scaler_->column_count(); }
  /// Returns the number of outputs per time step.
  Index output_count() const { return step_model_.output_count(); }
  /// Returns the two-layer network that maps [x_t, h_(t-1)] to y_t, with x_t and y_t in scaled units.
  auto network(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Network<T>&> {
    return self.step_model_.network();
  }
  /// Returns the scaler of the inputs.
  auto scaler(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Scaler<T>&> { return *self.scaler_; }
  /// Returns the scaler of the targets.
  auto target_scaler(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Scaler<T>&> {
    return self.step_model_.target_scaler();
  }
  /// Returns the learning curve and the stop reason of the training run.
  auto report(this auto&& self) -> detail::ViewOrCopy<decltype(self), const TrainingReport&> {
    return self.step_model_.report();
  }
  /// Returns a streaming predictor with a zero state.
  ElmanPredictor<T> predictor() const;

  /// Predicts the outputs of every time step.
  /// @param x        Inputs, step_count x input_count: one sequence, or several concatenated.
  /// @param lengths  The step count of each sequence; empty for a single sequence.
  /// @return The outputs, step_count x output_count, in the units of the targets.
  /// @throws Error if `x` has the wrong column count, an input or output is not finite, or `lengths` are not
  ///         positive or do not sum to step_count.
  Matrix<T> predict(const MatrixRef<T>& x, const std::vector<Index>& lengths = {}) const;

 private:
  /// Returns the length of x_t.
  /// @throws Error unless `step_network` has the shape of an Elman network.
  static Index infer_input_count(const Network<T>& step_network);

  NetworkRegressor<T> step_model_;
  detail::SharedState<Scaler<T>> scaler_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/elman_model_impl.hpp"
#endif
