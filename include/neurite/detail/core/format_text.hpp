// std::format, with the formatting code compiled once. Each unit that calls std::format itself spends seconds on
// it.
#pragma once

#include <format>
#include <string>
#include <string_view>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI::detail {

NEURITE_API std::string format_erased_arguments(std::string_view format, std::format_args arguments);

/// Returns std::format(format, arguments...).
template <class... Arguments>
std::string format_text(std::format_string<const Arguments&...> format, const Arguments&... arguments) {
  return format_erased_arguments(format.get(), std::make_format_args(arguments...));
}

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/core/format_text_impl.hpp"
#endif
