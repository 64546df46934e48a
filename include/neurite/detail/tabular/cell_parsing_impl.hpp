// Definitions for tabular/cell_parsing.hpp.
#pragma once

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/tabular/cell_parsing.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API std::optional<double> parse_plain_number(std::string_view text) { return detail::parse_decimal(text); }

NEURITE_API bool is_numeric_cell(std::string_view text) { return detail::is_number(detail::classify_cell(text)); }

}  // namespace neurite::inline NEURITE_ABI
