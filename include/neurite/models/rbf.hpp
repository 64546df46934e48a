/// @file
/// Radial basis function networks: y = b + sum_j v_j exp(-|x - c_j|^2 / (2 width_j^2)).
#pragma once

#include <cstdint>
#include <optional>

#include "neurite/data/dataset.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/models/network_classifier.hpp"
#include "neurite/models/network_regressor.hpp"
#include "neurite/models/radial_layer.hpp"
#include "neurite/models/rbf_options.hpp"

namespace neurite::inline NEURITE_ABI {

/// The model that RbfClassifier fits. `front()` is the radial layer, and `network()` the output layer.
template <Real T>
class RbfClassifierModel : public NetworkClassifier<T, RadialLayer<T>> {
 public:
  using NetworkClassifier<T, RadialLayer<T>>::NetworkClassifier;
};

/// The model that RbfRegressor fits. `front()` is the radial layer, and `network()` the output layer.
template <Real T>
class RbfRegressorModel : public NetworkRegressor<T, RadialLayer<T>> {
 public:
  using NetworkRegressor<T, RadialLayer<T>>::NetworkRegressor;
};

/// Fits an RBF network to 0/1 targets by ridge regression, and then calibrates a Sigmoid or Softmax that converts
/// the scores to probabilities.
struct RbfClassifier {
  /// The number of units, up to 5,000 and the row count. Unset: 4 sqrt(row_count), up to 1,000.
  std::optional<Index> centers = {};
  RbfCenters placement = RbfCenters::kmeans;  ///< How the centers are selected.
  std::optional<double> width = {};          ///< The mean width, in scaled units. Unset: selected on held-out rows.
  RbfWidths width_rule = RbfWidths::common;  ///< How the widths of the units relate to each other.
  /// The coefficient of the squared weights that are added to the mean squared error. Unset: selected on held-out
  /// rows.
  std::optional<double> ridge = {};
  Scaling scaling = Scaling::standard;  ///< The scaling of the features.
  std::uint64_t seed = 0;               ///< Seeds the centers and the folds.

  /// Fits a model to the features `x`, sample_count x feature_count, and a label in `y` for each row.
  /// @throws Error if the shapes differ, `x` is not finite, there is only one class, or an option is out of range.
  template <Dense X>
  RbfClassifierModel<RealOf<X>> fit(const X& x, const Labels& y) const {
    return fit_rows<RealOf<X>>(x, y, {}, {});
  }

  /// Fits a model to `data`, with its row weights, groups and time order.
  template <Real T>
  RbfClassifierModel<T> fit(const LabeledData<T>& data) const;

  NEURITE_REJECT_INVALID_FIT("expected a dense Eigen matrix x and integer labels y, or LabeledData");

 private:
  template <Real T>
  RbfClassifierModel<T> fit_rows(const MatrixRef<T>& x, const Labels& y, const Weights& weights,
                                 const detail::RowStructure& structure) const;
};

/// Fits an RBF network to standardized targets by ridge regression.
struct RbfRegressor {
  std::optional<Index> centers = {};          ///< See RbfClassifier::centers.
  RbfCenters placement = RbfCenters::kmeans;  ///< How the centers are selected.
  std::optional<double> width = {};           ///< See RbfClassifier::width.
  RbfWidths width_rule = RbfWidths::common;   ///< How the widths of the units relate to each other.
  std::optional<double> ridge = {};           ///< See RbfClassifier::ridge.
  Scaling scaling = Scaling::standard;        ///< The scaling of the features.
  std::uint64_t seed = 0;                     ///< Seeds the centers and the folds.

  /// Fits a model to the features `x`, sample_count x feature_count, and the targets `y`, sample_count x
  /// target_count.
  /// @throws Error if the shapes differ, `x` or `y` is not finite, or an option is out of range.
  template <Dense X, Dense Y>
  RbfRegressorModel<RealOf<X>> fit(const X& x, const Y& y) const {
    return fit_rows<RealOf<X>>(x, y, {}, {});
  }

  /// Fits a model to `data`, with its row weights, groups and time order.
  template <Real T>
  RbfRegressorModel<T> fit(const RegressionData<T>& data) const;

  NEURITE_REJECT_INVALID_FIT("expected dense Eigen matrices x and y, or RegressionData");

 private:
  template <Real T>
  RbfRegressorModel<T> fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Weights& weights,
                                const detail::RowStructure& structure) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/rbf_impl.hpp"
#endif
