// The defaults of the multilayer perceptron's unset options. They depend only on the trainer and on row counts;
// docs/accuracy.md describes how they were chosen.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "neurite/data/scaler.hpp"
#include "neurite/models/mlp_options.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The properties of a trainer on which defaults depend.
struct TrainerTraits {
  bool is_first_order;
  bool is_least_squares;  // it supports only the chi-squared loss
  bool has_decoupled_weight_decay;
};

struct MlpDefaults {
  std::vector<Index> hidden;
  Activation activation;
  Scaling scaling;
  double validation_fraction;
  Index ensemble = 1;
  double weight_decay = 0;
  double dropout = 0;
  bool uses_default_architecture = false;  // automatic layers with a first-order trainer
};

/// Compares the number of rows outside the majority class with the number of all rows.
class ClassImbalance {
 public:
  ClassImbalance(std::span<const int> class_indices, Index class_count) {
    std::vector<double> counts(class_count);
    for (const int class_index : class_indices) ++counts[class_index];
    const double row_count = std::accumulate(counts.begin(), counts.end(), 0.0);
    imbalance_threshold_ = row_count / imbalance_ratio;
    minority_count_ = std::max(row_count - *std::max_element(counts.begin(), counts.end()), 1.0);
  }

  bool is_imbalanced() const { return minority_count_ < imbalance_threshold_; }

  /// Returns the multiplier of the default weight decay. A small minority class is quickly overfitted, and its new
  /// samples then get too low a probability.
  double get_weight_decay_multiplier() const {
    const double reference_count = std::min(imbalance_threshold_, sufficient_minority_count);
    return std::clamp(reference_count / minority_count_, 1.0, max_decay_multiplier);
  }

 private:
  static constexpr double imbalance_ratio = 10;  // of all rows to minority rows
  static constexpr double sufficient_minority_count = 200;
  static constexpr double max_decay_multiplier = 10;

  double imbalance_threshold_;
  double minority_count_;  // at least 1
};

/// Only automatic layers get an ensemble and regularization; layers that the user specified stay a plain network.
inline MlpDefaults get_mlp_defaults(const TrainerTraits& trainer, Index row_count, bool has_explicit_layers) {
  constexpr Index min_rows_for_validation = 100;  // with fewer, the validation loss would be mostly noise
  constexpr double max_validation_fraction = 0.1;
  constexpr double max_validation_rows = 20'000;
  constexpr Index second_order_width = 20;
  constexpr Index medium_dataset_rows = 3000;
  constexpr Index large_dataset_rows = 30'000;

  const auto n = static_cast<double>(row_count);
  const double validation_fraction =
      row_count < min_rows_for_validation ? 0 : std::min(max_validation_fraction, max_validation_rows / n);
  if (!trainer.is_first_order) return {{second_order_width}, Tanh{}, Scaling::standard, validation_fraction};
  MlpDefaults defaults{{}, Relu{}, Scaling::clipped, validation_fraction};
  if (has_explicit_layers) return defaults;

  // With more rows, the layers get wider, and the ensemble and the regularization smaller.
  defaults.uses_default_architecture = true;
  defaults.weight_decay = trainer.has_decoupled_weight_decay ? std::min(0.1, 1000 / n) : 0;
  defaults.dropout = row_count < medium_dataset_rows ? 0.1 : std::min(0.05, 2000 / n);
  if (row_count < medium_dataset_rows) {
    defaults.hidden = {64, 64};
    defaults.ensemble = 6;
  } else if (row_count < large_dataset_rows) {
    defaults.hidden = {96, 96};
    defaults.ensemble = 2;
  } else {
    defaults.hidden = {128, 128};
    defaults.ensemble = 1;
  }
  return defaults;
}

/// Returns whether the learner's network computes a linear function before its output activation.
template <class Learner>
bool has_linear_network(const Learner& learner) {
  const std::optional<std::vector<Index>>& widths = learner.hidden.widths();
  return (widths && widths->empty()) || learner.activation.are_all_linear();
}

/// Returns the defaults for `learner`. In a warm start, the model's layers count as specified by the user.
template <class Learner>
MlpDefaults resolve_mlp_defaults(const Learner& learner, const TrainerTraits& trainer, bool is_warm_start,
                                 Index row_count) {
  MlpDefaults defaults = get_mlp_defaults(trainer, row_count, is_warm_start || learner.hidden.widths().has_value());
  if (has_linear_network(learner)) defaults.scaling = Scaling::standard;  // clipping would make it nonlinear
  return defaults;
}

}  // namespace neurite::inline NEURITE_ABI::detail
