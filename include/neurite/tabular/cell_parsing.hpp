/// @file
/// Parsing and classification of a single cell.
#pragma once

#include <optional>
#include <string_view>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// Parses digits with an optional minus sign, decimal point and exponent, such as -1.5e3, in any locale.
/// @return The value, or std::nullopt if `text` has any other character, even whitespace, or is not finite.
[[nodiscard]] NEURITE_API std::optional<double> parse_plain_number(std::string_view text);

/// Returns whether `text` is a number with either decimal mark, optionally with a sign, digit groups, and a
/// currency or percent sign: -1.5, 1.234,5, ($12) and 7% are. A missing value such as NA is not, and neither is a
/// number with a suffix that only its column can disambiguate, such as 5 kg or 3K.
[[nodiscard]] NEURITE_API bool is_numeric_cell(std::string_view text);

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/cell_parsing_impl.hpp"
#endif
