// The file and line that each row of a table came from, for error messages.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/core/error.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// An error in one or more cells of a column.
struct CellError {
  std::vector<Index> rows;  // ascending
  std::string message;      // describes the first cell
  std::string value = {};   // the text of the first cell
  std::vector<OptionHint> hints = {};
  // Adds a hint for CsvOptions::skip_lines, whose value depends on the origins.
  bool suggests_skipping_lines = false;
};

/// Maps each row of a table to its file and line.
class RowOrigins {
 public:
  /// Records the line of the next row. A run of consecutive lines takes one entry.
  void add_row(Index row, Index line) {
    if (runs_.empty() || line - runs_.back().first_line != row - runs_.back().first_row)
      runs_.push_back({row, line, 0});
  }

  void set_file_name(std::string name) { file_names_ = {std::move(name)}; }

  /// Adds the origins of rows that follow the first `row_count`.
  NEURITE_API void append(const RowOrigins& other, Index row_count);

  /// Returns "FILE: line N", or "row N" counted from 1 for a table that was not read from a file.
  NEURITE_API std::string format_location(Index row) const;

  /// Returns the first `max_count` lines as "3,8,21", and the number omitted.
  NEURITE_API std::string format_lines(std::span<const Index> rows, std::size_t max_count) const;

  /// Returns error details with the row index, and with its file and line if they are known.
  NEURITE_API ErrorDetails make_error_details(Index row) const;

  /// Returns the hint to skip `rows`. It has no value if there are over `max_count`, or if they are not all lines
  /// of one file.
  NEURITE_API OptionHint make_skip_lines_hint(std::span<const Index> rows, std::size_t max_count) const;

  [[noreturn]] NEURITE_API void throw_cell_error(std::string_view column_name, const CellError& error) const;

 private:
  struct Run {
    Index first_row;
    Index first_line;  // 0 if unknown
    std::size_t file_index;
  };

  /// Returns the run that contains the row, or null if its line is unknown.
  NEURITE_API const Run* find_run(Index row) const;

  /// Returns the row's line, or its number from 1 if the line is unknown.
  NEURITE_API Index get_line(Index row) const;

  std::vector<Run> runs_;
  std::vector<std::string> file_names_{""};
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/cells/row_origins_impl.hpp"
#endif
