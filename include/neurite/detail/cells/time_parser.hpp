// Decides whether a column holds dates or durations, infers their format, and converts its cells to seconds.
#pragma once

#include <expected>
#include <optional>

#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/detail/core/config.hpp"
#include "neurite/tabular/cell_format.hpp"
#include "neurite/tabular/column.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the format of a column in which at least 90% of the distinct cells are dates or durations. The order of
/// day and month is resolved by `parse_time_column`.
NEURITE_API std::optional<CellFormat> infer_time_format(const Column& column);

/// Returns the column in seconds, with `format` as its format and the order of day and month resolved.
NEURITE_API std::expected<Column, CellError> parse_time_column(const Column& source, CellFormat format);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/cells/time_parser_impl.hpp"
#endif
