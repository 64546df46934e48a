// The Gauss-Newton Hessian J^T J and the gradient J^T r of a network's chi-squared loss, for the residuals r. They
// are accumulated block by block, so that the whole Jacobian J is never stored.
#pragma once

#include <algorithm>

#include "neurite/detail/core/block_sum.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/linalg/gram.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"
#include "neurite/detail/training/dataset_view.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// `Double` is always double; see NetworkObjective.
template <Real T, Real Double = double>
class GaussNewton {
  using P = Packet<T>;

 public:
  GaussNewton(const Network<T>& network, const DatasetView<T>& dataset)
      : network_(network),
        dataset_(dataset),
        gram_size_(network.parameter_count() + 1),
        reduction_(dataset.size(), samples_per_block<T>, GramBlock<T>::get_sum_size(gram_size_),
                   gram_size_ * gram_size_ * network.output_count(),
                   {{network, samples_per_block<T>, WorkspaceMode::training}, {gram_size_, samples_per_block<T>}}) {
  }

  /// Computes `gradient` and the lower triangle of `hessian` at the network's current parameters, in the parameter
  /// order of NetworkObjective.
  void linearize(Vector<Double>& gradient, Matrix<Double>& hessian) {
    reduction_.run([&](Index first_position, Index sample_count, Workspace& workspace, T* gram_sum) {
      dataset_.load_block(first_position, sample_count, 1, workspace.batch);
      for (Index output_index = 0; output_index < network_.output_count(); ++output_index) {
        compute_jacobian(output_index, workspace.batch, workspace.gram.get_panel(sample_count));
        workspace.gram.accumulate_into(gram_sum, sample_count, gram_size_);
      }
      return 0.0;
    });
    const Index parameter_count = gram_size_ - 1;
    const auto gram =
        GramBlock<T>::as_matrix(reduction_.get_total(), gram_size_).map() / static_cast<Double>(dataset_.size());
    gradient = gram.row(parameter_count).head(parameter_count);
    hessian = gram.topLeftCorner(parameter_count, parameter_count);
  }

 private:
  struct Workspace {
    BatchWorkspace<T> batch;
    GramBlock<T> gram;
  };

  /// Fills `jacobian` with the derivatives of one output, one row per parameter, and then a row of its residuals.
  /// Each sample's column is scaled by the square root of its weight.
  void compute_jacobian(Index output_index, BatchWorkspace<T>& workspace, MatrixView<T> jacobian) const {
    workspace.forward_for_training(network_);
    const OutputPanels<T> panels = workspace.get_output_panels();
    const auto* softmax = network_.output_activation().template get_if<Softmax>();
    if (softmax != nullptr) {
      activate_panel<T>(*softmax, panels.logits, panels.outputs);
    } else {
      activate_with_derivatives(network_.output_activation(), panels.logits, panels.outputs);
    }
    const MatrixView<T> output_deltas = panels.logits;  // holds f' on entry, unless the activation is Softmax
    for_each_panel_packet(output_deltas, [&](Index k, Index j) {
      if (k != output_index) return P(0.0).store(&output_deltas(k, j));
      const P sqrt_weight = sqrt(P::load(panels.sample_weights + j));
      const P delta = softmax != nullptr ? sqrt_weight : sqrt_weight * P::load(&output_deltas(k, j));
      delta.store(&output_deltas(k, j));
      const P residual = sqrt_weight * (P::load(&panels.outputs(k, j)) - P::load(&panels.targets(k, j)));
      residual.store(&jacobian(gram_size_ - 1, j));
    });
    if (softmax != nullptr) softmax_backward<T>(*softmax, panels.outputs, output_deltas);
    workspace.backward(network_);

    Index first_parameter = 0;
    for (Index l = 0; l < network_.depth(); ++l) {
      const MatrixView<const T> inputs = workspace.get_input_panel(l);
      const MatrixView<const T> deltas = workspace.get_deltas(l);
      for (Index i = 0; i < deltas.rows; ++i) {
        for_each_panel_packet(inputs, [&](Index k, Index j) {
          (P::load(&deltas(i, j)) * P::load(&inputs(k, j))).store(&jacobian(first_parameter + k, j));
        });
        std::copy_n(deltas.row(i), deltas.cols, jacobian.row(first_parameter + inputs.rows));  // the bias
        first_parameter += inputs.rows + 1;
      }
    }
  }

  const Network<T>& network_;
  const DatasetView<T>& dataset_;
  Index gram_size_;  // the Gram matrix is that of [J, r], so its last row contains the gradient
  BlockSum<T, Workspace> reduction_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
