// An MLP whose inputs are extended by Gorishniy, Rubachev and Babenko's piecewise-linear encoding over quantile
// bins, so that it can fit thresholds as sharply as a decision tree does.
//
// The encoding is a fixed first layer with a clamped linear activation, so the result is an ordinary MLP.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <vector>

#include "neurite/data/dataset.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/models/mlp.hpp"
#include "neurite/models/network_regressor.hpp"
#include "neurite/network/network.hpp"
#include "neurite/neurons/activations.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The features are the scaled inputs themselves, and then one for each quantile bin of each input. A bin's feature
/// rises linearly from -height / 2 to height / 2 across the bin, and is constant outside it.
template <Real T>
class PiecewiseLinearEncoding {
 public:
  PiecewiseLinearEncoding(const Matrix<T>& scaled_x, Index bin_count, double height) {
    const Index input_count = scaled_x.cols();
    std::vector<Bin> bins;
    bins.reserve(input_count * (bin_count + 1));
    for (Index j = 0; j < input_count; ++j) bins.push_back({j, -clamp_limit, clamp_limit});  // the identity
    for (Index j = 0; j < input_count; ++j) {
      const std::vector<double> edges = find_bin_edges(scaled_x, j, bin_count);
      if (edges.size() <= 2) continue;  // a single bin would repeat the input
      for (std::size_t i = 1; i < edges.size(); ++i) bins.push_back({j, edges[i - 1], edges[i]});
    }
    const Index unit_count = std::ssize(bins);
    layer_ = {Matrix<T>::Zero(unit_count, input_count), Vector<T>(unit_count),
              PiecewiseLinear{-clamp_limit, clamp_limit, -clamp_limit, clamp_limit}};
    output_scales_ = Vector<T>::Constant(unit_count, static_cast<T>(height / (2 * clamp_limit)));
    output_scales_.head(input_count).setOnes();
    // Each unit maps [lower, upper] to [-clamp_limit, clamp_limit].
    for (Index unit = 0; unit < unit_count; ++unit) {
      const auto [input_index, lower, upper] = bins[unit];
      layer_.weights(unit, input_index) = static_cast<T>(2 * clamp_limit / (upper - lower));
      layer_.bias[unit] = static_cast<T>(-clamp_limit * (lower + upper) / (upper - lower));
    }
  }

  /// Returns the features of each row.
  Matrix<T> compute_features(const Matrix<T>& scaled_x) const {
    Matrix<T> result = NetworkRegressor<T>(Network<T>({layer_})).predict(scaled_x);
    result.array().rowwise() *= output_scales_.array().transpose();
    return result;
  }

  /// Returns a network over the scaled inputs that is equivalent to `network` over the features.
  Network<T> prepend_to(const Network<T>& network) const {
    std::vector<DenseLayer<T>> layers{layer_};
    for (Index l = 0; l < network.depth(); ++l)
      layers.push_back({network.weights(l), network.bias(l), network.activation(l)});
    layers[1].weights.array().rowwise() *= output_scales_.array().transpose();
    return Network<T>(layers);
  }

 private:
  /// The activation clamps to this magnitude, which is large enough to leave the scaled inputs unchanged.
  static constexpr double clamp_limit = 32;

  struct Bin {
    Index input_index;
    double lower_edge;
    double upper_edge;
  };

  /// Returns the ascending quantiles of an input, without those that would bound an almost empty interval.
  static std::vector<double> find_bin_edges(const Matrix<T>& scaled_x, Index input_index, Index bin_count) {
    constexpr double min_bin_width = 1e-3;
    std::vector<T> values(scaled_x.col(input_index).begin(), scaled_x.col(input_index).end());
    std::sort(values.begin(), values.end());
    std::vector<double> edges;
    for (Index i = 0; i <= bin_count; ++i) {
      const auto edge = static_cast<double>(values[(scaled_x.rows() - 1) * i / bin_count]);
      if (edges.empty() || edge > edges.back() + min_bin_width) edges.push_back(edge);
    }
    return edges;
  }

  DenseLayer<T> layer_;
  Vector<T> output_scales_;  // from each unit's output to its feature
};

/// Trains `learner`, an MlpClassifier or MlpRegressor, with Adam on the encoded features. Returns its model over
/// the original inputs.
template <class Learner, Real T, class Targets>
auto fit_binned_mlp(Learner learner, const Dataset<T, Targets>& data, Index bin_count,
                    const FitOptions<Dataset<T, Targets>>& fit_options) {
  const std::vector<Index> rows = make_index_range(data.rows());
  const auto scaler = Scaler<T>::fit("x", make_view(data.x), rows, learner.scaling.value_or(Scaling::clipped));
  const Matrix<T> scaled_x = scaler.transform(data.x);
  const PiecewiseLinearEncoding<T> encoding(scaled_x, bin_count, 2 / std::sqrt(static_cast<double>(bin_count)));
  Dataset<T, Targets> encoded_data{encoding.compute_features(scaled_x), data.y, data.weights, data.time_ordered,
                                   data.groups};
  learner.scaling = Scaling::none;
  if constexpr (std::same_as<Learner, MlpClassifier>) {
    const auto model = learner.fit(encoded_data, Adam{}, fit_options);
    return MlpClassifierModel<T>(encoding.prepend_to(model.network()), model.classes(), scaler,
                                 model.class_factors(), model.report());
  } else {
    const auto target_scaler = Scaler<T>::fit("y", make_view(data.y), rows, Scaling::standard);
    encoded_data.y = target_scaler.transform(data.y);
    const auto model = learner.fit(encoded_data, Adam{}, fit_options);
    return MlpRegressorModel<T>(encoding.prepend_to(model.network()), scaler, target_scaler, model.report());
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
