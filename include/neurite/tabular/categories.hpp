/// @file
/// The distinct values of a categorical column or of class labels.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/config.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/tabular/column.hpp"

namespace neurite::inline NEURITE_ABI {

/// Maps each value of a categorical column, or each class label, to an index. A value is identified by its text,
/// never by a double: 1.1 and 1.10 differ, and so do integers of any length.
class Categories {
 public:
  static constexpr int unseen = -1;   ///< The index of a cell that matches no category.
  static constexpr int missing = -2;  ///< The index of a missing cell.

  /// Constructs an empty set, which denotes a continuous column.
  Categories() = default;

  /// Constructs categories whose indices follow the order of `names`. `numbers` has the value of each name if the
  /// cells are numbers, and is otherwise empty. `keep_case` makes matching case-sensitive.
  /// @throws Error if a name is repeated, a number is not finite, or `numbers` is not empty and differs in size.
  NEURITE_API Categories(std::vector<std::string> names, std::vector<double> numbers, bool keep_case);

  /// Returns the `max_count` most frequent values among `rows` of `column`, in ascending order. Cells that are the
  /// same integer (1, +1, 1.0), or that differ only in letter case while `keep_case` is false, form one category,
  /// named by the most frequent of them.
  NEURITE_API static Categories learn(const Column& column, std::span<const Index> rows, Index max_count,
                                      bool keep_case);

  /// Returns the number of categories.
  Index size() const { return std::ssize(names_); }

  /// Returns whether the categories are numbers.
  bool is_numeric() const { return !numbers_.empty(); }

  /// Returns whether matching is case-sensitive.
  bool is_case_sensitive() const { return keep_case_; }

  /// Returns the name of each category.
  auto names(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.names_;
  }

  /// Returns the value of each category, or an empty vector if they are not numbers.
  auto numbers(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<double>&> {
    return self.numbers_;
  }

  /// Returns the index of `cell`, `missing` or `unseen`. The cell is matched exactly, then in any letter case
  /// unless matching is case-sensitive, and then by its value if only one category has that value, so that 1.0 and
  /// true both match 1. `value` is the cell's number if it has already been parsed.
  NEURITE_API int find(std::string_view cell, std::optional<double> value = {}) const;

  /// Returns the result of `find` for each row of `column`.
  NEURITE_API std::vector<int> codes(const Column& column) const;

 private:
  /// Returns the number or boolean that `name` denotes, unless a double cannot distinguish it from adjacent
  /// integers.
  NEURITE_API static std::optional<double> get_exact_value(std::string_view name, std::optional<double> value);

  std::vector<std::string> names_;
  std::vector<double> numbers_;
  bool keep_case_ = false;
  std::unordered_map<std::string, int> index_by_name_;
  std::unordered_map<std::string, int> index_by_folded_name_;
  std::unordered_map<double, int> index_by_value_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/categories_impl.hpp"
#endif
