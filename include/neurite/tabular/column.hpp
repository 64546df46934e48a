/// @file
/// One named column of numbers or text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/config.hpp"
#include "neurite/tabular/cell_format.hpp"

namespace neurite::inline NEURITE_ABI {

/// The value of a missing cell: NaN, in a form that -ffast-math does not optimize away.
inline const double missing_value = detail::make_nan<double>();

/// A column of a Table: `Column{"age", {35, 41}}` for numbers, or `Column::of_text` for text.
struct Column {
  std::string name;  ///< The name in the header.
  /// For each row, a number or an index into `categories`. A value that is not finite is missing.
  std::vector<double> values = {};
  std::vector<std::string> categories = {};  ///< A text column's distinct cells, sorted; empty for numbers.
  /// The original text of cells that cannot be reconstructed from their value, such as 1.10, 00501 or NA.
  std::vector<std::string> source_texts = {};
  /// For each row, 1 + its index into `source_texts`, or 0 if it has none. Rows past the end have 0.
  std::vector<std::uint32_t> source_text_ids = {};
  /// Set once the cells have been parsed. A text column without a format is parsed when it is used.
  std::optional<CellFormat> format = {};
  bool is_verbatim = false;  ///< Whether the user declared the column as text that must not be interpreted.
  /// Whether a cell such as 1.234 was parsed with no evidence of the decimal mark.
  bool is_decimal_assumed = false;

  /// Returns whether `values` are indices into `categories`.
  bool is_text() const { return !categories.empty(); }

  /// Returns whether the cell is missing. Here and below, `row` must be an index into `values`.
  bool is_missing(Index row) const { return !detail::is_finite(values[row]); }

  /// Returns 1 + the cell's index into `source_texts`, or 0 if it has none.
  std::uint32_t get_source_text_id(Index row) const {
    return row < std::ssize(source_text_ids) ? source_text_ids[row] : 0;
  }

  /// Returns a cell as text, or an empty string if it is missing.
  std::string text(Index row) const { return is_missing(row) ? std::string() : get_source_text(row); }

  /// Returns a cell's original text if it was stored, and otherwise its category or formatted value. A missing cell
  /// gives an empty string or a word such as NA.
  NEURITE_API std::string get_source_text(Index row) const;

  /// Sorts the categories, merges equal ones and updates `values`, so that indices do not depend on the row order.
  NEURITE_API void sort_categories();

  /// Returns a column of text cells. An empty cell is missing.
  NEURITE_API static Column of_text(std::string name, const std::vector<std::string>& cells);
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/column_impl.hpp"
#endif
