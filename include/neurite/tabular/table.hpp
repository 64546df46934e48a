/// @file
/// A table of named columns of numbers or text.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/detail/core/config.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/tabular/column.hpp"
#include "neurite/tabular/name_index.hpp"

namespace neurite::inline NEURITE_ABI {

/// Named columns of equal length, each of numbers or text. A column name that is passed to a member function may
/// have any letter case, or be the column's number from 1; an unknown name throws Error.
class Table {
 public:
  /// Constructs a table. `has_header` is false if the names are only column numbers, as for a file without a
  /// header.
  /// @throws Error if there are no columns, their lengths differ, or a category or source text index is out of
  /// range.
  explicit Table(std::vector<Column> columns, bool has_header = true) : Table(std::move(columns), has_header, {}) {}

  /// @cond INTERNAL
  NEURITE_API Table(std::vector<Column> columns, bool has_header, detail::RowOrigins row_origins);

  auto get_origins(this auto&& self) -> detail::ViewOrCopy<decltype(self), const detail::RowOrigins&> {
    return self.origins_;
  }
  /// @endcond

  /// Returns the number of rows.
  Index rows() const { return columns_.empty() ? 0 : std::ssize(columns_[0].values); }

  /// Returns false if the column names are only column numbers, because the file had no header.
  bool has_header() const { return has_header_; }

  /// Returns all columns.
  auto columns(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<Column>&> {
    return self.columns_;
  }

  /// Returns the lookup from a column's name to its index.
  auto index(this auto&& self) -> detail::ViewOrCopy<decltype(self), const NameIndex&> { return self.index_; }

  /// Returns the names of all columns.
  auto names(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<std::string>&> {
    return self.index_.names();
  }

  /// Returns the column with that name.
  auto column(this auto&& self, std::string_view name) -> detail::ViewOrCopy<decltype(self), const Column&> {
    return self.columns_[self.index_.get_index(name)];
  }

  /// Appends the rows of `other`, which has the same columns in any order.
  /// @throws Error if the column names differ, or a column's type or unit differs between the tables.
  NEURITE_API void append(const Table& other);

  /// Checks that no row is a total, subtotal or average of other rows, which a model would fit as an outlier.
  /// `read_csv` performs this check; CsvReader does not.
  /// @throws Error that lists the lines of those rows, with a hint for CsvOptions::skip_lines.
  NEURITE_API void check_no_total_rows() const;

  /// Returns the names of all columns except `excluded_names`.
  NEURITE_API std::vector<std::string> names_except(const std::vector<std::string>& excluded_names) const;

  /// Returns the named columns as a matrix with one sample per row. Booleans give 0 and 1, and a missing value is
  /// not finite. Like `labels`, it skips the rows in which every cell is empty, unless the table has one column.
  /// @throws Error if a column holds text that cannot be parsed as numbers.
  template <Real T>
  Matrix<T> numbers(const std::vector<std::string>& column_names) const;

  /// Returns a class label for each row. Integers are their own labels, and no/yes or false/true are 0 and 1. With
  /// `classes`, a label is the index of the cell's text in that list: pass the same list for every table, such as
  /// the training table's `column(name).categories`.
  /// @throws Error for a cell that is not in `classes`. Without `classes`, for a missing value, a number that is
  /// not an `int`, or other text, whose indices would differ between tables.
  NEURITE_API Eigen::VectorXi labels(std::string_view name, const std::vector<std::string>& classes = {}) const;

  /// Returns a classification dataset with `labels(target, classes)` as labels and every other column as a feature.
  template <Real T>
  LabeledData<T> labeled(const std::string& target, const std::vector<std::string>& classes = {}) const {
    return {numbers<T>(names_except({target})), labels(target, classes)};
  }

  /// Returns a regression dataset with the columns `targets` as targets and every other column as a feature.
  template <Real T>
  RegressionData<T> regression(const std::vector<std::string>& targets) const {
    return {numbers<T>(names_except(targets)), numbers<T>(targets)};
  }

 private:
  NEURITE_API std::vector<Index> find_nonblank_rows() const;

  std::vector<Column> columns_;
  NameIndex index_;
  bool has_header_;
  detail::RowOrigins origins_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/table_impl.hpp"
#endif
