// Decides whether a column holds numbers or text, infers its one number format, and converts its cells.
//
// The work is done once for each distinct cell. CSV files, tables built in C++ and records all use this parser.
#pragma once

#include <expected>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/detail/core/config.hpp"
#include "neurite/tabular/cell_format.hpp"
#include "neurite/tabular/column.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// What is known about a column before its cells are parsed.
struct ParsingRules {
  std::optional<ValueType> type = {};  // number or text; unset to infer it
  bool is_verbatim = false;            // for text: NA and the like are values
  char decimal = 0;                    // given by the user or inferred from the file; 0 if unknown
  bool is_decimal_given = false;
  bool is_point_ambiguous = false;  // with an unknown mark, 1.234 may be a thousand
  CellFormat expected_format = {};  // a model's format, which resolves ambiguous cells
};

/// Whether two units are the same, apart from a plural s.
inline bool is_same_unit(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  return a == b || (b.size() > 2 && a.ends_with('s') && a.substr(0, a.size() - 1) == b);
}

/// Parses a column in place. Each row has either a plain number in `values`, or a source text that is not yet
/// parsed. `is_quoted` is empty, or says for each source text whether it was quoted.
NEURITE_API std::expected<void, CellError> parse_column(Column& column, const ParsingRules& rules,
                                                        const std::vector<bool>& is_quoted);

/// Parses the cells of a text column as a CSV file's would be.
NEURITE_API std::expected<Column, CellError> parse_text_column(const Column& source, const ParsingRules& rules);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/cells/number_parser_impl.hpp"
#endif
