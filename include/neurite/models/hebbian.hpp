/// @file
/// A layer of linear neurons, y = W x, trained without supervision by the rule of Hebb, Oja or Sanger.
#pragma once

#include <cstdint>
#include <optional>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/models/network_regressor.hpp"
#include "neurite/optim/schedule.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// The update of the weights w_i of unit i, for a centered sample x and the outputs y = W x.
enum class HebbianRule {
  /// dw_i = rate (y_i x - forgetting w_i).
  hebb,
  /// dw_i = rate y_i (x - sum_j y_j w_j). The weights converge to an orthonormal basis of the principal subspace.
  oja,
  /// As `oja`, with the sum over j <= i. The weights converge to the principal components, by decreasing variance.
  sanger,
};

/// A linear encoder with its least-squares decoder. The inherited `predict` and `predictor()` return the codes. On
/// a temporary, the accessors return copies instead of views.
template <Real T>
class HebbianModel : public NetworkRegressor<T> {
 public:
  /// Constructs a model from `encoder`, which maps samples to codes, and `decoder`, which maps codes to samples.
  /// @throws Error unless each has as many inputs as the other has outputs.
  HebbianModel(NetworkRegressor<T> encoder, NetworkRegressor<T> decoder);

  /// Returns W, unit_count x feature_count, which applies to scaled and centered inputs.
  auto weights(this auto&& self) -> detail::ViewOrCopy<decltype(self), ConstMatrixMap<T>> {
    return self.network().weights(0);
  }
  /// Returns the regressor that `reconstruct` applies.
  auto decoder(this auto&& self) -> detail::ViewOrCopy<decltype(self), const NetworkRegressor<T>&> {
    return self.decoder_;
  }

  /// Returns the codes of the rows of `x`, sample_count x unit_count; the same as `predict`.
  /// @throws Error if `x` has the wrong column count or is not finite.
  Matrix<T> encode(const MatrixRef<T>& x) const { return this->predict(x); }

  /// Returns the least-squares estimate of the samples that have these codes, sample_count x feature_count, in the
  /// units of the data.
  /// @throws Error if `codes` has the wrong column count or is not finite.
  Matrix<T> reconstruct(const MatrixRef<T>& codes) const { return decoder_.predict(codes); }

 private:
  NetworkRegressor<T> decoder_;
};

/// The options for training a HebbianModel, with one update per sample.
struct HebbianLayer {
  /// The number of units, which is the length of a code; from 1 to the number of features.
  Index units = 1;
  /// The update rule.
  HebbianRule rule = HebbianRule::sanger;
  /// The base learning rate; positive. The default is inversely proportional to the total variance of the scaled
  /// data.
  std::optional<double> learning_rate = {};
  /// The weight decay of HebbianRule::hebb, whose weights otherwise grow without bound. The other rules require 0.
  double forgetting = 0;
  /// The number of passes over the data. The default is the fewest that give 200,000 updates.
  std::optional<Index> epochs = {};
  /// The learning-rate schedule.
  Schedule schedule = CosineDecay{};
  /// The scaling of the inputs, which are then centered in every case. Scaling::clipped is not supported.
  Scaling scaling = Scaling::standard;
  /// Seeds the initial weights and the order of the samples.
  std::uint64_t seed = 0;

  /// Trains the layer, and then fits its decoder.
  /// @param x            Samples, sample_count x feature_count. Float input gives a float model; any other gives
  ///                     double.
  /// @param weights      One nonnegative weight per row of `x`; empty for equal weights.
  /// @param on_progress  Called after each epoch; returning false stops training.
  /// @return The model. The loss in its report is the mean of |x - W^T y|^2 in scaled units, or 0 for
  ///         HebbianRule::hebb.
  /// @throws Error if `x` is empty or not finite, `weights` or an option is invalid, or training diverges.
  template <Dense X>
  HebbianModel<RealOf<X>> fit(const X& x, const Weights& weights = {},
                              const ProgressCallback& on_progress = {}) const {
    return fit_rows<RealOf<X>>(x, weights, on_progress);
  }

  NEURITE_REJECT_INVALID_FIT("expected a dense Eigen matrix x with one sample per row");

 private:
  template <Real T>
  HebbianModel<T> fit_rows(const MatrixRef<T>& x, const Weights& weights,
                           const ProgressCallback& on_progress) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/hebbian_impl.hpp"
#endif
