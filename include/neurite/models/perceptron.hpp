/// @file
/// Rosenblatt's perceptron.
#pragma once

#include <cstdint>

#include "neurite/data/dataset.hpp"
#include "neurite/models/network_classifier.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// The model that Perceptron trains: one layer, with a Sigmoid or Softmax activation whose slope is calibrated to
/// convert the scores to probabilities.
template <Real T>
class PerceptronModel : public NetworkClassifier<T> {
 public:
  using NetworkClassifier<T>::NetworkClassifier;

  /// Returns the weights, which apply to scaled features: a row for each class, or one row for two classes.
  auto weights(this auto&& self) -> detail::ViewOrCopy<decltype(self), ConstMatrixMap<T>> {
    return self.network().weights(0);
  }

  /// Returns the bias of each row of `weights()`.
  auto bias(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Vector<T>>> {
    return self.network().bias(0);
  }
};

/// Trains a linear classifier with the perceptron rule. With the target d = +1 or -1 and the score u = w x + b, a
/// sample is misclassified if d u <= 0, and then w += learning_rate d x and b += learning_rate d. More than two
/// classes are trained one-versus-rest, all in the same pass over the data.
struct Perceptron {
  double learning_rate = 1;  ///< The step size, above 0.
  Index epochs = 100;        ///< The epoch limit. Training stops after an epoch without a misclassified sample.
  bool averaged = true;  ///< A unit that has not converged gets the mean of all its weight vectors, not the last.
  bool shuffle = true;   ///< Shuffles the rows before each epoch.
  Scaling scaling = Scaling::none;  ///< The scaling of the features.
  std::uint64_t seed = 0;           ///< Seeds shuffling.

  /// Trains a model.
  /// @param x            Features, sample_count x feature_count.
  /// @param y            One integer label for each row of `x`, with at least two distinct values.
  /// @param on_progress  Called after each epoch, with the error rate as the loss. Returning false stops training.
  /// @throws Error if the shapes differ, `x` is not finite, an option is out of range, or the weights overflow.
  template <Dense X>
  PerceptronModel<RealOf<X>> fit(const X& x, const Labels& y, const ProgressCallback& on_progress = {}) const {
    return fit_rows<RealOf<X>>(x, y, {}, on_progress);
  }

  /// Trains a model on `data`. A row's weight multiplies its updates.
  template <Real T>
  PerceptronModel<T> fit(const LabeledData<T>& data, const ProgressCallback& on_progress = {}) const;

  NEURITE_REJECT_INVALID_FIT("expected a dense Eigen matrix x and integer labels y, or LabeledData");

 private:
  template <Real T>
  PerceptronModel<T> fit_rows(const MatrixRef<T>& x, const Labels& y, const Weights& weights,
                              const ProgressCallback& on_progress) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/perceptron_impl.hpp"
#endif
