// Definitions for detail/core/format_text.hpp.
#pragma once

#include "neurite/detail/core/format_text.hpp"

namespace neurite::inline NEURITE_ABI::detail {

NEURITE_API std::string format_erased_arguments(std::string_view format, std::format_args arguments) {
  return std::vformat(format, arguments);
}

}  // namespace neurite::inline NEURITE_ABI::detail
