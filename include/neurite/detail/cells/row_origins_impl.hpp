// Definitions for detail/cells/row_origins.hpp.
#pragma once

#include <algorithm>
#include <iterator>
#include <ranges>

#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

NEURITE_API void RowOrigins::append(const RowOrigins& other, Index row_count) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `other` may be this object
  const RowOrigins source = other;
  if (source.runs_.empty()) runs_.push_back({row_count, 0, 0});
  for (const Run& run : source.runs_)
    runs_.push_back({run.first_row + row_count, run.first_line, run.file_index + file_names_.size()});
  file_names_.append_range(source.file_names_);
}

NEURITE_API std::string RowOrigins::format_location(Index row) const {
  const Run* run = find_run(row);
  if (run == nullptr) return format_text("row {}", row + 1);
  const std::string& file_name = file_names_[run->file_index];
  return format_text("{}{}line {}", file_name, file_name.empty() ? "" : ": ", get_line(row));
}

NEURITE_API std::string RowOrigins::format_lines(std::span<const Index> rows, std::size_t max_count) const {
  std::string text;
  for (const Index row : rows | std::views::take(max_count))
    text += format_text("{}{}", text.empty() ? "" : ",", get_line(row));
  return rows.size() > max_count ? format_text("{} and {} more", text, rows.size() - max_count) : text;
}

NEURITE_API ErrorDetails RowOrigins::make_error_details(Index row) const {
  const Run* run = find_run(row);
  if (run == nullptr) return {.row = row};
  return {.file = file_names_[run->file_index], .line = get_line(row), .row = row};
}

NEURITE_API OptionHint RowOrigins::make_skip_lines_hint(std::span<const Index> rows, std::size_t max_count) const {
  const Run* first_run = find_run(rows.front());
  const Run* last_run = find_run(rows.back());
  const bool is_one_file =
      first_run != nullptr && last_run != nullptr && first_run->file_index == last_run->file_index;
  return {"CsvOptions::skip_lines", is_one_file && rows.size() <= max_count ? format_lines(rows, max_count) : ""};
}

NEURITE_API void RowOrigins::throw_cell_error(std::string_view column_name, const CellError& error) const {
  constexpr std::size_t max_listed_lines = 30;
  ErrorDetails details = make_error_details(error.rows.front());
  details.column = column_name;
  details.value = error.value;
  details.hints = error.hints;
  if (error.suggests_skipping_lines && details.line)
    details.hints.push_back(make_skip_lines_hint(error.rows, max_listed_lines));
  throw_detailed_error(
      details, "{}, column {}: {}{}", format_location(error.rows.front()), quote(column_name), error.message,
      error.rows.size() > 1 ? ". Such cells are on lines " + format_lines(error.rows, max_listed_lines) : "");
}

NEURITE_API const RowOrigins::Run* RowOrigins::find_run(Index row) const {
  const auto next = std::ranges::upper_bound(runs_, row, {}, &Run::first_row);
  return next == runs_.begin() || std::prev(next)->first_line == 0 ? nullptr : &*std::prev(next);
}

NEURITE_API Index RowOrigins::get_line(Index row) const {
  const Run* run = find_run(row);
  return run == nullptr ? row + 1 : run->first_line + row - run->first_row;
}

}  // namespace neurite::inline NEURITE_ABI::detail
