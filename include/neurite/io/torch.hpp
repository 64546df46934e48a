/// @file
/// Imports a PyTorch `state_dict` of Linear and BatchNorm layers, saved as safetensors, as an MLP model.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/models/mlp.hpp"
#include "neurite/models/mlp_options.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI {

/// The position of each BatchNorm relative to the activation, which determines the Linear layer that it is folded
/// into.
enum class BatchNormPosition {
  automatic,          ///< Inferred from the module indices of a Sequential; an error if they are ambiguous.
  before_activation,  ///< Linear, BatchNorm, activation: folded into the preceding Linear layer.
  after_activation,   ///< Linear, activation, BatchNorm: folded into the following Linear layer, if there is one.
};

/// The parts of a model that a `state_dict` does not record.
template <Real T>
struct TorchOptions {
  /// One activation for all hidden layers, or one for each. Required if there is a hidden layer.
  HiddenActivations activation = {};
  /// The default is Linear for a regressor, and for a classifier Sigmoid with one output or else Softmax.
  std::optional<Activation> output_activation = {};
  std::vector<int> classes = {};  ///< A classifier's labels, in ascending order. The default is 0, 1, ...
  /// The input scaler. Must be unset if the file has the tensors "scaler.mean" and "scaler.scale".
  std::optional<Scaler<T>> scaler = {};
  /// The module names in execution order. By default they are sorted by the numbers in their names.
  std::vector<std::string> modules = {};
  BatchNormPosition batch_norm = BatchNormPosition::automatic;  ///< The position of the BatchNorm layers.
  double batch_norm_epsilon = 1e-5;  ///< The `eps` that the BatchNorm layers add to the variance; positive.
};

/// Imports a classifier whose last layer computes logits: one for each class, or a single one for two classes. Each
/// BatchNorm is folded into an adjacent Linear layer.
/// @param stream   A binary stream with F16, BF16, F32 or F64 tensors, which must end after the last tensor.
/// @param options  The activations and other parts of the model that the file does not record.
/// @throws Error if the data is not valid safetensors, a tensor is not finite or belongs to no Linear or BatchNorm
/// layer, the shapes are inconsistent, or `options` lacks a value that cannot be inferred.
template <Real T = float>
MlpClassifierModel<T> load_torch_classifier(std::istream& stream, const TorchOptions<T>& options);

/// Imports a regressor whose last layer computes the predicted values. The arguments and exceptions are those of
/// load_torch_classifier().
template <Real T = float>
MlpRegressorModel<T> load_torch_regressor(std::istream& stream, const TorchOptions<T>& options);

/// Imports a classifier from the file at `path`.
/// @throws Error as the stream overload does, or if the file cannot be opened.
template <Real T = float>
MlpClassifierModel<T> load_torch_classifier(const std::filesystem::path& path, const TorchOptions<T>& options);

/// Imports a regressor from the file at `path`.
/// @throws Error as the stream overload does, or if the file cannot be opened.
template <Real T = float>
MlpRegressorModel<T> load_torch_regressor(const std::filesystem::path& path, const TorchOptions<T>& options);

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/serialization/torch_impl.hpp"
#endif
