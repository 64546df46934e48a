// Definitions for models/hopfield.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/linalg/principal_axes.hpp"
#include "neurite/models/hopfield.hpp"
#include "neurite/neurons/neurons.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
HopfieldModel<T>::HopfieldModel(const MatrixRef<T>& weights) : ModelBase<T, Dynamics>(make_dynamics(weights)) {}

template <Real T>
double HopfieldModel<T>::energy(const VectorRef<T>& state) const {
  return Dynamics::compute_energy(make_initial_state(state, 0));
}

template <Real T>
Recall<T> HopfieldModel<T>::recall(const VectorRef<T>& cue, const RecallOptions& options) const {
  detail::check_at_least("max_sweeps", options.max_sweeps, 1);
  RecallWorkspace workspace = make_initial_state(cue, options.seed);
  return run_to_convergence(workspace, {Dynamics::compute_energy(workspace)}, options.max_sweeps);
}

template <Real T>
Recall<T> HopfieldModel<T>::anneal(const VectorRef<T>& cue, const AnnealOptions& options) const {
  detail::check_positive("start_temperature", options.start_temperature);
  detail::check_positive("final_temperature", options.final_temperature);
  detail::check_at_least("sweeps", options.sweeps, 1);
  RecallWorkspace workspace = make_initial_state(cue, options.seed);
  std::vector<double> energies{Dynamics::compute_energy(workspace)};
  Random random(~options.seed);  // a different stream from that of the update order
  for (Index sweep = 0; sweep < options.sweeps; ++sweep) {
    const double progress =
        static_cast<double>(sweep) / static_cast<double>(std::max<Index>(options.sweeps - 1, 1));
    const double temperature =
        options.start_temperature * std::pow(options.final_temperature / options.start_temperature, progress);
    this->get_implementation().run_sweep(workspace, [&](T field, T /*state*/) {
      return random.uniform() < compute_firing_probability(static_cast<double>(field), temperature) ? T{1} : T{-1};
    });
    energies.push_back(Dynamics::compute_energy(workspace));
  }
  return run_to_convergence(workspace, std::move(energies), detail::default_max_hopfield_sweeps);
}

template <Real T>
Matrix<T> HopfieldModel<T>::predict(const MatrixRef<T>& cues) const {
  return this->predict_outputs(cues);
}

template <Real T>
detail::HopfieldDynamics<T> HopfieldModel<T>::make_dynamics(const MatrixRef<T>& weights) {
  // The rounding error of a local field is proportional to the L1 norm of the neuron's weights.
  constexpr T relative_tolerance = 8 * detail::epsilon<T>;
  detail::AlignedVector<T> buffer;
  const detail::MatrixView<const T> source = detail::read_finite_matrix("weights", weights, buffer);
  const Index neuron_count = source.rows;
  detail::check_column_count("weights", source.rows, source.cols, neuron_count);
  Dynamics dynamics{Scaler<T>(neuron_count), {detail::get_padded_row_count<T>(neuron_count), neuron_count}};
  for (Index i = 0; i < neuron_count; ++i) {
    for (Index j = 0; j < neuron_count; ++j) {
      const T expected = i == j ? 0 : source(j, i);
      if (source(i, j) != expected) {
        detail::throw_detailed_error(
            {.parameter = "weights",
             .value = detail::format_text("{}", source(i, j)),
             .row = i,
             .column = std::to_string(j)},
            "weights({}, {}) is {}; expected {}, because weights must be symmetric with a zero diagonal", i, j,
            source(i, j), expected);
      }
      dynamics.weights.row(i)[j] = source(i, j);
    }
    dynamics.field_tolerance =
        std::max(dynamics.field_tolerance, relative_tolerance * source.map().row(i).cwiseAbs().sum());
  }
  return dynamics;
}

template <Real T>
auto HopfieldModel<T>::make_initial_state(const VectorRef<T>& cue, std::uint64_t seed) const -> RecallWorkspace {
  RecallWorkspace workspace = this->get_implementation().make_workspace(1, seed);
  const T* values = cue.read(this->input_count(), workspace.vectors.row(RecallWorkspace::state_row));
  detail::check_finite_values<T>("the state", {values, 1, this->input_count(), 0});
  this->get_implementation().initialize_state(values, workspace);
  return workspace;
}

template <Real T>
Recall<T> HopfieldModel<T>::run_to_convergence(RecallWorkspace& workspace, std::vector<double> energies,
                                               Index max_sweeps) const {
  bool has_changed = true;
  for (Index sweep = 0; sweep < max_sweeps && has_changed; ++sweep) {
    has_changed = this->get_implementation().run_deterministic_sweep(workspace);
    energies.push_back(Dynamics::compute_energy(workspace));
  }
  return {workspace.vectors.view().map().row(RecallWorkspace::state_row), !has_changed, std::move(energies)};
}

template <Real T>
HopfieldModel<T> Hopfield::fit_rows(const MatrixRef<T>& patterns) const {
  const Index neuron_count = patterns.cols();
  if (neuron_count > max_neuron_count) {
    detail::throw_detailed_error({.parameter = "patterns"}, "patterns has {} columns; expected at most {}",
                                 neuron_count, max_neuron_count);
  }
  detail::PaddedMatrix<T> basis = detail::copy_finite_matrix<T>("x", patterns);
  for (Index i = 0; i < basis.rows(); ++i) {
    for (Index j = 0; j < neuron_count; ++j) {
      const T value = basis.row(i)[j];
      if (std::abs(value) == 1) continue;
      detail::throw_detailed_error({.parameter = "patterns",
                                    .value = detail::format_text("{}", value),
                                    .row = i,
                                    .column = std::to_string(j)},
                                   "patterns has {} at row {}, column {}; expected only +1 and -1", value, i, j);
    }
  }
  if (rule == HopfieldRule::projection) {
    const Index rank = detail::orthonormalize(basis.view(), nullptr);
    if (rank == neuron_count) {
      detail::throw_detailed_error(
          {.parameter = "patterns"},
          "the rows of patterns span all {} dimensions, so HopfieldRule::projection would give zero weights",
          neuron_count);
    }
  }
  detail::PaddedMatrix<T> weights(neuron_count, neuron_count);
  detail::multiply_matrices<T>(detail::make_transposed_operand<T>(basis.view()), basis.view(), weights.view(),
                               detail::Epilogue::assign);
  if (rule == HopfieldRule::hebb) weights.view().map() /= static_cast<T>(neuron_count);
  weights.view().map().diagonal().setZero();
  return HopfieldModel<T>(detail::MatrixView<const T>(weights.view()));
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)     \
  template class HopfieldModel<T>; \
  template HopfieldModel<T> Hopfield::fit_rows(const MatrixRef<T>&) const;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
