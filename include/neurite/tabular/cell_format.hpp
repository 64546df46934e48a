/// @file
/// The type and notation of a column's cells.
#pragma once

#include <optional>
#include <string>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// The type of a column's values.
enum class ValueType {
  number,    ///< A real number.
  date,      ///< Seconds since 1970-01-01, in the cell's local time.
  duration,  ///< Seconds. A time of day is the duration since midnight.
  text,      ///< A string, stored as an index into Column::categories.
};

/// The notation of a date. `yyyymmdd` and the enumerators after it are plain numbers.
enum class DateFormat {
  automatic,           ///< Inferred from cells such as 2024-03-01, 1 Mar 2024 and 31/03/2024.
  day_first,           ///< 01/03/2024 is March 1.
  month_first,         ///< 01/03/2024 is January 3.
  yyyymmdd,            ///< 20240301 is March 1.
  epoch_seconds,       ///< Seconds since 1970-01-01.
  epoch_milliseconds,  ///< Milliseconds since 1970-01-01.
  spreadsheet_days,    ///< Days since 1899-12-30.
};

/// The notation of a column's cells. A model stores it, so that prediction parses cells as training did.
struct CellFormat {
  ValueType type = ValueType::number;  ///< The type of the values.
  char decimal = 0;                    ///< The decimal mark, '.' or ','; 0 if unknown.
  bool has_grouping = false;           ///< Whether the other mark separates thousands.
  /// The constant prefix or suffix, such as "$", "%" or "kg". Unset if it is unknown, which accepts any.
  std::optional<std::string> unit = {};
  bool has_magnitudes = false;                     ///< Whether a K, M, B or T after the digits multiplies them.
  DateFormat date_format = DateFormat::automatic;  ///< The notation of dates.
  bool has_minutes_first = false;                  ///< Whether a duration with two fields is m:ss instead of h:mm.
};

}  // namespace neurite::inline NEURITE_ABI
