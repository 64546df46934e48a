// The full-batch training objective as a function of a vector of doubles: the mean loss plus weight_decay / 2 times
// the sum of the squared weights. The vector has each unit's weights followed by its bias, without padding.
#pragma once

#include <utility>
#include <vector>

#include "neurite/detail/core/block_sum.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Sums the loss, and its gradient for the first `layer_count` layers, over the training set.
template <Real T>
class FullBatchGradient {
 public:
  FullBatchGradient(const Network<T>& network, const TrainingContext<T>& context, Index layer_count)
      : network_(network),
        context_(context),
        layer_count_(layer_count),
        reduction_(context.training.size(), samples_per_block<T>, network.padded_size(),
                   flops_per_parameter * network.padded_size(),
                   {network, samples_per_block<T>, WorkspaceMode::training}) {}

  /// Returns the loss, and stores its gradient for `get_gradient`.
  double compute_loss() {
    return reduction_.run([&](Index first_position, Index sample_count, BatchWorkspace<T>& workspace,
                              T* gradient_sum) {
      context_.training.load_block(first_position, sample_count, 1, workspace);
      workspace.forward_for_training(network_);
      const T loss =
          compute_loss_and_gradient(context_.criterion, network_.output_activation(), workspace.get_output_panels())
              .reduce_sum();
      workspace.backward(network_);
      workspace.accumulate_gradient(network_, layer_count_, gradient_sum);
      return static_cast<double>(loss);
    });
  }

  /// Returns the gradient of the last `compute_loss`, in the parameter vector's layout.
  const double* get_gradient() const { return reduction_.get_total(); }

 private:
  static constexpr Index flops_per_parameter = 8;  // per sample; the estimate selects the thread count

  const Network<T>& network_;
  const TrainingContext<T>& context_;
  Index layer_count_;
  BlockSum<T, BatchWorkspace<T>> reduction_;
};

/// `Gradient` has the interface of FullBatchGradient. `Double` is always double: as a template parameter, it defers
/// the instantiation of the Eigen code to programs that use a second-order trainer.
template <Real T, class Gradient = FullBatchGradient<T>, Real Double = double>
class NetworkObjective {
 public:
  /// The variables are the parameters of the first `trainable_layer_count` layers.
  NetworkObjective(Network<T>& network, const TrainingContext<T>& context, Index trainable_layer_count)
      : NetworkObjective(network, context, trainable_layer_count, {network, context, trainable_layer_count}) {}

  NetworkObjective(Network<T>& network, const TrainingContext<T>& context, Index trainable_layer_count,
                   Gradient evaluator)
      : network_(network),
        sample_count_(static_cast<double>(context.training.size())),
        evaluator_(std::move(evaluator)) {
    for (Index l = 0; l < trainable_layer_count; ++l) {
      const LayerLayout& layer = network.layers()[l];
      for (Index i = 0; i < layer.output_count; ++i) {
        for (Index j = 0; j < layer.input_count; ++j) {
          variables_.push_back({layer.weight_offset + i * layer.stride + j, context.weight_decay});
        }
        variables_.push_back({layer.bias_offset + i, 0});
      }
    }
  }

  Index size() const { return std::ssize(variables_); }
  double get_weight_decay(Index variable_index) const { return variables_[variable_index].weight_decay; }

  /// Reads the variables from the network.
  Vector<Double> get_parameters() const {
    Vector<Double> x(size());
    for (Index p = 0; p < size(); ++p) x[p] = static_cast<Double>(network_.data()[variables_[p].offset]);
    return x;
  }

  /// Writes the variables `x` to the network.
  void set_parameters(const Vector<Double>& x) {
    for (Index p = 0; p < size(); ++p) network_.data()[variables_[p].offset] = static_cast<T>(x[p]);
  }

  /// Returns the weight-decay term of the objective.
  double compute_penalty(const Vector<Double>& x) const {
    double penalty = 0;
    for (Index p = 0; p < size(); ++p) penalty += get_weight_decay(p) * x[p] * x[p] / 2;
    return penalty;
  }

  /// Returns the objective at `x`, and writes its gradient.
  double operator()(const Vector<Double>& x, Vector<Double>& gradient) {
    set_parameters(x);
    const double loss_sum = evaluator_.compute_loss();
    for (Index p = 0; p < size(); ++p) {
      gradient[p] = evaluator_.get_gradient()[variables_[p].offset] / sample_count_ + get_weight_decay(p) * x[p];
    }
    return loss_sum / sample_count_ + compute_penalty(x);
  }

 private:
  struct Variable {
    Index offset;         // in the network's padded parameter vector
    double weight_decay;  // 0 for a bias
  };

  Network<T>& network_;
  double sample_count_;
  std::vector<Variable> variables_;
  Gradient evaluator_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
