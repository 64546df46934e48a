// Definitions for models/elman_model.hpp.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/models/sequence_starts.hpp"
#include "neurite/models/elman_model.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
ElmanModel<T>::ElmanModel(Network<T> network, const std::optional<Scaler<T>>& scaler,
                          const std::optional<Scaler<T>>& target_scaler, TrainingReport report)
    : step_model_(std::move(network), {}, target_scaler, std::move(report)),
      scaler_(detail::resolve_scaler(scaler, infer_input_count(step_model_.network()))) {}

template <Real T>
ElmanPredictor<T> ElmanModel<T>::predictor() const {
  return {network(), *scaler_, target_scaler()};
}

template <Real T>
Matrix<T> ElmanModel<T>::predict(const MatrixRef<T>& x, const std::vector<Index>& lengths) const {
  struct Workspace {
    ElmanPredictor<T> predictor;
    detail::AlignedVector<T> row_buffer;
  };
  constexpr Index flops_per_parameter = 4;  // per time step; the estimate selects the thread count
  detail::check_column_count("x", x.rows(), x.cols(), input_count());
  const std::vector<Index> sequence_starts = detail::compute_sequence_starts(lengths, x.rows());
  const Index sequence_count = std::ssize(sequence_starts);
  const Index flops_per_sequence = flops_per_parameter * network().padded_size() * (x.rows() / sequence_count);
  Matrix<T> predictions(x.rows(), output_count());
  const auto make_workspace = [&] { return Workspace{predictor(), detail::AlignedVector<T>(input_count())}; };
  const auto predict_sequence = [&](Index sequence_index, Index /*block_size*/, Workspace& workspace) {
    const Index end_row = sequence_index + 1 < sequence_count ? sequence_starts[sequence_index + 1] : x.rows();
    workspace.predictor.reset();
    for (Index row = sequence_starts[sequence_index]; row < end_row; ++row) {
      const T* values = x.read_row(row, workspace.row_buffer.data());
      if (!workspace.predictor.try_advance(values)) detail::throw_non_finite_row(values, input_count(), row);
      std::copy_n(workspace.predictor.output().data(), output_count(), &predictions(row, 0));
    }
  };
  detail::for_each_block(sequence_count, 1, flops_per_sequence, make_workspace, predict_sequence);
  return predictions;
}

template <Real T>
Index ElmanModel<T>::infer_input_count(const Network<T>& step_network) {
  const Index hidden_unit_count = step_network.layers()[0].output_count;
  if (step_network.depth() != 2 || step_network.input_count() <= hidden_unit_count) {
    detail::throw_detailed_error({.parameter = "network"},
                                 "network has {} layers, the first with {} inputs and {} units; an Elman network "
                                 "has two layers, the first with "
                                 "more inputs than units",
                                 step_network.depth(), step_network.input_count(), hidden_unit_count);
  }
  return step_network.input_count() - hidden_unit_count;
}

#ifdef NEURITE_COMPILED
template class ElmanModel<float>;
template class ElmanModel<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI
