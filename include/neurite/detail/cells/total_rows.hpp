// Finds rows that total or average other rows, which would otherwise be learned as outliers.
#pragma once

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

class Table;  // not included, because the definitions for tabular/table.hpp include this header

namespace detail {

/// @throws Error that lists every row of totals, subtotals or averages.
NEURITE_API void check_no_total_rows(const Table& table);

}  // namespace detail

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/cells/total_rows_impl.hpp"
#endif
