// Definitions for detail/core/throw_error.hpp.
#pragma once

#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

NEURITE_API void throw_formatted_error(const ErrorDetails* details, std::string_view format,
                                       std::format_args arguments) {
  throw Error(format_erased_arguments(format, arguments), details != nullptr ? *details : ErrorDetails{});
}

}  // namespace neurite::inline NEURITE_ABI::detail
