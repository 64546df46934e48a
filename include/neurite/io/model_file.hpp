/// @file
/// Saving, loading and inspecting model files. They are safetensors files with the entries that docs/files.md
/// lists. This header also declares every model type that a file can hold.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/serialization/serializable_types.hpp"
#include "neurite/io/files.hpp"
#include "neurite/models/average.hpp"
#include "neurite/models/elman_model.hpp"
#include "neurite/models/grnn.hpp"
#include "neurite/models/hebbian.hpp"
#include "neurite/models/hopfield.hpp"
#include "neurite/models/kmeans.hpp"
#include "neurite/models/knn.hpp"
#include "neurite/models/kohonen_model.hpp"
#include "neurite/models/mlp.hpp"
#include "neurite/models/perceptron.hpp"
#include "neurite/models/pnn.hpp"
#include "neurite/models/rbf.hpp"
#include "neurite/search/neighbor_index.hpp"
#include "neurite/tabular/table_model.hpp"

namespace neurite::inline NEURITE_ABI {

/// A type that save() and load() support: the model that any learner's `fit` returns, an average, a TableModel, a
/// Scaler or a NeighborIndex, in float or double. A class derived from one of them does not qualify.
template <class Model>
concept SerializableModel = detail::is_serializable<Model>;

/// Writes `model` to `path` with replace_file(), so that a crash or a full disk leaves an existing file intact.
/// @throws Error if a name or label is not valid UTF-8, or the file cannot be written.
template <SerializableModel Model>
void save(const Model& model, const std::filesystem::path& path);

/// Writes `model` to a binary stream, and flushes it.
/// @throws Error if a name or label is not valid UTF-8, or the write fails.
template <SerializableModel Model>
void save(const Model& model, std::ostream& stream);

/// Reads one model, and leaves the stream at the first byte after it. A model saved in float also loads as double.
/// @throws Error if the data is truncated or corrupt, has a newer format version, holds another kind of model than
/// `Model`, or was saved in double while `Model` is in float.
template <SerializableModel Model>
Model load(std::istream& stream);

/// Reads a model from the file at `path`.
/// @throws Error as the stream overload does, or if the file cannot be opened or has bytes after the model.
template <SerializableModel Model>
Model load(const std::filesystem::path& path);

/// The description of a model file, from which a program can select the type to load.
struct ModelFileInfo {
  std::string kind;        ///< The kind of model, such as "mlp_classifier" or "table"; see docs/files.md.
  std::string scalar;      ///< The model's scalar type, as a safetensors dtype: "F32" or "F64".
  int format_version = 0;  ///< The format version in which the file was written.
  /// The shape of each tensor by name, after migration to the current format. A single number has an empty shape.
  std::map<std::string, std::vector<Index>> tensor_shapes;
};

/// Reads one model's bytes, verifies their checksum, and returns their description without constructing the model.
/// @throws Error if the data is not a neurite model, is truncated or corrupt, or has a newer format version.
NEURITE_API ModelFileInfo read_model_info(std::istream& stream);

/// Returns the description of the model file at `path`.
/// @throws Error as the stream overload does, or if the file cannot be opened.
NEURITE_API ModelFileInfo read_model_info(const std::filesystem::path& path);

/// Returns whether `path` is a readable safetensors file that is marked as a neurite model, of any format version.
/// Only the header is read, so load() can still reject the file.
NEURITE_API bool is_model_file(const std::filesystem::path& path);

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/serialization/model_file_impl.hpp"
#endif
