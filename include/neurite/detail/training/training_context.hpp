// The data, loss, regularization and stop criteria of a training run, which are independent of the trainer.
#pragma once

#include <optional>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/split.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/training/dataset_view.hpp"
#include "neurite/detail/training/early_stopping.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the weighted mean loss. The blocks are summed in order, so the result does not depend on the thread
/// count.
template <Real T>
NEURITE_OUTLINE double compute_mean_loss(const Network<T>& network, const DatasetView<T>& dataset,
                                         const Criterion& criterion);

/// @throws Error if an activation is not differentiable, or `criterion` is invalid for the output activation.
template <Real T>
void check_trainable(const Network<T>& network, const Criterion& criterion);

template <Real T>
struct TrainingContext {
  DatasetView<T> training = {};
  DatasetView<T> validation = {};  // may be empty
  Criterion criterion = {};
  double weight_decay = 0;
  double dropout = 0;
  StoppingRules stopping_rules = {};
  bool is_warm_start = false;
  Random random = Random();
  SplitKind validation_split = SplitKind::random;
  RowGroups groups = {};            // of the rows of x, for the validation split
  bool refits_on_all_rows = false;  // the validation set only selects the epoch count

  /// Splits the union of the training and validation rows again, with the same validation fraction.
  NEURITE_OUTLINE void resample_validation_split();

  /// Returns a function that computes the current validation loss of `network`, or std::nullopt if the validation
  /// set is empty. It refers to this context and to `network`.
  auto bind_validation_loss(const Network<T>& network) const {
    return [this, &network]() -> std::optional<double> {
      if (validation.row_indices.empty()) return std::nullopt;
      return compute_mean_loss(network, validation, criterion);
    };
  }

  /// Validates the options, and returns the early-stopping state for a run that trains `network`.
  NEURITE_OUTLINE EarlyStopping<T> make_early_stopping(Network<T>& network, Index epoch_limit) const;
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/training/training_context_impl.hpp"
#endif
