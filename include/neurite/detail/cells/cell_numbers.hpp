// The syntax of missing values, booleans and localized numbers.
#pragma once

#include <charconv>
#include <limits>
#include <optional>
#include <string_view>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"

namespace neurite::inline NEURITE_ABI::detail {

inline bool is_missing_word(std::string_view cell) {
  return is_keyword(cell, {"", "na", "n/a", "nan", "-nan", "?", "null", "none", "#n/a", "<na>", "nat", "\\n"});
}

/// In a column of numbers, an infinity is a missing value too.
inline bool is_infinity_word(std::string_view cell) {
  consume_prefix(cell, {"-", "+"});
  return is_keyword(cell, {"inf", "infinity"});
}

inline std::optional<bool> parse_boolean(std::string_view cell) {
  if (is_keyword(cell, {"true", "yes"})) return true;
  if (is_keyword(cell, {"false", "no"})) return false;
  return std::nullopt;
}

/// Parses digits with an optional minus sign, decimal point and exponent.
inline std::optional<double> parse_decimal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !is_finite(value)) return std::nullopt;
  return value;
}

/// Whether the cell is an integer whose text a double does not preserve: it has a leading zero, or over 15 digits.
inline bool is_numeric_code(std::string_view cell) {
  consume_prefix(cell, {"-"});
  const std::string_view digits = consume_digits(cell);
  return cell.empty() &&
         (digits.size() > std::numeric_limits<double>::digits10 || (digits.size() > 1 && digits[0] == '0'));
}

/// Whether `text` is a currency sign with up to two letters before it (US$), or a common currency code.
NEURITE_API bool is_currency(std::string_view text);

/// The components of a numeric cell. Tokenizing does not depend on the decimal mark.
struct NumberToken {
  std::string_view digits;          // with their marks and exponent
  std::string_view unit = {};       // the prefix or suffix
  std::string_view magnitude = {};  // K, M, B or T, directly after the digits
  int magnitude_exponent = 0;
  bool is_negative = false;
};

/// Removes and returns digits with their marks and exponent.
NEURITE_API std::string_view consume_digit_run(std::string_view& text);

/// Accepts a sign or accounting parentheses, a currency before the digits, and a magnitude and a unit after
/// them.
NEURITE_API std::optional<NumberToken> tokenize_number(std::string_view cell);

struct ParsedDigits {
  double value;
  bool is_grouped_by_mark;  // by the point or comma that is not the decimal mark
};

/// Returns the digits times 10^exponent. Groups have three digits, or two before the last as in India.
NEURITE_API std::optional<ParsedDigits> parse_digits(std::string_view text, char decimal, int exponent = 0);

/// The type of a cell, and the decimal mark that it implies.
enum class CellKind {
  missing,
  text,
  number,     // the same under either mark
  point,      // a number only if the mark is a point
  comma,      // only if it is a comma
  ambiguous,  // 1,234 or 1.234
};

/// Classifies NumberToken::digits by parsing them with each decimal mark.
NEURITE_API CellKind classify_digits(std::string_view digits);

/// Classifies a cell without its column, so a unit other than a currency or a percent sign makes a cell text.
NEURITE_API CellKind classify_cell(std::string_view cell);

inline bool is_number(CellKind kind) { return kind != CellKind::missing && kind != CellKind::text; }

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/cells/cell_numbers_impl.hpp"
#endif
