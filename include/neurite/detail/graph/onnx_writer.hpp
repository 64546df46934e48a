// Generates an ONNX file from an export plan.
#pragma once

#include <string>

#include "neurite/detail/core/config.hpp"
#include "neurite/detail/graph/export_plan.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the bytes of the ModelProto.
NEURITE_API std::string generate_onnx_model(const ExportPlan& plan);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/graph/onnx_writer_impl.hpp"
#endif
