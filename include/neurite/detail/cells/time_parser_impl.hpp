// Definitions for detail/cells/time_parser.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/cell_times.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/cells/time_parser.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the order of day and month that the cells imply, or `automatic` if none needs one.
inline std::expected<DateFormat, CellError> infer_date_order(const Column& column) {
  Index day_first_count = 0;
  Index month_first_count = 0;
  bool has_dots = false;
  std::array<bool, 2> is_always_one{true, true};  // the first field, and the second
  std::optional<Index> ambiguous_index;
  for (const auto& [index, cell] : std::views::enumerate(column.categories)) {
    const std::optional<DateToken> token = tokenize_date(cell);
    if (!token || !token->needs_order()) continue;
    const std::optional<double> day_first = resolve_date(*token, true);
    const std::optional<double> month_first = resolve_date(*token, false);
    day_first_count += day_first ? 1 : 0;
    month_first_count += month_first ? 1 : 0;
    has_dots = has_dots || token->has_dots;
    for (const int field : {0, 1})
      is_always_one[field] = is_always_one[field] && parse_decimal(token->numbers[field]) == 1;
    if (!ambiguous_index && day_first && month_first && day_first != month_first) ambiguous_index = index;
  }
  if (day_first_count != month_first_count)
    return day_first_count > month_first_count ? DateFormat::day_first : DateFormat::month_first;
  if (has_dots) return DateFormat::day_first;
  if (!ambiguous_index) return DateFormat::automatic;
  // The first of each month, for over a year, and not the first twelve days of each January.
  if (day_first_count > 12 && is_always_one[0] != is_always_one[1])
    return is_always_one[0] ? DateFormat::day_first : DateFormat::month_first;
  const Index row = std::ranges::find(column.values, static_cast<double>(*ambiguous_index)) - column.values.begin();
  const std::string& ambiguous_cell = column.categories[*ambiguous_index];
  return std::unexpected(
      CellError{.rows = {std::min(row, std::ssize(column.values) - 1)},
                .message = format_text("{} could have the day or the month first; set TableOptions::date_format",
                                       quote(ambiguous_cell)),
                .value = ambiguous_cell,
                .hints = {{"TableOptions::date_format"}}});
}

/// A column of numbers holds dates if all its values are in one encoding's range, and its name suggests a date.
/// Many numbers such as 20240301 are sufficient without such a name.
inline std::optional<DateFormat> infer_numeric_date_format(const Column& column) {
  constexpr double min_seconds = 1e8;  // 1973
  constexpr double max_seconds = 4e9;  // 2096
  constexpr Index min_unnamed_count = 20;
  const std::vector<std::string> words = split_words(column.name);
  const bool has_date_name = std::ranges::any_of(
      words, [](const std::string& word) { return is_keyword(word, {"date", "timestamp", "datetime"}); });
  const bool has_time_name = std::ranges::any_of(
      words, [](const std::string& word) { return is_keyword(word, {"time", "ts", "dt", "epoch", "unix"}); });
  const auto is_in_range = [&](DateFormat format) {
    return std::ranges::all_of(column.values, [&](double value) {
      if (!is_finite(value)) return true;
      const std::optional<double> seconds = convert_numeric_date(value, format);
      return seconds && *seconds <= max_seconds &&
             *seconds >= (format == DateFormat::yyyymmdd ? -max_seconds : min_seconds);
    });
  };
  if (is_in_range(DateFormat::yyyymmdd) &&
      (has_date_name || std::ranges::count_if(column.values, is_finite<double>) >= min_unnamed_count))
    return DateFormat::yyyymmdd;
  if (has_date_name && is_in_range(DateFormat::spreadsheet_days)) return DateFormat::spreadsheet_days;
  for (const DateFormat format : {DateFormat::epoch_seconds, DateFormat::epoch_milliseconds}) {
    if ((has_date_name || has_time_name) && is_in_range(format)) return format;
  }
  return std::nullopt;
}

NEURITE_API std::optional<CellFormat> infer_time_format(const Column& column) {
  if (!column.is_text()) {
    return infer_numeric_date_format(column).transform(
        [](DateFormat format) { return CellFormat{.type = ValueType::date, .date_format = format}; });
  }
  // A few cells such as 10-10-10, Mar 10 or 16:10 are more likely to be names, and can be categories without loss.
  constexpr Index max_code_count = 12;
  const Index distinct_count = std::ssize(column.categories);
  Index date_count = 0;
  Index duration_count = 0;
  Index other_count = 0;
  double max_three_field_seconds = -1;
  for (const std::string& cell : column.categories) {
    const std::optional<DateToken> token = tokenize_date(cell);
    const bool has_full_year = token && std::ranges::contains(token->numbers, 4U, &std::string_view::size);
    if (token && (resolve_date(*token, true) || resolve_date(*token, false)) &&
        (has_full_year || distinct_count > max_code_count)) {
      ++date_count;
    } else if (const std::optional<double> seconds = parse_duration(cell, false)) {
      ++duration_count;
      if (std::ranges::count(cell, ':') == 2) max_three_field_seconds = std::max(max_three_field_seconds, *seconds);
    } else {
      ++other_count;
      if (10 * other_count > distinct_count) return std::nullopt;
    }
  }
  if (10 * date_count >= 9 * distinct_count) return CellFormat{.type = ValueType::date};
  if (10 * duration_count < 9 * distinct_count || (distinct_count <= max_code_count && max_three_field_seconds < 0))
    return std::nullopt;
  // Beside 1:02:03, a time under an hour is written 59:30. Beside times of day, 14:05 has no seconds.
  constexpr double max_race_seconds = 12 * seconds_per_hour;
  return CellFormat{
      .type = ValueType::duration,
      .has_minutes_first = max_three_field_seconds >= 0 && max_three_field_seconds < max_race_seconds};
}

NEURITE_API std::expected<Column, CellError> parse_time_column(const Column& source, CellFormat format) {
  const bool has_order =
      format.date_format == DateFormat::day_first || format.date_format == DateFormat::month_first;
  if (format.type == ValueType::date && source.is_text() && !has_order) {
    const std::expected<DateFormat, CellError> order = infer_date_order(source);
    if (!order) return std::unexpected(order.error());
    if (*order != DateFormat::automatic) format.date_format = *order;
  }
  const auto parse_cell = [&](std::string_view cell) -> std::optional<double> {
    if (is_missing_word(cell) || cell.starts_with("0000-00-00")) return missing_value;
    if (format.type == ValueType::duration) return parse_duration(cell, format.has_minutes_first);
    if (const std::optional<double> number = parse_decimal(cell);
        number && format.date_format >= DateFormat::yyyymmdd)
      return convert_numeric_date(*number, format.date_format);
    return tokenize_date(cell).and_then([&](const DateToken& token) {
      return resolve_date(token, token.has_dots || format.date_format == DateFormat::day_first);
    });
  };
  std::vector<std::optional<double>> category_seconds;
  category_seconds.reserve(source.categories.size());
  for (const std::string& cell : source.categories) category_seconds.push_back(parse_cell(trim(cell)));

  Column column{.name = source.name, .values = source.values, .format = format};
  std::vector<Index> invalid_rows;
  for (const auto& [row, value] : std::views::enumerate(column.values)) {
    if (!is_finite(value)) continue;
    const std::optional<double> seconds = source.is_text() ? category_seconds[static_cast<Index>(value)]
                                                           : convert_numeric_date(value, format.date_format);
    if (!seconds) invalid_rows.push_back(row);
    value = seconds.value_or(0);
  }
  if (invalid_rows.empty()) return column;
  const char* description = format.type == ValueType::duration              ? "a duration"
                            : format.date_format == DateFormat::day_first   ? "a date with the day first"
                            : format.date_format == DateFormat::month_first ? "a date with the month first"
                                                                            : "a date";
  const std::string invalid_cell = source.text(invalid_rows[0]);
  return std::unexpected(
      CellError{.rows = std::move(invalid_rows),
                .message = format_text("{} is not {}, as the column's other cells or its training cells are. If it "
                                       "denotes a missing value, add it to CsvOptions::missing",
                                       quote(invalid_cell), description),
                .value = invalid_cell,
                .hints = {{"CsvOptions::missing", invalid_cell}}});
}

}  // namespace neurite::inline NEURITE_ABI::detail
