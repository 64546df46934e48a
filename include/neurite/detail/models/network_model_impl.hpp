// Definitions for models/network_model.hpp.
#pragma once

#include <algorithm>
#include <utility>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/resolve_scaler.hpp"
#include "neurite/detail/inference/inference_workspace.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/kernels/range_check.hpp"
#include "neurite/detail/models/output_heads.hpp"
#include "neurite/detail/models/panels.hpp"
#include "neurite/detail/network/batch_workspace.hpp"
#include "neurite/detail/network/layer_layout.hpp"
#include "neurite/detail/network/sample_workspace.hpp"
#include "neurite/models/network_model.hpp"

#ifdef NEURITE_COMPILED
#include "neurite/models/radial_layer.hpp"
#endif

namespace neurite::inline NEURITE_ABI {
namespace detail {

template <Real T>
AlignedVector<T> IdentityInput::compute_scaled_zero_input(const Scaler<T>& scaler) {
  AlignedVector<T> values(get_padded_size<T>(scaler.column_count()));
  scaler.scale_row(values.data(), values.data());
  return values;
}

template <Real T>
void IdentityInput::load_rows(Workspace& /*workspace*/, const Scaler<T>& scaler, MatrixView<const T> rows,
                              Index first_row, MatrixView<T> inputs) {
  scaler.scale_rows(rows, inputs, first_row);
}

template <Real T>
void IdentityInput::load_panel(Workspace& /*workspace*/, const Scaler<T>& scaler, MatrixView<const T> rows,
                               Index first_row, MatrixView<T> panel) {
  if (scaler.scale_to_panel(rows, nullptr, panel)) return;
  const Index i = find_non_finite_sample<T>(panel);
  throw_non_finite_row(rows.row(i), rows.cols, first_row + i);
}

/// The immutable state that the copies and the predictors of a model share.
template <Real T, class Head, class InputLayer>
struct NetworkState {
  Scaler<T> scaler;
  InputLayer input_layer;
  Network<T> network;
  Head head;
  TrainingReport report;
  InferencePlan<T> plan{network, InputLayer::compute_scaled_zero_input(scaler)};
};

/// @throws Error if the scaler or the input layer does not match the network, or a parameter is not finite.
template <Real T, class Head, class InputLayer>
NetworkState<T, Head, InputLayer> make_network_state(Network<T>&& network, const std::optional<Scaler<T>>& scaler,
                                                     Head head, TrainingReport report, InputLayer input_layer) {
  Scaler<T> input_scaler = resolve_scaler(scaler, input_layer.get_feature_count(network.input_count()));
  for (const LayerLayout& layer : network.layers()) {
    check_all_finite<T>("a layer's weight matrix", layer.get_weights(network.data()));
    check_all_finite<T>("a layer's bias", {network.data() + layer.bias_offset, layer.output_count, 1, 1});
  }
  return {std::move(input_scaler), std::move(input_layer), std::move(network), std::move(head), std::move(report)};
}

template <Real T, class Head, class InputLayer>
struct NetworkPredictorWorkspace {
  explicit NetworkPredictorWorkspace(const NetworkState<T, Head, InputLayer>& state)
      : network(state.network),
        input_layer(state.input_layer.make_workspace(1)),
        contiguous_sample(state.scaler.column_count()),
        result(state.head.get_output_count(state.network)) {}

  SampleWorkspace<T> network;
  InputLayer::Workspace input_layer;
  AlignedVector<T> contiguous_sample;  // the copy of a strided sample
  AlignedVector<T> result;
};

}  // namespace detail

template <Real T, class Head, class InputLayer>
NetworkPredictor<T, Head, InputLayer>::NetworkPredictor(
    const detail::SharedState<detail::NetworkState<T, Head, InputLayer>>& state)
    : state_(state), workspace_(std::in_place, *state) {}

template <Real T, class Head, class InputLayer>
std::span<const T> NetworkPredictor<T, Head, InputLayer>::predict_sample(const VectorRef<T>& sample) {
  const auto& state = *state_;
  auto& workspace = *workspace_;
  detail::SampleWorkspace<T>& pass = workspace.network;
  const Index feature_count = std::ssize(workspace.contiguous_sample);
  const T* values = sample.read(feature_count, workspace.contiguous_sample.data());
  bool is_input_finite = true;
  const auto scale_sample = [&](T* destination) NEURITE_INLINE_LAMBDA {
    is_input_finite = state.scaler.scale_row(values, destination);
  };
  state.input_layer.load_sample(workspace.input_layer, scale_sample, pass.get_inputs());
  pass.forward(state.network, &state.plan.packed_weights);
  const detail::MatrixView<const T> output_panel =
      state.head.compute_outputs(state.network, pass.get_logits(), pass.get_outputs());
  if (!is_input_finite || !detail::is_first_sample_finite<T>(pass.get_logits()) ||
      !detail::is_first_sample_finite(output_panel))
    detail::throw_non_finite_row(values, feature_count, 0);
  for (Index k = 0; k < output_panel.rows; ++k) workspace.result[k] = output_panel(k, 0);
  return workspace.result;
}

template <Real T, class Head, class InputLayer>
NEURITE_OUTLINE NetworkModel<T, Head, InputLayer>::NetworkModel(Network<T>&& network,
                                                                const std::optional<Scaler<T>>& scaler, Head head,
                                                                TrainingReport report, InputLayer input_layer)
    : state_(detail::make_network_state(std::move(network), scaler, std::move(head), std::move(report),
                                        std::move(input_layer))) {}

template <Real T, class Head, class InputLayer>
const Head& NetworkModel<T, Head, InputLayer>::get_head() const {
  return state_->head;
}

template <Real T, class Head, class InputLayer>
const InputLayer& NetworkModel<T, Head, InputLayer>::get_input_layer() const {
  return state_->input_layer;
}

template <Real T, class Head, class InputLayer>
const Network<T>& NetworkModel<T, Head, InputLayer>::get_network() const {
  return state_->network;
}

template <Real T, class Head, class InputLayer>
const Scaler<T>& NetworkModel<T, Head, InputLayer>::get_scaler() const {
  return state_->scaler;
}

template <Real T, class Head, class InputLayer>
const TrainingReport& NetworkModel<T, Head, InputLayer>::get_report() const {
  return state_->report;
}

template <Real T, class Head, class InputLayer>
void NetworkModel<T, Head, InputLayer>::for_each_output_block(const MatrixRef<T>& x,
                                                              const BlockCallback& callback) const {
  struct Workspace {
    detail::InferenceWorkspace<T> pass;
    detail::AlignedVector<T> converted_rows;
    InputLayer::Workspace input_layer;
  };
  const auto& state = *state_;
  detail::check_column_count("x", x.rows(), x.cols(), input_count());
  const Index row_capacity = std::min(x.rows(), detail::samples_per_block<T>);
  const auto make_workspace = [&] {
    return Workspace{{state.network, state.plan, row_capacity}, {}, state.input_layer.make_workspace(row_capacity)};
  };
  const auto predict_rows = [&](Index first_row, Index row_count, Workspace& workspace) {
    const detail::MatrixView<const T> rows = x.read(first_row, row_count, workspace.converted_rows);
    const auto load_rows = [&](Index offset, detail::MatrixView<T> destination) {
      state.input_layer.load_rows(workspace.input_layer, state.scaler, rows.middle_rows(offset, destination.rows),
                                  first_row + offset, destination);
    };
    const auto load_panel = [&](detail::MatrixView<T> panel) {
      state.input_layer.load_panel(workspace.input_layer, state.scaler, rows, first_row, panel);
    };
    detail::BatchWorkspace<T>& panels = workspace.pass.get_batch_workspace();
    const detail::MatrixView<const T> all_rows = x.get_direct_view();
    panels.set_prefetch_rows(
        {all_rows, nullptr, first_row + row_count, std::min(first_row + 2 * row_count, all_rows.rows)});
    workspace.pass.forward(state.network, state.plan, rows, load_rows, load_panel);
    const detail::MatrixView<const T> logits = panels.get_logits();
    const detail::MatrixView<const T> output_panel =
        state.head.compute_outputs(state.network, logits, panels.get_outputs());
    for (const auto& panel : {logits, output_panel}) {
      const Index i = detail::find_non_finite_sample(panel);
      if (i >= 0) detail::throw_non_finite_row(rows.row(i), rows.cols, first_row + i);
    }
    callback(first_row, logits, output_panel);
  };
  detail::for_each_block(x.rows(), detail::samples_per_block<T>, state.network.padded_size(), make_workspace,
                         predict_rows);
}

template <Real T, class Head, class InputLayer>
Matrix<T> NetworkModel<T, Head, InputLayer>::predict_outputs(const MatrixRef<T>& x) const {
  Matrix<T> result(x.rows(), state_->head.get_output_count(state_->network));
  for_each_output_block(
      x, [&](Index first_row, detail::MatrixView<const T> /*logits*/, detail::MatrixView<const T> panel) {
        detail::copy_panel_to_rows(panel, result, first_row);
      });
  return result;
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T, InputLayer)                                    \
  template class NetworkModel<T, detail::ProbabilityHead<T>, InputLayer>;     \
  template class NetworkModel<T, detail::RegressionHead<T>, InputLayer>;      \
  template class NetworkPredictor<T, detail::ProbabilityHead<T>, InputLayer>; \
  template class NetworkPredictor<T, detail::RegressionHead<T>, InputLayer>;
NEURITE_INSTANTIATE(float, detail::IdentityInput)
NEURITE_INSTANTIATE(double, detail::IdentityInput)
NEURITE_INSTANTIATE(float, RadialLayer<float>)
NEURITE_INSTANTIATE(double, RadialLayer<double>)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
