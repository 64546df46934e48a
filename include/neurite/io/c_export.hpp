/// @file
/// Exports a model as one C99 header that needs only the standard library and allocates no memory.
#pragma once

#include <filesystem>
#include <string>

#include "neurite/detail/graph/c_writer.hpp"
#include "neurite/detail/graph/export_plan.hpp"
#include "neurite/io/exportable_model.hpp"
#include "neurite/io/files.hpp"

namespace neurite::inline NEURITE_ABI {

/// Returns the source of a C header that defines `int NAME_predict(const float* input, float* output)`.
///
/// The arrays are double for a double model or a TableModel. The function writes the probabilities or predicted
/// values, and returns the index of the predicted class, 0 for a regressor, or -1 if a value is not finite.
/// docs/interop.md describes the other definitions in the header.
/// @param model  The model, including its scalers and, for a TableModel, its input encoding.
/// @param name   The prefix of every identifier: a letter, then letters, digits or underscores; at most 40 in all.
/// @throws Error if `name` is invalid, a member is a k-NN, PNN or GRNN model, a constant is out of the range of the
/// scalar type, or a column, category or class name is longer than 4000 bytes.
template <ExportableModel Model>
std::string to_c(const Model& model, const std::string& name = "model") {
  return detail::generate_c_header(detail::make_export_plan(model), name);
}

/// Writes the result of to_c() to `path` with replace_file().
/// @throws Error if either of those functions does.
template <ExportableModel Model>
void export_c(const Model& model, const std::filesystem::path& path, const std::string& name = "model") {
  replace_file(path, to_c(model, name));
}

}  // namespace neurite::inline NEURITE_ABI
