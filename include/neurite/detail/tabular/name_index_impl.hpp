// Definitions for tabular/name_index.hpp.
#pragma once

#include <charconv>
#include <iterator>
#include <utility>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/tabular/name_index.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API NameIndex::NameIndex(std::vector<std::string> column_names) : names_(std::move(column_names)) {
  for (Index j = 0; j < std::ssize(names_); ++j)
    indices_by_folded_name_.emplace(detail::fold_case(detail::trim(names_[j])), j);
}

NEURITE_API Index NameIndex::find(std::string_view name) const {
  const auto [first, last] = indices_by_folded_name_.equal_range(detail::fold_case(detail::trim(name)));
  if (first == last) return -1;
  for (auto entry = first; entry != last; ++entry) {
    if (names_[entry->second] == name) return entry->second;
  }
  if (std::next(first) != last) {
    detail::throw_detailed_error({.column = std::string(name)},
                                 "several columns are named {} apart from letter case", quote(name));
  }
  return first->second;
}

NEURITE_API Index NameIndex::get_index(std::string_view name) const {
  if (const Index index = find(name); index >= 0) return index;
  Index column_number = 0;
  const char* begin = std::to_address(name.begin());
  const char* end = begin + name.size();
  const bool is_integer = std::from_chars(begin, end, column_number).ptr == end;
  if (is_integer && column_number >= 1 && column_number <= std::ssize(names_)) return column_number - 1;
  detail::throw_detailed_error({.column = std::string(name)}, "there is no column {}; the {} columns are {}",
                               quote(name), names_.size(), format_list(names_));
}

}  // namespace neurite::inline NEURITE_ABI
