// Generates a C99 header from an export plan.
#pragma once

#include <string>

#include "neurite/detail/core/config.hpp"
#include "neurite/detail/graph/export_plan.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the source of the header, whose identifiers start with `name`.
NEURITE_API std::string generate_c_header(const ExportPlan& plan, const std::string& name);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/graph/c_writer_impl.hpp"
#endif
