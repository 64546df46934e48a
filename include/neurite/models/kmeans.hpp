/// @file
/// k-means clustering.
#pragma once

#include <cstdint>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/models/codebook.hpp"

namespace neurite::inline NEURITE_ABI {

/// A fitted k-means model. Its centers are the means of the clusters.
template <Real T>
class KMeansModel : public CodebookModel<T> {
 public:
  /// Inherits the constructor from centers.
  using CodebookModel<T>::CodebookModel;
};

/// k-means clustering, which finds a local minimum of sum_i weight_i min_c |x_i - center_c|^2 on scaled inputs, by
/// greedy k-means++ seeding and Lloyd's algorithm.
struct KMeans {
  Index clusters = 8;          ///< The number of centers, from 1 to the number of rows with a nonzero weight.
  Index max_iterations = 300;  ///< The limit on Lloyd's iterations; with 0, the model has the initial centers.
  /// The fit has converged when the sum of the centers' squared displacements in one iteration is at most
  /// `tolerance` times the mean variance of the scaled columns.
  double tolerance = 1e-4;
  Scaling scaling = Scaling::standard;  ///< The scaling of the inputs.
  std::uint64_t seed = 0;               ///< The seed for selecting the initial centers.

  /// Clusters the rows of `x`.
  /// @param x        Features, sample_count x feature_count. The model is float if `x` is, else double.
  /// @param weights  One nonnegative weight per row, or none for equal weights. Rows of weight 0 are ignored.
  /// @throws Error if `x` is empty or not finite, `weights` is invalid, or an option is out of range.
  template <Dense X>
  KMeansModel<RealOf<X>> fit(const X& x, const Weights& weights = {}) const {
    return fit_rows<RealOf<X>>(x, weights);
  }

  NEURITE_REJECT_INVALID_FIT("expected a dense Eigen matrix x with one sample per row");

  /// @cond INTERNAL
  /// Clusters rows that are already scaled; `scaling` is ignored.
  template <Real T>
  KMeansModel<T> fit(const detail::ScaledRows<T>& data) const;
  /// @endcond

 private:
  template <Real T>
  KMeansModel<T> fit_rows(const MatrixRef<T>& x, const Weights& weights) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/kmeans_impl.hpp"
#endif
