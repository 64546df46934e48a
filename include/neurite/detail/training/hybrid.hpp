// The objective of Hybrid Linear-BFGS, after Schwindling and Mansoulie's MLPfit.
//
// It is a function of the hidden parameters only (variable projection): each evaluation first solves for the output
// parameters by ridge regression. They are then at a minimum, so the gradient is that of ordinary backpropagation
// with the output parameters fixed.
#pragma once

#include <concepts>
#include <optional>

#include "neurite/detail/core/block_sum.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/linalg/gram.hpp"
#include "neurite/detail/linalg/ridge.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/training/objective.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/optim/second_order.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// `Double` is always double; see NetworkObjective.
template <Real T, Real Double = double>
class HybridObjective {
 public:
  HybridObjective(Network<T>& network, const TrainingContext<T>& context, const HybridBfgs& options)
      : network_(network),
        context_(context),
        output_layer_index_(network.depth() - 1),
        hidden_objective_(network, context, output_layer_index_),
        ridge_(context.weight_decay + options.ridge.value_or(default_ridge)),
        feature_count_(network.layers()[output_layer_index_].input_count),
        gram_size_(1 + feature_count_ + network.output_count()),
        reduction_(
            context.training.size(), samples_per_block<T>, GramBlock<Double>::get_sum_size(gram_size_),
            flops_per_parameter * network.padded_size() + gram_size_ * gram_size_,
            {{network, samples_per_block<T>, WorkspaceMode::inference}, {gram_size_, samples_per_block<T>}}) {
    check_non_negative("ridge", options.ridge.value_or(0));
  }

  Vector<Double> get_parameters() const { return hidden_objective_.get_parameters(); }

  /// Writes the hidden parameters `x`, and the optimal output parameters for them, to the network.
  void set_parameters(const Vector<Double>& x) {
    if (cached_x_ && *cached_x_ == x) return;
    cached_x_ = x;
    hidden_objective_.set_parameters(x);
    reduction_.run([&](Index first_position, Index sample_count, Workspace& workspace, Double* gram_sum) {
      context_.training.load_block(first_position, sample_count, 1, workspace.batch);
      workspace.batch.forward(network_);
      const OutputPanels<T> panels = workspace.batch.get_output_panels();
      add_to_normal_equations<T>(workspace.batch.get_input_panel(output_layer_index_), panels.targets,
                                 panels.sample_weights, workspace.gram, gram_sum);
      return 0.0;
    });
    const Matrix<Double> solution =
        NormalEquations<Double>(reduction_.get_total(), feature_count_, network_.output_count()).solve(ridge_);
    network_.weights(output_layer_index_) = solution.leftCols(feature_count_).template cast<T>();
    network_.bias(output_layer_index_) = solution.col(feature_count_).template cast<T>();
  }

  /// Returns the regularization term of the objective.
  /// @pre set_parameters(x) has been called.
  double compute_penalty(const Vector<Double>& x) const {
    return hidden_objective_.compute_penalty(x) + compute_output_penalty();
  }

  /// Returns the objective at `x`, and writes its gradient.
  double operator()(const Vector<Double>& x, Vector<Double>& gradient) {
    set_parameters(x);
    return hidden_objective_(x, gradient) + compute_output_penalty();
  }

 private:
  static constexpr double default_ridge = std::same_as<T, float> ? 1e-7 : 1e-9;
  static constexpr Index flops_per_parameter = 4;  // per sample; the estimate selects the thread count

  struct Workspace {
    BatchWorkspace<T> batch;
    GramBlock<Double> gram;
  };

  double compute_output_penalty() const {
    return ridge_ / 2 * network_.weights(output_layer_index_).template cast<Double>().squaredNorm();
  }

  Network<T>& network_;
  const TrainingContext<T>& context_;
  Index output_layer_index_;
  NetworkObjective<T> hidden_objective_;
  double ridge_;
  Index feature_count_;  // the inputs of the output layer
  Index gram_size_;      // the intercept, the features and the targets
  BlockSum<Double, Workspace> reduction_;
  std::optional<Vector<Double>> cached_x_;  // the hidden parameters for which the output layer was last solved
};

}  // namespace neurite::inline NEURITE_ABI::detail
