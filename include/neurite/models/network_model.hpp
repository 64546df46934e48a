/// @file
/// The base class and the single-sample predictor of every feed-forward model.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/core/predictor_base.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/models/network_fwd.hpp"
#include "neurite/detail/models/opaque_value.hpp"
#include "neurite/network/network.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// Predicts one sample at a time without allocating: `predictor(sample)` returns the class probabilities or the
/// target values. Each thread needs its own predictor. It keeps the model's weights alive.
template <Real T, class Head, class InputLayer>
class NetworkPredictor : public detail::PredictorBase<T> {
 public:
  /// @cond INTERNAL
  explicit NetworkPredictor(const detail::SharedState<detail::NetworkState<T, Head, InputLayer>>& state);
  /// @endcond

 private:
  friend detail::PredictorBase<T>;

  std::span<const T> predict_sample(const VectorRef<T>& sample);

  detail::SharedState<detail::NetworkState<T, Head, InputLayer>> state_;
  detail::OpaqueValue<detail::NetworkPredictorWorkspace<T, Head, InputLayer>> workspace_;
};

/// A scaler, an input layer, a network, and a head that converts the network's logits to probabilities or target
/// values. A model is immutable, and its copies share the weights. On a temporary model, an accessor returns a copy
/// instead of a reference.
template <Real T, class Head, class InputLayer>
class NetworkModel {
 public:
  using Scalar = T;  ///< The type of the weights and the predictions.

  /// Returns the number of features in a sample.
  Index input_count() const { return scaler().column_count(); }

  /// Returns the layer between the scaler and the network: the RadialLayer of an RBF network.
  auto front(this auto&& self) -> detail::ViewOrCopy<decltype(self), const InputLayer&> {
    return self.get_input_layer();
  }

  /// Returns the network, which reads scaled features, or the outputs of `front()` in an RBF network.
  auto network(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Network<T>&> {
    return self.get_network();
  }

  /// Returns the scaler of the features.
  auto scaler(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Scaler<T>&> {
    return self.get_scaler();
  }

  /// Returns the stop reason and the losses of the training run.
  auto report(this auto&& self) -> detail::ViewOrCopy<decltype(self), const TrainingReport&> {
    return self.get_report();
  }

  /// Returns a predictor for single samples.
  NetworkPredictor<T, Head, InputLayer> predictor() const { return NetworkPredictor<T, Head, InputLayer>(state_); }

 protected:
  // Receives the index of a block's first row, and the block's panels, which have a column for each sample.
  using BlockCallback = std::function<void(Index first_row, detail::MatrixView<const T> logits,
                                           detail::MatrixView<const T> output_panel)>;

  NetworkModel(Network<T>&& network, const std::optional<Scaler<T>>& scaler, Head head, TrainingReport report,
               InputLayer input_layer);

  const Head& get_head() const;

  // Calls `callback` for each block of rows of `x`, possibly from several threads.
  void for_each_output_block(const MatrixRef<T>& x, const BlockCallback& callback) const;

  Matrix<T> predict_outputs(const MatrixRef<T>& x) const;

 private:
  const InputLayer& get_input_layer() const;
  const Network<T>& get_network() const;
  const Scaler<T>& get_scaler() const;
  const TrainingReport& get_report() const;

  detail::SharedState<detail::NetworkState<T, Head, InputLayer>> state_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/network_model_impl.hpp"
#endif
