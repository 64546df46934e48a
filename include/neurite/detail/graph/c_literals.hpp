// Formats numbers, strings and initializer lists as C99 source.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/graph/export_plan.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the shortest literal that parses to `value` rounded to `type`. Throws if it is out of range.
inline std::string format_c_number(double value, ElementType type) {
  check_export_range(value, type);
  const bool is_float = type == ElementType::float32;
  std::string literal = is_float ? format_text("{}", static_cast<float>(value)) : format_text("{}", value);
  if (literal.find_first_of(".e") == std::string::npos) literal += ".0";
  if (is_float) literal += 'f';
  return literal;
}

inline std::string format_c_double(double value) { return format_c_number(value, ElementType::float64); }

/// Returns a string literal. Every byte that could end the literal, open a comment or form a trigraph, and every
/// byte outside printable ASCII, is an octal escape.
inline std::string format_c_string(std::string_view text) {
  constexpr std::size_t max_size = 4000;  // C99 guarantees 4095
  if (text.size() > max_size) {
    throw_detailed_error({.value = std::string(text)},
                         "the name {} has {} bytes; expected at most {} for a C99 string literal", quote(text),
                         text.size(), max_size);
  }
  std::string literal = "\"";
  for (const char c : text) {
    const unsigned byte = static_cast<unsigned char>(c);
    const bool needs_escape = byte < ' ' || byte > '~' || std::string_view("\"\\?*").contains(c);
    literal += needs_escape ? format_text("\\{:03o}", byte) : std::string(1, c);
  }
  return literal + '"';
}

/// Returns the items as a braced initializer list, with line wrapping.
inline std::string format_c_initializer(const std::vector<std::string>& items, const std::string& indent = "") {
  constexpr std::size_t max_line_length = 100;
  std::string text = "{";
  std::size_t column = max_line_length;  // the first item starts a new line
  for (const std::string& item : items) {
    const std::size_t item_length = item.size() + 2;  // with its space and comma
    if (column + item_length > max_line_length) {
      text += "\n " + indent;
      column = indent.size() + 1;
    }
    text.append(" ").append(item).append(",");
    column += item_length;
  }
  return format_text("{}\n{}}}", text, indent);
}

inline std::string format_c_string_list(const std::vector<std::string>& strings, const std::string& indent) {
  std::vector<std::string> literals;
  literals.reserve(strings.size());
  for (const std::string& text : strings) literals.push_back(format_c_string(text));
  return format_c_initializer(literals, indent);
}

}  // namespace neurite::inline NEURITE_ABI::detail
