// Definitions for detail/cells/text.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cwchar>
#include <locale>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/format_text.hpp"

namespace neurite::inline NEURITE_ABI::detail {

NEURITE_API std::string fold_case(std::string_view text) {
  static const std::locale locale("C.UTF-8");
  static const auto& case_facet = std::use_facet<std::ctype<wchar_t>>(locale);
  static const auto& utf8 = std::use_facet<std::codecvt<wchar_t, char, std::mbstate_t>>(locale);
  constexpr std::size_t max_bytes_per_character = 4;

  std::wstring wide(text.size(), L'\0');
  std::mbstate_t state{};
  const char* text_end = nullptr;
  wchar_t* wide_end = nullptr;
  const auto status = utf8.in(state, text.data(), text.data() + text.size(), text_end, wide.data(),
                              wide.data() + wide.size(), wide_end);
  // A truncated last character is not an error status: it remains in the state.
  if (status != std::codecvt_base::ok || std::mbsinit(&state) == 0) return std::string(text);
  case_facet.toupper(wide.data(), wide_end);  // first, so that a letter with two lowercase forms gets one
  case_facet.tolower(wide.data(), wide_end);

  std::string folded(max_bytes_per_character * (wide_end - wide.data()), '\0');
  const wchar_t* converted_end = nullptr;
  char* folded_end = nullptr;
  utf8.out(state, wide.data(), wide_end, converted_end, folded.data(), folded.data() + folded.size(), folded_end);
  return {folded.data(), folded_end};
}

NEURITE_API bool is_keyword(std::string_view text, std::initializer_list<std::string_view> keywords) {
  const auto matches = [](char c, char lowercase) { return (is_ascii_letter(c) ? c | ' ' : c) == lowercase; };
  return std::ranges::any_of(keywords,
                             [&](std::string_view keyword) { return std::ranges::equal(text, keyword, matches); });
}

NEURITE_API std::vector<std::string> split_words(std::string_view name) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_letter = [](char c) { return is_ascii_letter(c) || is_non_ascii(c); };
  std::vector<std::string> words;
  char previous = ' ';
  for (const char c : name) {
    if (is_letter(c) && (!is_letter(previous) || (is_upper(c) && !is_upper(previous)))) words.emplace_back();
    if (is_letter(c)) words.back() += c;
    previous = c;
  }
  for (std::string& word : words) word = fold_case(word);
  return words;
}

NEURITE_API std::string format_number(double number) {
  constexpr double integer_limit = 1e18;  // within the range of long long
  return number == std::floor(number) && std::abs(number) < integer_limit
             ? format_text("{}", static_cast<long long>(number))
             : format_text("{}", number);
}

}  // namespace neurite::inline NEURITE_ABI::detail
