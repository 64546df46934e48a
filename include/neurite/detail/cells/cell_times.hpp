// The syntax of dates, times and durations.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "neurite/detail/core/config.hpp"
#include "neurite/tabular/cell_format.hpp"

namespace neurite::inline NEURITE_ABI::detail {

inline constexpr double seconds_per_hour = 3600;
inline constexpr double seconds_per_day = 86'400;
inline constexpr double seconds_per_year = 365.2425 * seconds_per_day;

/// Returns the seconds of 5:58:23, 14:05, 2:05 PM, 1h 30m, PT1H30M or "1 days 02:03:04".
NEURITE_API std::optional<double> parse_duration(std::string_view cell, bool has_minutes_first);

/// The fields of a date cell, before the order of day and month is known.
struct DateToken {
  std::array<std::string_view, 3> numbers = {};
  int number_count = 0;
  int named_month = 0;  // from a month name or a quarter
  double time_of_day = 0;
  bool has_dots = false;  // 1.3.2024, which is written only with the day first

  bool needs_order() const { return named_month == 0 && number_count == 3 && numbers[0].size() <= 2; }
  bool has_short_year() const { return needs_order() && numbers[2].size() == 2; }
};

/// Splits a date into its fields. A time zone is ignored, because weekday and hour features refer to local time.
NEURITE_API std::optional<DateToken> tokenize_date(std::string_view cell);

/// Returns the token's seconds since 1970. `is_day_first` matters only if token.needs_order().
NEURITE_API std::optional<double> resolve_date(const DateToken& token, bool is_day_first);

/// Returns the seconds since 1970 of a date that is written as one number.
NEURITE_API std::optional<double> convert_numeric_date(double value, DateFormat format);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/cells/cell_times_impl.hpp"
#endif
