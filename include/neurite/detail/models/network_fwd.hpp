// The internal types that the public headers of the feed-forward models name, without the kernels that they need.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/storage.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
struct ProbabilityHead;

template <Real T>
struct RegressionHead;

template <Real T, class Head, class InputLayer>
struct NetworkState;

template <Real T, class Head, class InputLayer>
struct NetworkPredictorWorkspace;

/// The input layer of a model whose network reads the scaled features. An input layer is the stage between the
/// scaler and the network; RadialLayer is the other implementation of this interface.
struct IdentityInput {
  struct Workspace {};

  /// Returns the number of features of a model whose network has `network_input_count` inputs.
  static Index get_feature_count(Index network_input_count) { return network_input_count; }

  /// Returns the buffers for up to `row_capacity` rows at a time.
  static Workspace make_workspace(Index /*row_capacity*/) { return {}; }

  /// Returns the network's inputs for a sample of zeros, which the sparse kernel needs.
  template <Real T>
  static AlignedVector<T> compute_scaled_zero_input(const Scaler<T>& scaler);

  /// Fills the network's `inputs` for one sample. scale_sample(destination) writes the scaled sample.
  template <Real T, class ScaleSample>
  static NEURITE_INLINE void load_sample(Workspace& /*workspace*/, const ScaleSample& scale_sample, T* inputs) {
    scale_sample(inputs);
  }

  /// Fills a padded row of `inputs` for each of `rows`.
  /// @throws Error if a row is not finite. The message counts rows from `first_row`.
  template <Real T>
  static void load_rows(Workspace& workspace, const Scaler<T>& scaler, MatrixView<const T> rows, Index first_row,
                        MatrixView<T> inputs);

  /// As load_rows, but fills a column of `panel` for each of `rows`.
  template <Real T>
  static void load_panel(Workspace& workspace, const Scaler<T>& scaler, MatrixView<const T> rows, Index first_row,
                         MatrixView<T> panel);
};

}  // namespace neurite::inline NEURITE_ABI::detail
