// Case folding, scanning and quoting of column names and cells.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "neurite/detail/core/config.hpp"

#include "neurite/tabular/name_format.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns UTF-8 text with the letter case of any script folded. It does not depend on the global locale. Bytes
/// that are not UTF-8 are left as they are.
NEURITE_API std::string fold_case(std::string_view text);

inline bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_non_ascii(char c) { return static_cast<signed char>(c) < 0; }

/// Whether `text` is one of the lowercase ASCII `keywords`, in any letter case.
NEURITE_API bool is_keyword(std::string_view text, std::initializer_list<std::string_view> keywords);

/// Removes the first of `prefixes` that `text` starts with, and returns whether there was one.
inline bool consume_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

/// Removes and returns the leading ASCII digits.
inline std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// Returns the words of a name, case-folded: "customerID" and "Customer id" both give "customer" and "id".
NEURITE_API std::vector<std::string> split_words(std::string_view name);

/// Removes leading and trailing spaces, tabs and no-break spaces.
inline std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  constexpr std::string_view no_break_space = "\xC2\xA0";
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space)))
    text.remove_prefix(is_blank(text.front()) ? 1 : 2);
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space)))
    text.remove_suffix(is_blank(text.back()) ? 1 : 2);
  return text;
}

/// Returns the shortest text that parses to the same number. Integers have no exponent.
NEURITE_API std::string format_number(double number);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/cells/text_impl.hpp"
#endif
