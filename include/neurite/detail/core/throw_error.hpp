// Formats a message and throws nr::Error.
#pragma once

#include <format>
#include <string_view>

#include "neurite/core/error.hpp"
#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI::detail {

[[noreturn, gnu::cold]] NEURITE_API void throw_formatted_error(const ErrorDetails* details, std::string_view format,
                                                               std::format_args arguments);

/// Throws an Error whose message is std::format(format, arguments...), which does not depend on the locale. The
/// arguments are passed by value, so that a caller's variables can stay in registers.
template <class... Arguments>
[[noreturn, gnu::cold]] NEURITE_OUTLINE void throw_error(std::format_string<Arguments&...> format,
                                                         Arguments... arguments) {
  throw_formatted_error(nullptr, format.get(), std::make_format_args(arguments...));
}

/// As throw_error, with structured fields.
template <class... Arguments>
[[noreturn, gnu::cold]] NEURITE_OUTLINE void throw_detailed_error(const ErrorDetails& details,
                                                                  std::format_string<Arguments&...> format,
                                                                  Arguments... arguments) {
  throw_formatted_error(&details, format.get(), std::make_format_args(arguments...));
}

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/core/throw_error_impl.hpp"
#endif
