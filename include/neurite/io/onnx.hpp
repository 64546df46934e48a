/// @file
/// Exports a model as an ONNX graph, for operator set 13.
#pragma once

#include <filesystem>
#include <string>

#include "neurite/detail/graph/export_plan.hpp"
#include "neurite/detail/graph/onnx_writer.hpp"
#include "neurite/io/exportable_model.hpp"
#include "neurite/io/files.hpp"

namespace neurite::inline NEURITE_ABI {

/// Returns the bytes of an ONNX file that computes the model's predictions, including its scaling and encoding.
///
/// The input is "input", row_count x input_count, in the model's scalar type, or double for a TableModel. The first
/// output is "probabilities" or "values". A classifier has a second, "class": the index of the predicted class.
/// @throws Error if a member is a k-NN, PNN or GRNN model, a constant is out of the range of the scalar type, a
/// name is not valid UTF-8, or the graph exceeds ONNX's limit of 2 GB.
template <ExportableModel Model>
std::string to_onnx(const Model& model) {
  return detail::generate_onnx_model(detail::make_export_plan(model));
}

/// Writes the result of to_onnx() to `path` with replace_file().
/// @throws Error if either of those functions does.
template <ExportableModel Model>
void export_onnx(const Model& model, const std::filesystem::path& path) {
  replace_file(path, to_onnx(model));
}

}  // namespace neurite::inline NEURITE_ABI
