/// @file
/// Online training of a multilayer perceptron, one sample at a time.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/floating_point.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/network/sample_workspace.hpp"
#include "neurite/detail/optim/update_rule.hpp"
#include "neurite/detail/training/dataset_view.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/models/mlp.hpp"
#include "neurite/optim/first_order.hpp"

namespace neurite::inline NEURITE_ABI {

/// The options of OnlineMlp.
struct OnlineOptions {
  /// Unset: cross-entropy for a classifier with a Sigmoid or Softmax output, else chi-squared.
  std::optional<Loss> loss = {};
  double weight_decay = 0;  ///< The weight-decay coefficient, at least 0.
  double dropout = 0;       ///< The dropout rate of hidden units, in [0, 1).
  std::uint64_t seed = 0;   ///< Seeds dropout.
};

/// Continues to train an MlpClassifierModel or MlpRegressorModel, with its scalers fixed. `learn` never allocates.
/// A stream has no epochs, so the trainer's `batch_size`, `epochs` and `schedule` are ignored.
template <class Model, FirstOrderOptimizer Trainer = Sgd>
class OnlineMlp {
  using T = Model::Scalar;
  static constexpr bool is_classifier = std::same_as<Model, MlpClassifierModel<T>>;

 public:
  /// Starts from the weights of `initial_model`.
  /// @throws Error if an option is out of range, an activation is not differentiable, or the loss does not suit the
  /// output activation.
  explicit OnlineMlp(const Model& initial_model, const Trainer& trainer = {}, const OnlineOptions& options = {})
      : initial_model_(initial_model),
        network_(initial_model.network()),
        workspace_(network_),
        update_rule_(trainer, network_.padded_size()),
        options_(options),
        random_(options.seed) {
    const bool supports_cross_entropy = is_classifier && detail::has_logits(network_.output_activation());
    criterion_.loss = options.loss.value_or(supports_cross_entropy ? Loss::cross_entropy : Loss::chi_squared);
    detail::check_trainable(network_, criterion_);
    detail::check_non_negative("weight_decay", options.weight_decay);
    detail::check_fraction("dropout", options.dropout);
    set_learning_rate(trainer.learning_rate.value_or(update_rule_.get_default_rate(1)));
  }

  /// Sets the learning rate of later updates.
  /// @throws Error unless `learning_rate` is positive and finite.
  void set_learning_rate(double learning_rate) {
    detail::check_positive("learning_rate", learning_rate);
    learning_rate_ = learning_rate;
  }

  /// Updates a classifier with one sample, and returns the sample's weighted loss before the update. A sample of
  /// weight 0, or one that is rejected, does not change the network.
  /// @throws Error if `x` has the wrong size or is not finite, `label` is unknown, `weight` is negative, or the
  /// loss is not finite.
  T learn(const VectorRef<T>& x, int label, double weight = 1)
    requires is_classifier
  {
    const auto classes = initial_model_.classes();
    const Index class_index = std::lower_bound(classes.begin(), classes.end(), label) - classes.begin();
    if (class_index == classes.size() || classes[class_index] != label) {
      detail::throw_detailed_error({.parameter = "label", .value = std::to_string(label)},
                                   "label {} is not one of the model's classes", label);
    }
    const detail::MatrixView<T> targets = workspace_.get_output_panels().targets;
    for (Index k = 0; k < targets.rows; ++k)
      detail::Packet<T>(detail::get_one_hot_target<T>(class_index, k, targets.rows)).store(targets.row(k));
    const std::vector<T>& class_factors = initial_model_.class_factors();
    return update_network(
        x, class_factors.empty() ? weight : weight / static_cast<double>(class_factors[class_index]));
  }

  /// Updates a regressor with one sample and its targets `y`; otherwise as the overload for a classifier.
  /// @throws Error if `x` or `y` has the wrong size or is not finite, `weight` is negative, or the loss is not
  /// finite.
  T learn(const VectorRef<T>& x, const VectorRef<T>& y, double weight = 1)
    requires(!is_classifier)
  {
    const detail::MatrixView<T> targets = workspace_.get_output_panels().targets;
    const Scaler<T>& target_scaler = initial_model_.target_scaler();
    y.check_size(targets.rows);
    for (Index k = 0; k < targets.rows; ++k) {
      const T target = target_scaler.scale(y[k], k);
      if (!detail::is_finite(target)) {
        detail::throw_detailed_error({.parameter = "y", .column = std::to_string(k)},
                                     "y[{}] is {}; values must be finite", k, y[k]);
      }
      detail::Packet<T>(target).store(targets.row(k));
    }
    return update_network(x, weight);
  }

  /// Returns a model with a copy of the current weights.
  Model model() const {
    if constexpr (is_classifier) {
      return Model(network_, initial_model_.classes(), initial_model_.scaler(), initial_model_.class_factors());
    } else {
      return Model(network_, initial_model_.scaler(), initial_model_.target_scaler());
    }
  }

 private:
  T update_network(const VectorRef<T>& x, double weight) {
    detail::check_non_negative("weight", weight);
    const Index feature_count = network_.input_count();  // throws after a move, before the buffers are accessed
    const T* values = x.read(feature_count, workspace_.get_inputs());
    if (!initial_model_.scaler().scale_row(values, workspace_.get_inputs())) {
      detail::AlignedVector<T> unscaled(feature_count);
      detail::throw_non_finite_row(x.read(feature_count, unscaled.data()), feature_count, 0);
    }
    if (weight == 0) return 0;  // otherwise momentum and weight decay would still change the weights
    detail::Packet<T>(weight).store(workspace_.get_output_panels().sample_weights);
    const T loss = workspace_.compute_loss(network_, criterion_, {options_.dropout, random_.next()});
    if (!detail::is_finite(loss)) {
      detail::throw_detailed_error({.parameter = "learning_rate"},
                                   "the loss is not finite; lower the learning rate, which is {}", learning_rate_);
    }
    update_rule_.begin_step(learning_rate_);
    workspace_.update_parameters(network_, update_rule_, options_.weight_decay);
    return loss;
  }

  Model initial_model_;
  Network<T> network_;
  detail::SampleWorkspace<T> workspace_;
  detail::UpdateRule<T, Trainer> update_rule_;
  OnlineOptions options_;
  detail::Criterion criterion_;
  Random random_;
  double learning_rate_ = 0;
};

}  // namespace neurite::inline NEURITE_ABI
