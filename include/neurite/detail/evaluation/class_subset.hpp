// Selects the rows of one class from a data set.
#pragma once

#include <vector>

#include "neurite/data/dataset.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns a copy of the rows of `data` that have `label`.
/// @throws Error, which calls the data set `name`, if there are none.
template <Real T>
LabeledData<T> select_class_rows(const char* name, const LabeledData<T>& data, int label) {
  check_row_count("y", data.y.rows(), "x", data.rows());
  std::vector<Index> row_indices = make_index_range(data.rows());
  std::erase_if(row_indices, [&](Index row) { return data.y[row] != label; });
  if (row_indices.empty()) {
    throw_detailed_error({.parameter = name}, "{} has no rows of class {}; expected at least 1", name, label);
  }
  return data.subset(row_indices);
}

}  // namespace neurite::inline NEURITE_ABI::detail
