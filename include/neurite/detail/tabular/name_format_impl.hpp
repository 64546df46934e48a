// Definitions for tabular/name_format.hpp.
#pragma once

#include <algorithm>

#include "neurite/detail/core/format_text.hpp"
#include "neurite/tabular/name_format.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API std::string quote(std::string_view text, std::size_t max_size) {
  std::size_t end = std::min(text.size(), max_size);
  while (end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80) --end;  // a UTF-8 continuation byte
  std::string printable(text.substr(0, end));
  for (char& c : printable) c = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  return detail::format_text("\"{}{}", printable, end < text.size() ? "...\"" : "\"");
}

NEURITE_API std::string format_list(const std::vector<std::string>& names, std::size_t max_count) {
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), max_count); ++i)
    text += detail::format_text("{}{}", i > 0 ? ", " : "", quote(names[i]));
  return names.size() > max_count ? detail::format_text("{} and {} more", text, names.size() - max_count) : text;
}

}  // namespace neurite::inline NEURITE_ABI
