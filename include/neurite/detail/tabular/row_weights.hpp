// Reads a table's column of row weights.
#pragma once

#include <span>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/tabular/input_reader.hpp"
#include "neurite/tabular/input_column.hpp"
#include "neurite/tabular/table.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns a weight for every row of the table: the column's value for each of `rows`, and 0 for the others.
/// @throws Error if one of `rows` has no weight, or a negative one unless `allow_negative`.
inline std::vector<double> read_row_weights(const Table& table, const Column& column, std::span<const Index> rows,
                                            bool allow_negative) {
  const InputColumn numeric_input{column.name};
  const InputReader reader(numeric_input, column, table.get_origins());
  std::vector<double> weights(table.rows());
  for (const Index row : rows) {
    weights[row] = reader[row];
    if (!is_finite(weights[row]))
      table.get_origins().throw_cell_error(column.name, {{row}, "the weight is missing"});
    if (weights[row] < 0 && !allow_negative) {
      table.get_origins().throw_cell_error(
          column.name,
          {{row},
           format_text("the weight is {}; expected at least 0, because a negative weight makes the loss unbounded",
                       weights[row])});
    }
  }
  return weights;
}

}  // namespace neurite::inline NEURITE_ABI::detail
