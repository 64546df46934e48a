/// @file
/// A classifier whose outputs come from a feed-forward network.
#pragma once

#include <optional>
#include <vector>

#include "neurite/models/network_model.hpp"

namespace neurite::inline NEURITE_ABI {

/// A feed-forward network whose outputs estimate class probabilities. The prediction functions take `x` of
/// sample_count x `input_count()`, and throw Error if it has another number of columns or a non-finite value, or if
/// an output overflows.
template <Real T, class InputLayer = detail::IdentityInput>
class NetworkClassifier : public NetworkModel<T, detail::ProbabilityHead<T>, InputLayer> {
 public:
  /// Constructs a model from trained parts.
  /// @param network        Has an output for each class, or for two classes one that increases with the second.
  /// @param classes        At least two labels, in ascending order.
  /// @param scaler         Scales the features. If unset, they are not scaled.
  /// @param class_factors  Empty, or a positive multiplier for each class's probability, which restores the priors
  ///                       after training on balanced classes.
  /// @param report         The value of `report()`.
  /// @param front          The RadialLayer of an RBF network.
  /// @throws Error if the sizes do not match, or a weight of `network` is not finite.
  NetworkClassifier(Network<T> network, const Labels& classes, const std::optional<Scaler<T>>& scaler = {},
                    const std::vector<T>& class_factors = {}, TrainingReport report = {}, InputLayer front = {});

  /// Returns the labels, in ascending order.
  auto classes(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Eigen::VectorXi>> {
    return self.get_classes();
  }

  /// Returns the multiplier of each class's probability; empty if all are 1.
  auto class_factors(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<T>&> {
    return self.get_class_factors();
  }

  /// Returns the label of the most probable class for each row. If probabilities round to a tie, the class with the
  /// larger logit is chosen.
  Eigen::VectorXi predict(const MatrixRef<T>& x) const;

  /// Returns the probabilities, with a column for each of `classes()`.
  Matrix<T> predict_proba(const MatrixRef<T>& x) const { return this->predict_outputs(x); }

  /// Returns the logits, before the output activation and the class factors: a column for each class, or for two
  /// classes one column that increases with the second.
  Matrix<T> decision_function(const MatrixRef<T>& x) const;

 private:
  Eigen::Map<const Eigen::VectorXi> get_classes() const;
  const std::vector<T>& get_class_factors() const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/network_classifier_impl.hpp"
#endif
