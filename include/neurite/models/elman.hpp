/// @file
/// Trains an Elman recurrent network by truncated backpropagation through time.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/models/elman_model.hpp"
#include "neurite/neurons/activations.hpp"
#include "neurite/optim/first_order.hpp"
#include "neurite/optim/second_order.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// The trainers that Elman::fit supports: Adam, Sgd, Bfgs and Lbfgs.
template <class Trainer>
concept ElmanOptimizer =
    FirstOrderOptimizer<Trainer> || std::same_as<Trainer, Bfgs> || std::same_as<Trainer, Lbfgs>;

/// The options for training an ElmanModel, a sequence regressor, with the chi-squared loss.
///
/// The `batch_size` of Adam and Sgd counts windows of `truncation` time steps. It defaults to 16, or to 64 from
/// 2,048 windows. Their `epochs` defaults to about 2,000 updates and at least 10 epochs, and Adam's `learning_rate`
/// to 0.01.
struct Elman {
  /// The number of recurrent units; at least 1.
  Index hidden = 32;
  /// The activation of the recurrent units; it must be differentiable. The outputs are linear.
  Activation activation = Tanh{};
  /// The window length; at least 1. Each error is backpropagated through at least this many earlier time steps,
  /// where the sequence has them, and through fewer than twice as many.
  Index truncation = 32;
  /// The scaling of the inputs. The targets are standardized unless this is Scaling::none.
  Scaling scaling = Scaling::standard;
  /// The coefficient of weight decay, which does not apply to biases; at least 0.
  double weight_decay = 0;
  /// Sgd and Adam clip each batch's mean gradient to this Euclidean norm; positive.
  double max_gradient_norm = 1;
  /// The fraction of the time steps, taken from the end, that form the validation set. The default is 0.1 with at
  /// least 200 steps, and otherwise 0.
  std::optional<double> validation_fraction = {};
  /// Training stops after this many epochs without a lower validation loss. The default is a quarter of the epoch
  /// limit, and at least 20.
  std::optional<Index> patience = {};
  /// If set, training stops when the training loss is at most this value.
  std::optional<double> target_loss = {};
  /// Seeds the initial weights and the order of the windows.
  std::uint64_t seed = 0;

  /// Trains on one sequence.
  /// @param x            Inputs, step_count x input_count. Float input gives a float model; any other gives double.
  /// @param y            Targets, step_count x output_count.
  /// @param trainer      Adam, Sgd, Bfgs or Lbfgs.
  /// @param on_progress  Called after each epoch; returning false stops training.
  /// @return The model. With a validation set, it has the weights of the lowest validation loss.
  /// @throws Error if shapes differ, a value is not finite, an option is out of range, or training diverges with no
  ///         checkpoint.
  template <Dense X, Dense Y, ElmanOptimizer Trainer = Adam>
  ElmanModel<RealOf<X>> fit(const X& x, const Y& y, const Trainer& trainer = {},
                            const ProgressCallback& on_progress = {}) const {
    return fit_rows<RealOf<X>>(x, y, {}, {}, trainer, on_progress);
  }

  /// Trains on one or more concatenated sequences.
  /// @param data         One row per time step. A step of weight 0 updates the state but does not add to the loss.
  /// @param lengths      The step count of each sequence; empty for a single sequence.
  /// @param trainer      Adam, Sgd, Bfgs or Lbfgs.
  /// @param on_progress  Called after each epoch; returning false stops training.
  /// @return The model. With a validation set, it has the weights of the lowest validation loss.
  /// @throws Error as the other overload does, or if `lengths` are not positive or do not sum to the row count.
  template <Real T, ElmanOptimizer Trainer = Adam>
  ElmanModel<T> fit(const RegressionData<T>& data, const std::vector<Index>& lengths = {},
                    const Trainer& trainer = {}, const ProgressCallback& on_progress = {}) const {
    return fit_rows<T>(data.x, data.y, data.weights, lengths, trainer, on_progress);
  }

  NEURITE_REJECT_INVALID_FIT(
      "expected dense Eigen matrices x and y, or RegressionData and lengths, then Adam, Sgd, Bfgs or Lbfgs");

 private:
  template <Real T, class Trainer>
  ElmanModel<T> fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Weights& weights,
                         const std::vector<Index>& lengths, const Trainer& trainer,
                         const ProgressCallback& on_progress) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/elman_impl.hpp"
#endif
