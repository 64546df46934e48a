// The unit in which stored rows are passed to a scan.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/detail/search/search_types.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Some stored rows, and their indices.
template <Real T>
struct RowChunk {
  MatrixView<const T> values;
  const RowId* row_ids = nullptr;  // null if the indices are consecutive from first_row_id
  Index first_row_id = 0;

  RowId get_row_id(Index i) const { return row_ids != nullptr ? row_ids[i] : static_cast<RowId>(first_row_id + i); }
};

}  // namespace neurite::inline NEURITE_ABI::detail
