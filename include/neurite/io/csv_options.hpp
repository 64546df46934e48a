/// @file
/// The options and the dialect of a CSV file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI {

/// Options for reading a CSV file. An unset option is inferred from the first megabyte.
struct CsvOptions {
  std::optional<char> separator = {};  ///< The field separator; ' ' means any run of spaces and tabs.
  std::optional<char> decimal = {};    ///< The decimal mark, '.' or ','. The other mark may then group digits.
  std::optional<bool> header = {};     ///< Whether the file has a line of column names.
  std::vector<Index> skip_lines = {};  ///< The numbers of the lines to ignore, from 1.
  /// Words or numbers that denote a missing value, in addition to an empty cell and to words such as NA, n/a, NaN,
  /// NULL, None, `#N/A`, `\N` and `?`. Words match in any letter case.
  std::vector<std::string> missing = {};
  /// Columns to read as text, whatever they contain. In them, NA is a value.
  std::vector<std::string> text_columns = {};
  /// Numeric columns that keep the source text of their cells, however many distinct values they have.
  std::vector<std::string> source_text_columns = {};
  bool all_text = false;  ///< Whether to treat every column as one of `text_columns`.
  /// If set, it is applied to the column names and to each distinct cell, as for Unicode normalization.
  std::function<std::string(std::string_view)> normalize_text = {};
};

/// The syntax of a CSV file, as given by CsvOptions or inferred.
struct CsvDialect {
  char separator = ',';  ///< The field separator; ' ' means any run of spaces and tabs.
  char decimal = '.';    ///< The decimal mark, '.' or ','.
  bool header = true;    ///< Whether the file has a line of column names.
};

}  // namespace neurite::inline NEURITE_ABI
