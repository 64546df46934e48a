// Definitions for detail/cells/cell_times.hpp.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/cell_times.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/format_text.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the seconds from 1970-01-01 to the start of that day, if the day exists.
inline std::optional<double> make_date(double year, double month, double day) {
  if (year < 1000 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!date.ok()) return std::nullopt;
  return seconds_per_day * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

inline std::string_view consume_letters(std::string_view& text) {
  const std::string_view letters(text.begin(), std::ranges::find_if_not(text, is_ascii_letter));
  text.remove_prefix(letters.size());
  return letters;
}

/// Removes h:mm or h:mm:ss.fff with an optional AM or PM, and returns its seconds.
inline std::optional<double> consume_clock(std::string_view& text, bool has_minutes_first = false) {
  constexpr std::size_t max_hour_digits = 6;
  const std::string_view first_digits = consume_digits(text);
  if (first_digits.empty() || first_digits.size() > max_hour_digits) return std::nullopt;
  double seconds = parse_decimal(first_digits).value_or(0);
  int field_count = 1;
  for (; field_count < 3 && consume_prefix(text, {":"}); ++field_count) {
    const std::string_view digits = consume_digits(text);
    if (digits.size() != 2 || digits > "60") return std::nullopt;
    seconds = 60 * seconds + parse_decimal(digits).value_or(0);
  }
  if (field_count == 1) return std::nullopt;
  const bool has_fraction = consume_prefix(text, {".", ","});
  if (has_fraction) seconds += parse_decimal(format_text("0.{}", consume_digits(text))).value_or(0);

  std::string_view remainder = trim(text);
  consume_prefix(remainder, {"\u202F"});
  const std::string_view period = consume_letters(remainder);
  const bool has_period = is_keyword(period, {"am", "pm"});
  if (field_count == 2 && !has_fraction && (has_period || !has_minutes_first)) seconds *= 60;
  if (!has_period) return seconds;
  text = remainder;
  return std::fmod(seconds, seconds_per_day / 2) + (is_keyword(period, {"pm"}) ? seconds_per_day / 2 : 0);
}

/// Returns the length in seconds of a named unit of time, or 0 for any other word.
inline double get_unit_seconds(std::string_view unit) {
  if (is_keyword(unit, {"d", "day", "days"})) return seconds_per_day;
  if (is_keyword(unit, {"h", "hr", "hrs", "hour", "hours"})) return seconds_per_hour;
  if (is_keyword(unit, {"m", "min", "mins", "minute", "minutes"})) return 60;
  return is_keyword(unit, {"s", "sec", "secs", "second", "seconds"}) ? 1 : 0;
}

NEURITE_API std::optional<double> parse_duration(std::string_view cell, bool has_minutes_first) {
  const double sign = consume_prefix(cell, {"-"}) ? -1 : 1;
  consume_prefix(cell, {"PT"});
  if (cell.empty()) return std::nullopt;
  double seconds = 0;
  while (!cell.empty()) {
    if (std::string_view remainder = cell;
        const std::optional<double> clock = consume_clock(remainder, has_minutes_first)) {
      return remainder.empty() ? std::optional(sign * (seconds + *clock)) : std::nullopt;
    }
    const std::optional<double> count = parse_decimal(consume_digit_run(cell));
    cell = trim(cell);
    const double unit_seconds = get_unit_seconds(consume_letters(cell));
    if (!count || unit_seconds == 0) return std::nullopt;
    seconds += *count * unit_seconds;
    consume_prefix(cell, {", ", " "});
  }
  return sign * seconds;
}

/// Returns 1 to 12 for an English month name or its abbreviation, and otherwise 0.
inline int parse_month_name(std::string_view word) {
  constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
  for (int month = 1; month <= 12; ++month) {
    if (is_keyword(word, {names[month - 1], names[month - 1].substr(0, 3)})) return month;
  }
  return is_keyword(word, {"sept"}) ? 9 : 0;
}

NEURITE_API std::optional<DateToken> tokenize_date(std::string_view cell) {
  constexpr std::size_t max_cell_size = 64;
  if (cell.size() > max_cell_size) return std::nullopt;
  DateToken token;
  while (!cell.empty()) {
    std::string_view remainder = cell;
    if (const std::optional<double> clock = consume_clock(remainder)) {
      if (*clock > seconds_per_day) return std::nullopt;
      token.time_of_day = *clock;
      cell = trim(remainder);
      consume_letters(cell);
      if (consume_prefix(cell, {"+", "-"}))
        cell.remove_prefix(std::min(cell.find_first_not_of("0123456789:"), cell.size()));
    } else if (const std::string_view digits = consume_digits(cell); !digits.empty()) {
      if (token.number_count == 3 || digits.size() > 4 || digits.size() == 3) return std::nullopt;
      token.numbers[token.number_count] = digits;
      ++token.number_count;
      token.has_dots = token.has_dots || (token.number_count == 1 && cell.starts_with('.'));
    } else if (const std::string_view word = consume_letters(cell); !word.empty()) {
      if (const int month = parse_month_name(word); month > 0) {
        token.named_month = month;
      } else if (word == "Q" && !cell.empty() && cell[0] >= '1' && cell[0] <= '4') {
        token.named_month = 3 * (cell[0] - '1') + 1;
        cell.remove_prefix(1);
      } else if (!is_keyword(word, {"t",       "st",        "nd",       "rd",     "th",       "at",    "mon",
                                    "tue",     "wed",       "thu",      "fri",    "sat",      "sun",   "monday",
                                    "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"})) {
        return std::nullopt;
      }
    } else if (!consume_prefix(cell, {"-", "/", ".", ",", " ", "年", "月", "日"})) {
      return std::nullopt;
    }
  }
  return token;
}

NEURITE_API std::optional<double> resolve_date(const DateToken& token, bool is_day_first) {
  if (token.number_count == 0) return std::nullopt;
  const auto get_number = [&](int index) { return parse_decimal(token.numbers[index]).value_or(0); };
  const int year_index = token.numbers[0].size() == 4 ? 0 : token.number_count - 1;
  const int other_index = year_index == 0 ? 1 : 0;
  const int other_count = token.number_count - 1;
  double year = get_number(year_index);
  if (token.numbers[year_index].size() == 2 && (token.named_month > 0 || other_count == 2))
    year += year < 69 ? 2000 : 1900;  // the pivot year of POSIX strptime

  std::optional<double> date;
  if (token.named_month > 0 && other_count <= 1) {
    date = make_date(year, token.named_month, other_count == 1 ? get_number(other_index) : 1);
  } else if (token.named_month == 0 && other_count == 1) {
    date = make_date(year, get_number(other_index), 1);
  } else if (token.named_month == 0 && other_count == 2) {
    const int day_offset = token.needs_order() && is_day_first ? 0 : 1;
    date = make_date(year, get_number(other_index + 1 - day_offset), get_number(other_index + day_offset));
  }
  return date.transform([&](double midnight) { return midnight + token.time_of_day; });
}

NEURITE_API std::optional<double> convert_numeric_date(double value, DateFormat format) {
  constexpr double spreadsheet_days_to_1970 = 25'569;
  switch (format) {
    case DateFormat::yyyymmdd:
      return make_date(std::floor(value / 10'000), std::fmod(std::floor(value / 100), 100), std::fmod(value, 100));
    case DateFormat::epoch_seconds: return value;
    case DateFormat::epoch_milliseconds: return value / 1000;
    case DateFormat::spreadsheet_days: return (value - spreadsheet_days_to_1970) * seconds_per_day;
    default: return std::nullopt;
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
