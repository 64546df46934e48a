/// @file
/// Formats column names, class names and cells for messages, as the library's own messages do.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// Returns `text` in quotes, truncated to `max_size` bytes at a character boundary. Control characters, which a
/// terminal would interpret, become spaces.
NEURITE_API std::string quote(std::string_view text, std::size_t max_size = 60);

/// Returns the first `max_count` names, quoted and comma-separated, followed by the number omitted.
NEURITE_API std::string format_list(const std::vector<std::string>& names, std::size_t max_count = 12);

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/name_format_impl.hpp"
#endif
