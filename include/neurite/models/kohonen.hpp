/// @file
/// Kohonen's self-organizing map.
#pragma once

#include <cstdint>
#include <optional>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/models/kohonen_grid.hpp"
#include "neurite/models/kohonen_model.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// The update rule of a KohonenMap.
enum class MapTraining {
  batch,   ///< Each epoch sets every unit to the mean of all rows, weighted by the neighborhood function.
  online,  ///< The units are updated after each sample.
};

/// The initial weights of a KohonenMap's units.
enum class MapInitialization {
  principal_components,  ///< A regular grid in the plane of the first two principal components.
  sampled,               ///< Rows drawn at random, with probability proportional to their weights.
};

/// Trains a self-organizing map. For a sample x whose nearest unit is c, the online rule updates each unit j by
/// w_j += learning_rate h(c, j) (x - w_j). The neighborhood function is h(c, j) = exp(-d^2 / (2 radius^2)), where d
/// is the distance between c and j on the grid. The radius decays exponentially over the first 80% of training.
struct KohonenMap {
  MapGrid grid = {};                                                  ///< The layout of the units.
  MapTraining training = MapTraining::batch;                          ///< The update rule.
  MapInitialization start = MapInitialization::principal_components;  ///< The initialization.
  /// The number of epochs. The default is 20; online training uses more if that is needed for about 100 updates per
  /// unit.
  std::optional<Index> epochs = {};
  /// The initial learning rate of online training, which follows a cosine decay to 0.
  double learning_rate = 0.5;
  /// The initial radius. The default is a fifth of the grid's longer side, or half of it with sampled initial
  /// weights, and at least `final_radius`.
  std::optional<double> radius = {};
  /// The final radius. A smaller value fits the data more closely, and a larger one gives a smoother map.
  double final_radius = 0.7;
  Scaling scaling = Scaling::standard;  ///< The scaling of the inputs.
  std::uint64_t seed = 0;               ///< The seed of the initialization and of the sample order.

  /// Trains a map on the rows of `x`. The loss in the model's report is the quantization error during each epoch.
  /// @param x            Features, sample_count x feature_count. The model is float if `x` is, else double.
  /// @param weights      One nonnegative weight per row, or none for equal weights. Rows of weight 0 are ignored.
  /// @param on_progress  An optional callback, which is called after each epoch.
  /// @throws Error if `x` is empty or not finite, `weights` is invalid, or an option is out of range.
  template <Dense X>
  KohonenModel<RealOf<X>> fit(const X& x, const Weights& weights = {},
                              const ProgressCallback& on_progress = {}) const {
    return fit_rows<RealOf<X>>(x, weights, on_progress);
  }

  NEURITE_REJECT_INVALID_FIT("expected a dense Eigen matrix x with one sample per row");

 private:
  template <Real T>
  KohonenModel<T> fit_rows(const MatrixRef<T>& x, const Weights& weights,
                           const ProgressCallback& on_progress) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/kohonen_impl.hpp"
#endif
