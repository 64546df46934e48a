/// @file
/// Hopfield's associative memory.
#pragma once

#include <cstdint>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/models/hopfield_dynamics.hpp"
#include "neurite/models/model_base.hpp"

namespace neurite::inline NEURITE_ABI {

/// The rule that computes the weights W from the patterns X, with one row per pattern and N columns. The diagonal
/// of W is then set to 0.
enum class HopfieldRule {
  /// W = X^T X / N. Its capacity is about 0.138 N random patterns.
  hebb,
  /// W is the orthogonal projection onto the span of the patterns. It has a larger capacity, and stores correlated
  /// patterns.
  projection,
};

/// The options of HopfieldModel::recall. A sweep updates every neuron once.
struct RecallOptions {
  Index max_sweeps = detail::default_max_hopfield_sweeps;  ///< The limit on sweeps; at least 1, and 100 by default.
  std::uint64_t seed = 0;  ///< Determines the order in which the neurons are updated.
};

/// The options of HopfieldModel::anneal. The temperature changes geometrically from the first sweep to the last.
struct AnnealOptions {
  double start_temperature = 1;     ///< The temperature of the first sweep; positive.
  double final_temperature = 0.05;  ///< The temperature of the last stochastic sweep; positive.
  Index sweeps = 100;               ///< The number of stochastic sweeps; at least 1.
  std::uint64_t seed = 0;           ///< Determines the update order and the stochastic updates.
};

/// The result of HopfieldModel::recall or HopfieldModel::anneal.
template <Real T>
struct Recall {
  Vector<T> state;                    ///< The final state: +1 or -1 for each neuron.
  bool settled = false;               ///< Whether the last sweep changed no neuron, so `state` is a fixed point.
  std::vector<double> energies = {};  ///< The energy of the cue, then the energy after each sweep.
};

/// A Hopfield network: neurons with states s of +1 or -1, and symmetric weights W with a zero diagonal. Neurons are
/// updated one at a time, and a deterministic update never increases the energy -s^T W s / 2.
///
/// A cue has one value per neuron. Only the signs are used, and 0 means unknown.
template <Real T>
class HopfieldModel : public ModelBase<T, detail::HopfieldDynamics<T>> {
 public:
  /// Constructs a model from a copy of `weights`, neuron_count x neuron_count.
  /// @throws Error unless `weights` is nonempty, finite and symmetric, with a zero diagonal.
  explicit HopfieldModel(const MatrixRef<T>& weights);

  /// Returns W: a view, or a copy if the model is a temporary.
  auto weights(this auto&& self) -> detail::ViewOrCopy<decltype(self), ConstMatrixMap<T>> {
    return self.get_implementation().weights.view().middle_rows(0, self.input_count()).map();
  }

  /// Returns the energy of the signs of `state`.
  /// @throws Error if `state` has the wrong size or is not finite.
  double energy(const VectorRef<T>& state) const;

  /// Runs deterministic sweeps from `cue` until the state is a fixed point or `options.max_sweeps` is reached.
  /// @throws Error if `cue` has the wrong size or is not finite, or an option is out of range.
  Recall<T> recall(const VectorRef<T>& cue, const RecallOptions& options = {}) const;

  /// Runs simulated annealing from `cue`, then up to 100 deterministic sweeps. The stochastic updates can escape
  /// shallow local minima, in which `recall` stops.
  /// @throws Error if `cue` has the wrong size or is not finite, or an option is out of range.
  Recall<T> anneal(const VectorRef<T>& cue, const AnnealOptions& options = {}) const;

  /// Returns the state that `recall` reaches with default options from each row of `cues`, cue_count x
  /// neuron_count.
  /// @throws Error if `cues` has the wrong column count or is not finite.
  Matrix<T> predict(const MatrixRef<T>& cues) const;

 private:
  using Dynamics = detail::HopfieldDynamics<T>;
  using RecallWorkspace = Dynamics::Workspace;

  static Dynamics make_dynamics(const MatrixRef<T>& weights);
  RecallWorkspace make_initial_state(const VectorRef<T>& cue, std::uint64_t seed) const;

  /// Runs deterministic sweeps, and appends the energy after each to `energies`.
  Recall<T> run_to_convergence(RecallWorkspace& workspace, std::vector<double> energies, Index max_sweeps) const;
};

/// The options for storing patterns in a HopfieldModel.
struct Hopfield {
  /// The limit on the pattern length, at which float weights take 1 GiB.
  static constexpr Index max_neuron_count = 16'384;

  /// The rule that computes the weights.
  HopfieldRule rule = HopfieldRule::hebb;

  /// Computes the weights that store the patterns.
  /// @param patterns  pattern_count x neuron_count, with values +1 and -1. Float input gives a float model; any
  ///                  other gives double.
  /// @return A model with one neuron per column of `patterns`.
  /// @throws Error if `patterns` is empty, has any other value or more than max_neuron_count columns, or has rank
  ///         neuron_count under HopfieldRule::projection.
  template <Dense X>
  HopfieldModel<RealOf<X>> fit(const X& patterns) const {
    return fit_rows<RealOf<X>>(patterns);
  }

  NEURITE_REJECT_INVALID_FIT("expected a dense Eigen matrix with one pattern per row");

 private:
  template <Real T>
  HopfieldModel<T> fit_rows(const MatrixRef<T>& patterns) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/hopfield_impl.hpp"
#endif
