// Reads a table's column as the raw values of a model's input, in the cell format of the training table.
#pragma once

#include <optional>
#include <string_view>

#include "neurite/core/types.hpp"
#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/tabular/column.hpp"
#include "neurite/tabular/input_column.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// It refers to the input and the column, which must outlive it.
class InputReader {
 public:
  /// @throws Error with the location of a cell that cannot be parsed as the input's training cells were.
  NEURITE_API InputReader(const InputColumn& input, const Column& column, const RowOrigins& origins);

  /// Returns the row's raw value: NaN for a missing cell, and -1 for an unseen category.
  double operator[](Index row) const {
    const double raw_value = get_column().values[row];
    return input_->is_missing(raw_value) ? missing_value : raw_value;
  }

 private:
  const Column& get_column() const { return converted_ ? *converted_ : *source_; }

  NEURITE_API void read_categories();
  NEURITE_API void read_quantities(const RowOrigins& origins);
  NEURITE_API void check_number_format(const RowOrigins& origins) const;

  const InputColumn* input_;
  const Column* source_;
  std::optional<Column> converted_;  // unset if the source already has the raw values
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/input_reader_impl.hpp"
#endif
