// The weights and asynchronous update dynamics of a Hopfield network.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

inline constexpr Index default_max_hopfield_sweeps = 100;

/// The implementation of HopfieldModel, with the interface that models/model_base.hpp requires.
template <Real T>
struct HopfieldDynamics {
  struct Workspace {
    static constexpr Index state_row = 0;  // s
    static constexpr Index field_row = 1;  // the local fields W s

    PaddedMatrix<T> vectors;
    std::vector<Index> update_order;
  };

  Scaler<T> scaler;         // the identity
  PaddedMatrix<T> weights;  // neuron_count x neuron_count, plus the padding rows that multiply_matrix_vector reads
  T field_tolerance = 0;    // a local field of at most this magnitude is treated as rounding error

  Index output_count() const { return weights.cols(); }

  /// Returns an estimate that selects the thread count.
  Index get_flops_per_row() const { return 4 * output_count() * output_count(); }

  /// `seed` determines the order in which the neurons are updated.
  Workspace make_workspace(Index /*capacity*/, std::uint64_t seed = 0) const {
    Workspace workspace{{2, output_count()}, make_index_range(output_count())};
    Random(seed).shuffle(workspace.update_order);
    return workspace;
  }

  /// Sets the state to the signs of `cue`, where 0 means unknown, and computes the local fields.
  void initialize_state(const T* cue, Workspace& workspace) const {
    T* state = workspace.vectors.row(Workspace::state_row);
    for (Index j = 0; j < output_count(); ++j) state[j] = cue[j] > 0 ? 1 : cue[j] < 0 ? -1 : 0;
    multiply_matrix_vector<T>(weights.view().middle_rows(0, output_count()), state, nullptr,
                              workspace.vectors.row(Workspace::field_row));
  }

  /// Returns -s^T W s / 2.
  static double compute_energy(const Workspace& workspace) {
    const auto vectors = workspace.vectors.view().map().template cast<double>();
    return -vectors.row(Workspace::state_row).dot(vectors.row(Workspace::field_row)) / 2;
  }

  /// Sets each neuron in turn to get_next_state(field, state). Returns whether any neuron changed.
  template <class GetNextState>
  bool run_sweep(Workspace& workspace, const GetNextState& get_next_state) const {
    using P = Packet<T>;
    T* state = workspace.vectors.row(Workspace::state_row);
    T* fields = workspace.vectors.row(Workspace::field_row);
    bool has_changed = false;
    for (const Index i : workspace.update_order) {
      const T delta = get_next_state(fields[i], state[i]) - state[i];
      if (delta == 0) continue;
      has_changed = true;
      state[i] += delta;
      const T* neuron_weights = weights.row(i);
      for (Index j = 0; j < output_count(); j += P::size) {
        madd(P(delta), P::load(neuron_weights + j), P::load(fields + j)).store(fields + j);
      }
    }
    return has_changed;
  }

  /// Sets each neuron to the sign of its field. A field within `field_tolerance` of 0 keeps the neuron's sign, so
  /// every flip lowers the energy. Returns whether any neuron changed.
  bool run_deterministic_sweep(Workspace& workspace) const {
    return run_sweep(workspace, [this](T field, T state) {
      const T sign_source = std::abs(field) > field_tolerance ? field : state;
      return sign_source < 0 ? T{-1} : T{1};
    });
  }

  /// Writes the state that is recalled from each row of `cues` to the same row of `states`.
  void predict_block(MatrixView<const T> cues, Workspace& workspace, MatrixView<T> states) const {
    for (Index i = 0; i < cues.rows; ++i) {
      initialize_state(cues.row(i), workspace);
      for (Index sweep = 0; sweep < default_max_hopfield_sweeps; ++sweep) {
        const bool has_changed = run_deterministic_sweep(workspace);
        if (!has_changed) break;
      }
      std::copy_n(workspace.vectors.row(Workspace::state_row), output_count(), states.row(i));
    }
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
