/// @file
/// Reads delimited text into a Table. Ambiguous input is an error that names the line, the column and the option
/// that resolves it.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/config.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/io/csv_options.hpp"
#include "neurite/tabular/cell_format.hpp"
#include "neurite/tabular/table.hpp"

namespace neurite::inline NEURITE_ABI {

/// Reads a CSV stream in chunks of rows, so that memory use is bounded. It is neither copyable nor movable.
class CsvReader {
 public:
  /// Reads the start of `stream`, which must be UTF-8 and outlive the reader, and infers the dialect and column
  /// names.
  /// @throws Error if an option is invalid, the stream is empty or is not delimited text, or the header is
  /// ambiguous.
  NEURITE_API explicit CsvReader(std::istream& stream, CsvOptions options = {});

  /// Leaves the stream open.
  NEURITE_API ~CsvReader();

  /// A reader cannot be copied.
  CsvReader(const CsvReader&) = delete;
  /// A reader cannot be assigned.
  CsvReader& operator=(const CsvReader&) = delete;

  /// Returns the separator, the decimal mark and whether there is a header.
  auto get_dialect(this auto&& self) -> detail::ViewOrCopy<decltype(self), const CsvDialect&> {
    return self.get_dialect_reference();
  }

  /// Returns the file's column names, which `set_column` and `skip_column` do not change. A column without a name
  /// is named by its number, from 1.
  auto names(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.get_names_reference();
  }

  /// Returns a message for each title line that was skipped and each duplicate column name that was changed.
  auto notes(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.get_notes_reference();
  }

  /// Renames a column, and parses it as a model with that `format` expects. Dates and durations remain text until
  /// the model parses them. Call it before the first `read_rows`.
  /// @throws std::out_of_range if there is no such column.
  NEURITE_API void set_column(Index column_index, std::string name, const CellFormat& format);

  /// Renames a column, and makes all its values missing without parsing them. Call it before the first `read_rows`.
  /// @throws std::out_of_range if there is no such column.
  NEURITE_API void skip_column(Index column_index, std::string name);

  /// Sets the file name for errors about the rows that are read.
  NEURITE_API void set_file_name(std::string name);

  /// Also keeps a column's unparsed cells, for `get_copied_cells`. Call it before the first `read_rows`.
  NEURITE_API void copy_column(Index column_index);

  /// Returns the unparsed cells from the last `read_rows`. `copy_index` counts the calls of `copy_column`, from 0.
  /// @throws std::out_of_range if there was no such call.
  auto get_copied_cells(this auto&& self, Index copy_index)
      -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.get_copied_cells_reference(copy_index);
  }

  /// Returns the next rows, at most `max_rows`, or a table with no rows at the end of the stream. Empty lines are
  /// skipped. When a file is read in chunks, its first megabyte determines the column types.
  /// @throws Error, with the line and the column, for a malformed record or an invalid or ambiguous cell.
  NEURITE_API Table read(Index max_rows = std::numeric_limits<Index>::max());

 private:
  struct Implementation;

  NEURITE_API const CsvDialect& get_dialect_reference() const;
  NEURITE_API const std::vector<std::string>& get_names_reference() const;
  NEURITE_API const std::vector<std::string>& get_notes_reference() const;
  NEURITE_API const std::vector<std::string>& get_copied_cells_reference(Index copy_index) const;

  std::unique_ptr<Implementation> implementation_;  // never null
};

/// Reads a whole table.
/// @param stream   Delimited text in UTF-8, with the quoting of RFC 4180.
/// @param options  Overrides of the inferred dialect, missing values and column types.
/// @throws Error, with the line and the column, for an invalid or ambiguous cell or layout, or for a row of totals
/// unless `options.all_text` is set.
NEURITE_API Table read_csv(std::istream& stream, const CsvOptions& options = {});

/// Reads a whole table from the file at `path`, as the overload for streams does. Errors also name the file.
NEURITE_API Table read_csv(const std::filesystem::path& path, const CsvOptions& options = {});

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/csv/csv_impl.hpp"
#endif
