// Definitions for io/torch.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <optional>
#include <utility>
#include <vector>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/serialization/file_reader.hpp"
#include "neurite/detail/serialization/torch_modules.hpp"
#include "neurite/io/torch.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI {

namespace detail {

/// Returns whether the BatchNorm at `index`, which follows a Linear layer, acts on that layer's preactivations.
inline bool is_before_activation(const std::vector<TorchModule>& modules, std::size_t index,
                                 BatchNormPosition position) {
  const bool is_last = index + 1 == modules.size();
  if (position != BatchNormPosition::automatic) return position == BatchNormPosition::before_activation || is_last;
  // An activation has no tensors, so it appears as a skipped index in a Sequential.
  const bool is_adjacent_to_previous = are_consecutive_modules(modules[index - 1].name, modules[index].name);
  const bool is_adjacent_to_next =
      !is_last && are_consecutive_modules(modules[index].name, modules[index + 1].name);
  if (is_adjacent_to_previous != is_adjacent_to_next) return is_adjacent_to_previous;
  throw_detailed_error({.parameter = "batch_norm", .hints = {{.option = "TorchOptions::batch_norm"}}},
                       "the BatchNorm {} could be before or after its activation; set TorchOptions::batch_norm",
                       quote(modules[index].name));
}

/// Folds each BatchNorm, with scale g and bias c, into a Linear layer, and returns the Linear layers. The result is
/// y = g (W x + b) + c for the previous layer, or y = W (g x + c) + b for the next.
inline std::vector<TorchModule> fold_batch_norms(std::vector<TorchModule> modules, BatchNormPosition position) {
  for (std::size_t i = 0; i < modules.size(); ++i) {
    const TorchModule& norm = modules[i];
    if (!norm.is_batch_norm) continue;
    const bool folds_into_previous =
        i > 0 && !modules[i - 1].is_batch_norm && is_before_activation(modules, i, position);
    if (!folds_into_previous && (i + 1 == modules.size() || modules[i + 1].is_batch_norm))
      throw_error("the BatchNorm {} has no adjacent Linear layer", quote(norm.name));
    TorchModule& linear = modules[folds_into_previous ? i - 1 : i + 1];
    const Index expected_count = folds_into_previous ? linear.weight.rows() : linear.weight.cols();
    if (norm.bias.size() != expected_count) {
      throw_error("the BatchNorm {} has {} features; expected {} to match the layer {}", quote(norm.name),
                  norm.bias.size(), expected_count, quote(linear.name));
    }
    if (folds_into_previous) {
      linear.bias = norm.weight.col(0).cwiseProduct(linear.bias) + norm.bias;
      linear.weight.array().colwise() *= norm.weight.col(0).array();
    } else {
      linear.bias += linear.weight.lazyProduct(norm.bias);
      linear.weight.array().rowwise() *= norm.weight.col(0).array().transpose();
    }
  }
  std::erase_if(modules, [](const TorchModule& module) { return module.is_batch_norm; });
  return modules;
}

/// Returns the scaler of the file, or else that of `options`.
template <Real T>
std::optional<Scaler<T>> read_torch_scaler(StateDict& state_dict, const TorchOptions<T>& options) {
  if (!state_dict.contains("scaler.mean")) return options.scaler;
  if (options.scaler) {
    throw_detailed_error({.parameter = "scaler"},
                         "TorchOptions::scaler is set, but the file also has a scaler; expected at most one");
  }
  const Vector<T> mean = state_dict.consume_tensor("scaler.mean").reshaped().template cast<T>();
  const Vector<T> factor = state_dict.consume_vector("scaler.scale", mean.size()).cwiseInverse().template cast<T>();
  return Scaler<T>(mean, factor);
}

template <Real T>
std::pair<Network<T>, std::optional<Scaler<T>>> read_torch_network(std::istream& stream,
                                                                   const TorchOptions<T>& options,
                                                                   bool is_classifier) {
  check_positive("batch_norm_epsilon", options.batch_norm_epsilon);
  StateDict state_dict(stream);
  std::optional<Scaler<T>> scaler = read_torch_scaler(state_dict, options);
  const std::vector<TorchModule> linear_modules =
      fold_batch_norms(state_dict.consume_modules(options.modules, options.batch_norm_epsilon), options.batch_norm);
  if (linear_modules.empty()) throw_error("the file has no Linear layer");
  const std::size_t hidden_layer_count = linear_modules.size() - 1;
  if (hidden_layer_count > 0 && options.activation.empty()) {
    throw_detailed_error({.parameter = "activation", .hints = {{.option = "TorchOptions::activation"}}},
                         "a state_dict does not record the hidden activations; set TorchOptions::activation");
  }

  // Only the activations of these shapes are used; the widths come from the weights.
  std::vector<LayerShape> layer_shapes =
      options.activation.make_layer_shapes(std::vector<Index>(hidden_layer_count), Linear{});
  const Activation classifier_activation =
      linear_modules.back().bias.size() == 1 ? Activation(Sigmoid{}) : Activation(Softmax{});
  layer_shapes.push_back({0, options.output_activation.value_or(is_classifier ? classifier_activation : Linear{})});
  std::vector<DenseLayer<T>> layers;
  layers.reserve(linear_modules.size());
  for (const TorchModule& linear : linear_modules)
    layers.push_back({linear.weight.cast<T>(), linear.bias.cast<T>(), layer_shapes[layers.size()].activation});
  return {Network<T>(layers), std::move(scaler)};
}

}  // namespace detail

template <Real T>
MlpClassifierModel<T> load_torch_classifier(std::istream& stream, const TorchOptions<T>& options) {
  auto [network, scaler] = detail::read_torch_network(stream, options, /*is_classifier=*/true);
  const Labels classes = options.classes.empty()
                             ? Labels(detail::make_index_range(std::max<Index>(network.output_count(), 2)))
                             : Labels(options.classes);
  return {std::move(network), classes, scaler};
}

template <Real T>
MlpRegressorModel<T> load_torch_regressor(std::istream& stream, const TorchOptions<T>& options) {
  auto [network, scaler] = detail::read_torch_network(stream, options, /*is_classifier=*/false);
  return MlpRegressorModel<T>(std::move(network), scaler);
}

template <Real T>
MlpClassifierModel<T> load_torch_classifier(const std::filesystem::path& path, const TorchOptions<T>& options) {
  return detail::read_file(path, [&](std::istream& stream) { return load_torch_classifier(stream, options); });
}

template <Real T>
MlpRegressorModel<T> load_torch_regressor(const std::filesystem::path& path, const TorchOptions<T>& options) {
  return detail::read_file(path, [&](std::istream& stream) { return load_torch_regressor(stream, options); });
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                                \
  template MlpClassifierModel<T> load_torch_classifier(std::istream&, const TorchOptions<T>&);                \
  template MlpRegressorModel<T> load_torch_regressor(std::istream&, const TorchOptions<T>&);                  \
  template MlpClassifierModel<T> load_torch_classifier(const std::filesystem::path&, const TorchOptions<T>&); \
  template MlpRegressorModel<T> load_torch_regressor(const std::filesystem::path&, const TorchOptions<T>&);
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
