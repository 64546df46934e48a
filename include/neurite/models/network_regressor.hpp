/// @file
/// A regressor whose outputs come from a feed-forward network.
#pragma once

#include <optional>

#include "neurite/models/network_model.hpp"

namespace neurite::inline NEURITE_ABI {

/// A feed-forward network whose outputs estimate scaled targets.
template <Real T, class InputLayer = detail::IdentityInput>
class NetworkRegressor : public NetworkModel<T, detail::RegressionHead<T>, InputLayer> {
 public:
  /// Constructs a model from trained parts. `network` maps features scaled by `scaler` to targets scaled by
  /// `target_scaler`; an unset scaler is the identity. `front` is the RadialLayer of an RBF network.
  /// @throws Error if the sizes do not match, a weight of `network` is not finite, or `target_scaler` clips.
  explicit NetworkRegressor(Network<T> network, const std::optional<Scaler<T>>& scaler = {},
                            const std::optional<Scaler<T>>& target_scaler = {}, TrainingReport report = {},
                            InputLayer front = {});

  /// Returns the number of targets.
  Index output_count() const { return this->network().output_count(); }

  /// Returns the scaler of the targets.
  auto target_scaler(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Scaler<T>&> {
    return self.get_target_scaler();
  }

  /// Returns the predictions in the targets' units, sample_count x `output_count()`.
  /// @throws Error if `x` does not have `input_count()` columns or has a non-finite value, or an output overflows.
  Matrix<T> predict(const MatrixRef<T>& x) const { return this->predict_outputs(x); }

 private:
  const Scaler<T>& get_target_scaler() const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/network_regressor_impl.hpp"
#endif
