// Definitions for detail/cells/cell_numbers.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/core/format_text.hpp"

namespace neurite::inline NEURITE_ABI::detail {

NEURITE_API bool is_currency(std::string_view text) {
  if (is_keyword(text, {"usd", "eur", "gbp", "jpy", "cny", "chf", "inr", "cad", "aud", "brl",
                        "rub", "sek", "nok", "dkk", "pln", "rs",  "rs.", "rp",  "kr",  "zł"}))
    return true;
  for (int count = 0; count < 2 && !text.empty() && is_ascii_letter(text[0]); ++count) text.remove_prefix(1);
  const bool is_in_currency_block =
      text.size() == 3 && text.starts_with("\xE2\x82") && (text[2] & 0xE0) == 0xA0;  // U+20A0 to U+20BF
  return is_in_currency_block || text == "$" || text == "£" || text == "¥" || text == "฿";
}

/// Whether `text` is a percent sign, a currency, or a short name such as kg, °C, km/h or m2.
inline bool is_unit(std::string_view text) {
  constexpr std::size_t max_unit_size = 16;
  if (text == "%" || text == "\"" || text == "'" || is_currency(text)) return true;
  if (text.size() > 1 && (text.ends_with('2') || text.ends_with('3'))) text.remove_suffix(1);
  const auto is_letter = [](char c) { return is_ascii_letter(c) || is_non_ascii(c); };
  return !text.empty() && text.size() <= max_unit_size && is_letter(text[0]) &&
         std::ranges::all_of(text, [&](char c) { return is_letter(c) || std::string_view("/.^ ").contains(c); });
}

/// Removes a separator of digit groups other than a point or a comma.
inline bool consume_group_space(std::string_view& text) {
  return consume_prefix(text, {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"});
}

NEURITE_API std::string_view consume_digit_run(std::string_view& text) {
  const std::string_view start = text;
  consume_digits(text);
  for (std::string_view remainder = text;
       (consume_prefix(remainder, {".", ","}) || consume_group_space(remainder)) &&
       !consume_digits(remainder).empty();)
    text = remainder;
  if (text == "." || text.starts_with(".e") || text.starts_with(".E")) text.remove_prefix(1);
  if (std::string_view remainder = text;
      consume_prefix(remainder, {"e-", "E-", "e+", "E+", "e", "E"}) && !consume_digits(remainder).empty())
    text = remainder;
  return start.substr(0, start.size() - text.size());
}

NEURITE_API std::optional<NumberToken> tokenize_number(std::string_view cell) {
  constexpr std::size_t max_cell_size = 400;  // the largest double has 309 digits
  if (cell.size() > max_cell_size) return std::nullopt;
  std::size_t start = cell.find_first_of("0123456789");
  if (start == std::string_view::npos) {  // the accounting format writes zero as a dash beside the currency
    const std::string_view currency =
        trim(cell.starts_with('-') ? cell.substr(1) : cell.substr(0, cell.size() - 1));
    if ((cell.starts_with('-') || cell.ends_with('-')) && is_currency(currency)) return NumberToken{"0", currency};
    return std::nullopt;
  }
  if (start > 0 && (cell[start - 1] == '.' || cell[start - 1] == ',') &&
      (start == 1 || !is_ascii_letter(cell[start - 2])))
    --start;
  std::string_view prefix = trim(cell.substr(0, start));
  std::string_view suffix = cell.substr(start);
  NumberToken token{consume_digit_run(suffix)};

  for (const std::string_view sign : {"-", "\u2212", "(", "+"}) {
    if (!prefix.starts_with(sign) && !prefix.ends_with(sign)) continue;
    if (sign == "(") {
      if (!suffix.ends_with(')')) return std::nullopt;
      suffix.remove_suffix(1);
    }
    prefix =
        trim(prefix.starts_with(sign) ? prefix.substr(sign.size()) : prefix.substr(0, prefix.size() - sign.size()));
    token.is_negative = sign != "+";
    break;
  }
  for (const auto& [magnitude, exponent] :
       {std::pair<std::string_view, int>("K", 3), {"k", 3}, {"M", 6}, {"m", 6}, {"B", 9}, {"bn", 9}, {"T", 12}}) {
    if (!suffix.starts_with(magnitude) ||
        (suffix != magnitude && !is_currency(trim(suffix.substr(magnitude.size())))))
      continue;
    token.magnitude = magnitude;
    token.magnitude_exponent = exponent;
    suffix.remove_prefix(magnitude.size());
    break;
  }
  suffix = trim(suffix);
  consume_prefix(suffix, {"\u202F", "\u2009"});
  if (suffix == ".-" || suffix == ",-" || (!prefix.empty() && suffix.starts_with('/')))
    suffix = {};  // 12.- and $900/month
  // Any short prefix is a currency before an amount with cents, as in R 12.50, except the v of a version.
  const bool has_cents =
      token.digits.size() > 3 && std::string_view(".,").contains(token.digits[token.digits.size() - 3]);
  const bool is_currency_code = has_cents && prefix.size() <= 3 && is_unit(prefix) && !is_keyword(prefix, {"v"});
  if (!prefix.empty() && (!suffix.empty() || !(is_currency(prefix) || is_currency_code))) return std::nullopt;
  if (!suffix.empty() && !is_unit(suffix)) return std::nullopt;
  token.unit = prefix.empty() ? suffix : prefix;
  return token;
}

NEURITE_API std::optional<ParsedDigits> parse_digits(std::string_view text, char decimal, int exponent) {
  std::string normalized(consume_digits(text));
  bool is_grouped_by_mark = false;
  const bool can_group = !normalized.empty() && normalized.size() <= 3 && normalized[0] != '0';
  for (std::size_t group_size = 3; can_group;) {
    const bool has_mark = consume_prefix(text, {decimal == '.' ? "," : "."});
    if (!has_mark && !consume_group_space(text)) {
      if (group_size != 3) return std::nullopt;
      break;
    }
    const std::string_view group = consume_digits(text);
    group_size = group.size();
    if (group_size != 3 && (group_size != 2 || !has_mark || decimal != '.')) return std::nullopt;
    normalized += group;
    is_grouped_by_mark = is_grouped_by_mark || has_mark;
  }
  if (decimal != '.' && text.contains('.')) return std::nullopt;
  normalized += text;
  std::ranges::replace(normalized, decimal, '.');
  const bool has_exponent = normalized.contains('e') || normalized.contains('E');
  // Appending the exponent rounds once, where a multiplication would round twice.
  const std::optional<double> value =
      parse_decimal(exponent == 0 || has_exponent ? normalized : format_text("{}e{}", normalized, exponent));
  if (!value) return std::nullopt;
  return ParsedDigits{has_exponent ? *value * std::pow(10.0, exponent) : *value, is_grouped_by_mark};
}

NEURITE_API CellKind classify_digits(std::string_view digits) {
  const std::optional<ParsedDigits> point = parse_digits(digits, '.');
  const std::optional<ParsedDigits> comma = parse_digits(digits, ',');
  if (point && comma) return point->value == comma->value ? CellKind::number : CellKind::ambiguous;
  if (point) return CellKind::point;
  return comma ? CellKind::comma : CellKind::text;
}

NEURITE_API CellKind classify_cell(std::string_view cell) {
  if (is_missing_word(cell)) return CellKind::missing;
  const std::optional<NumberToken> token = tokenize_number(cell);
  if (!token || !token->magnitude.empty() ||
      !(token->unit.empty() || token->unit == "%" || is_currency(token->unit)))
    return CellKind::text;
  return classify_digits(token->digits);
}

}  // namespace neurite::inline NEURITE_ABI::detail
