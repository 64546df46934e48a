/// @file
/// Progress reports during training, the final report, and the options of `fit` that control them.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/optim/stop_reason.hpp"

namespace neurite::inline NEURITE_ABI {

/// The history of a training run. An epoch is a pass over the training rows, or an iteration of a second-order
/// trainer. Losses are weighted means on scaled targets, without the weight decay term.
struct TrainingReport {
  StopReason stop_reason = StopReason::not_trained;  ///< Why training stopped.
  Index epochs = 0;                                  ///< The number of completed epochs.
  Index best_epoch = 0;  ///< The epoch whose weights the model has, from 1; 0 for the initial weights.
  /// The training loss of each epoch. For Sgd and Adam it is the running mean over the batches of the epoch.
  std::vector<double> training_loss = {};
  std::vector<double> validation_loss = {};  ///< The validation loss after each epoch; empty without validation.
};

/// The state of training after an epoch. Losses are defined as in TrainingReport.
struct Progress {
  Index epoch;                            ///< The epoch that has just ended, from 1.
  Index epoch_limit;                      ///< The maximum number of epochs.
  double training_loss;                   ///< The training loss of this epoch.
  std::optional<double> validation_loss;  ///< The validation loss after this epoch; unset without validation.
};

/// Called after each epoch, on the thread that called `fit`. Returning false stops training.
using ProgressCallback = std::function<bool(const Progress&)>;

/// The optional last argument of `fit`. `Data` is the type of the validation set.
template <class Data>
struct FitOptions {
  /// A validation set to use instead of holding out training rows, or null. It must outlive the call of `fit`.
  const Data* validation = nullptr;
  ProgressCallback on_progress = {};  ///< The callback for each epoch; may be empty.
};

}  // namespace neurite::inline NEURITE_ABI
