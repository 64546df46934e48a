/// @file
/// Case-insensitive lookup of columns by name.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/config.hpp"
#include "neurite/detail/core/lifetime.hpp"

namespace neurite::inline NEURITE_ABI {

/// Finds a column's index from its name, as Table does. An exact match has priority; otherwise letter case and
/// surrounding whitespace are ignored.
class NameIndex {
 public:
  /// Indexes the names of the columns, such as those of `CsvReader::names()`.
  NEURITE_API explicit NameIndex(std::vector<std::string> column_names);

  /// Returns the names in their original order.
  auto names(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.names_;
  }

  /// Returns the index of `name`, from 0, or -1 if no name matches.
  /// @throws Error if several names match and none matches exactly.
  NEURITE_API Index find(std::string_view name) const;

  /// As `find`, but a `name` without a match may also be a column number, from 1.
  /// @throws Error if `name` is neither, or is ambiguous.
  NEURITE_API Index get_index(std::string_view name) const;

 private:
  std::vector<std::string> names_;
  std::multimap<std::string, Index> indices_by_folded_name_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/name_index_impl.hpp"
#endif
