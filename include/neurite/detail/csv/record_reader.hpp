// Splits text into records and fields, with the quoting of RFC 4180 and LF, CRLF or CR line terminators.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <locale>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/config.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/csv/limits.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// @throws Error if `text`, which starts on `first_line`, is not UTF-8 or contains a null byte.
inline void check_utf8(std::string_view text, Index first_line) {
  std::mbstate_t state{};
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::size_t valid_size =
      std::min<std::size_t>(utf8.length(state, bytes, bytes + text.size(), text.size()), text.find('\0'));
  if (valid_size == text.size()) return;
  const Index line = first_line + std::ranges::count(text.substr(0, valid_size), '\n');
  throw_detailed_error(
      {.line = line, .hints = {{"encoding"}}},
      "line {} is not UTF-8 text; convert the file from its encoding, such as windows-1252 or UTF-16, to UTF-8",
      line);
}

/// Iterates over the records of a text buffer, without copying it.
class CsvRecordReader {
 public:
  /// `text` ends with a complete line. Unless `is_complete`, a quoted field may continue past it. `skipped_lines`
  /// is sorted.
  CsvRecordReader(std::string_view text, bool is_complete, Index first_line, char separator,
                  std::span<const Index> skipped_lines)
      : cursor_(text.data()),
        end_(text.data() + text.size()),
        is_complete_(is_complete),
        next_line_(first_line),
        separator_(separator),
        skipped_lines_(skipped_lines),
        begin_(text.data()) {}

  /// Reads the next record that is not an empty line, without the padding around its fields. The fields are valid
  /// for the lifetime of the text and of this object. Returns false if no complete record remains.
  bool read_record(std::vector<std::string_view>& fields) {
    while (cursor_ < end_) {
      const char* const start = cursor_;
      line_ = next_line_;
      fields.clear();
      if (std::binary_search(skipped_lines_.begin(), skipped_lines_.end(), line_)) {
        while (cursor_ < end_ && *cursor_ != '\n' && *cursor_ != '\r') ++cursor_;
      } else if (!read_fields(fields)) {
        cursor_ = start;
        next_line_ = line_;
        return false;
      }
      consume('\r');
      consume('\n');
      ++next_line_;
      if (fields.size() > 1 || (fields.size() == 1 && (!fields[0].empty() || is_quoted(fields[0])))) return true;
    }
    return false;
  }

  /// Whether a field of the last record directly follows an opening quote, and has no escaped quote.
  bool is_quoted(std::string_view field) const {
    return std::less()(begin_, field.data()) && std::less_equal()(field.data(), end_) && field.data()[-1] == '"';
  }

  /// Returns the first line of the last record, from 1.
  Index get_line() const { return line_; }
  Index get_next_line() const { return next_line_; }
  const char* get_position() const { return cursor_; }

 private:
  /// The number of bytes that one delimiter mask covers.
  static constexpr int window_size = 64;

  /// Advances past the next character if it is `expected`, and returns whether it was.
  bool consume(char expected) {
    if (cursor_ >= end_ || *cursor_ != expected) return false;
    ++cursor_;
    return true;
  }

  /// Returns nonzero for a separator or a line terminator. `Bytes` is char, or a vector of char.
  template <class Bytes>
  NEURITE_INLINE auto is_delimiter(Bytes bytes) const {
    const char alternate_separator = separator_ == ' ' ? '\t' : separator_;
    return (bytes == separator_) | (bytes == alternate_separator) | (bytes == '\n') | (bytes == '\r');
  }

  bool is_at_delimiter() const { return cursor_ == end_ || is_delimiter(*cursor_) != 0; }
  void skip_padding() {
    while (cursor_ < end_ && (*cursor_ == ' ' || (*cursor_ == '\t' && separator_ != '\t'))) ++cursor_;
  }

  /// Returns a mask in which bit i is set if text[i] is a delimiter, for i < window_size.
  std::uint64_t compute_delimiter_mask(const char* text) const {
    using Bytes __attribute__((vector_size(16))) = char;
    using Halves __attribute__((vector_size(16))) = std::uint64_t;
    constexpr Bytes bit_weights{1, 2, 4, 8, 16, 32, 64, '\x80', 1, 2, 4, 8, 16, 32, 64, '\x80'};
    // Multiplying by this constant puts the sum of eight bytes in the top byte.
    constexpr std::uint64_t byte_sum_multiplier = 0x0101010101010101U;
    std::uint64_t mask = 0;
    NEURITE_UNROLL
    for (int offset = 0; offset < window_size; offset += 16) {
      Bytes bytes;
      std::memcpy(&bytes, text + offset, sizeof bytes);
      const auto halves = __builtin_bit_cast(Halves, is_delimiter(bytes) & bit_weights);
      mask |= (halves[0] * byte_sum_multiplier >> 56U | halves[1] * byte_sum_multiplier >> 56U << 8U) << offset;
    }
    return mask;
  }

  /// Returns the next delimiter, or the end of the text. It uses masks, because a loop over single bytes would
  /// mispredict the end of nearly every field.
  const char* find_next_delimiter() {
    const auto window_offset = static_cast<std::size_t>(cursor_ - window_);
    if (window_offset < window_size && delimiter_mask_ >> window_offset != 0)
      return cursor_ + std::countr_zero(delimiter_mask_ >> window_offset);
    const char* delimiter = cursor_;
    for (; end_ - delimiter >= window_size; delimiter += window_size) {
      window_ = delimiter;
      delimiter_mask_ = compute_delimiter_mask(delimiter);
      if (delimiter_mask_ != 0) return delimiter + std::countr_zero(delimiter_mask_);
    }
    while (delimiter < end_ && is_delimiter(*delimiter) == 0) ++delimiter;
    return delimiter;
  }

  /// The fast path: reads consecutive fields that have no quote or padding and end with a separator, as most do.
  /// The cursor is a local variable, so that it stays in a register.
  void read_plain_fields(std::vector<std::string_view>& fields) {
    const auto is_plain = [](char c) { return static_cast<signed char>(c) > '"'; };
    const char separator = separator_;
    const char* cursor = cursor_;
    for (const char* window = cursor; end_ - window >= window_size && is_plain(*cursor); window += window_size) {
      if (std::ssize(fields) + window_size > max_csv_columns) break;
      for (std::uint64_t mask = compute_delimiter_mask(window); mask != 0; mask &= mask - 1) {
        const char* const delimiter = window + std::countr_zero(mask);
        if (*delimiter != separator || delimiter == cursor || !is_plain(*cursor) || !is_plain(delimiter[-1])) {
          cursor_ = cursor;
          return;
        }
        fields.emplace_back(cursor, delimiter - cursor);
        cursor = delimiter + 1;
      }
    }
    cursor_ = cursor;
  }

  /// Reads one record. Returns false if a quoted field continues past the end of the text.
  bool read_fields(std::vector<std::string_view>& fields) {
    while (true) {
      read_plain_fields(fields);
      skip_padding();
      if (separator_ == ' ' && is_at_delimiter()) return true;
      if (std::ssize(fields) == max_csv_columns)
        throw_detailed_error({.line = line_}, "line {} has more than {} fields, which is the limit", line_,
                             max_csv_columns);
      if (consume('"')) {
        if (!read_quoted_field(fields)) return false;
      } else {
        const char* const delimiter = find_next_delimiter();
        fields.push_back(trim({cursor_, delimiter}));
        cursor_ = delimiter;
      }
      if (separator_ != ' ' && !consume(separator_)) return true;
    }
  }

  /// Reads a field after its opening quote. Returns false if it continues past the end of the text.
  bool read_quoted_field(std::vector<std::string_view>& fields) {
    const char* const start = cursor_;
    bool has_escaped_quote = false;
    while (true) {
      cursor_ = std::find(cursor_, end_, '"');
      if (cursor_ == end_ && is_complete_)
        throw_detailed_error({.line = line_, .column = std::to_string(fields.size() + 1)},
                             "line {}, column {}: a quote is never closed", line_, fields.size() + 1);
      if (!consume('"')) return false;
      if (!consume('"')) break;
      has_escaped_quote = true;
    }
    std::string_view field(start, cursor_ - 1 - start);
    for (const char* c = start; c < cursor_ - 1; ++c)
      next_line_ += *c == '\n' || (*c == '\r' && c[1] != '\n') ? 1 : 0;
    if (has_escaped_quote) {
      std::string& text = unescaped_fields_.emplace_back();
      for (std::size_t i = 0; i < field.size(); i += field[i] == '"' ? 2 : 1) text += field[i];
      field = text;
    }
    fields.push_back(trim(field));
    if (separator_ != ' ') skip_padding();
    if (!is_at_delimiter())
      throw_detailed_error(
          {.line = line_, .column = std::to_string(fields.size())},
          "line {}, column {}: text follows the closing quote; a quote inside a field is written twice", line_,
          fields.size());
    return true;
  }

  const char* cursor_;
  const char* end_;
  const char* window_ = cursor_;  // the first byte that `delimiter_mask_` covers
  std::uint64_t delimiter_mask_ = 0;
  bool is_complete_;
  Index line_ = 0;
  Index next_line_;
  char separator_;
  std::span<const Index> skipped_lines_;
  const char* begin_;
  std::deque<std::string> unescaped_fields_;  // a deque, so that views of its elements stay valid
};

}  // namespace neurite::inline NEURITE_ABI::detail
