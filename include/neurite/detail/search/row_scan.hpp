// The linear scan for one query, which is memory-bound. Rows are filtered by a key in T, and those that pass get
// the exact key.
#pragma once

#include <algorithm>
#include <bit>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/search/distance_keys.hpp"
#include "neurite/detail/search/top_k.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The assumed size of the last-level cache.
inline constexpr Index last_level_cache_bytes = 1 << 24;

/// Returns the keys of Packet<T>::size contiguous rows, one per lane, and prefetches `prefetch_offset` values
/// ahead. The rows share one horizontal reduction, which would dominate the time of a single short row.
template <class Norm, Real T>
NEURITE_INLINE Packet<T> compute_row_group_keys(const T* first_row, Index column_count, const T* query,
                                                Index prefetch_offset) {
  using P = Packet<T>;
  P keys[P::size];
  NEURITE_UNROLL
  for (P& key : keys) key = 0.0;
  for_each_packet<T>(column_count, [&](Index j, auto load) NEURITE_INLINE_LAMBDA {
    const P query_values = load(query);
    const T* row = first_row;
    NEURITE_UNROLL
    for (Index r = 0; r < P::size; ++r, row += column_count) {
      prefetch_at_offset(first_row, prefetch_offset + (j + r) * P::size);
      keys[r] = Norm::add(load(row) - query_values, keys[r]);
    }
  });
  return reduce_packets<P::size, Norm>(keys);
}

/// Inserts the nearest of `rows`, which must be contiguous, into `selector`.
template <class Norm, Real T>
void scan_rows(MatrixView<const T> rows, const T* query, TopKSelector& selector) {
  using P = Packet<T>;
  constexpr Index prefetch_value_count = 1024;
  T threshold = get_key_threshold<T>(selector.get_max_key(), rows.cols);
  const auto try_insert_row = [&](Index i) {
    if (selector.try_insert({compute_exact_key<Norm>(rows.row(i), query, rows.cols), static_cast<RowId>(i)}))
      threshold = get_key_threshold<T>(selector.get_max_key(), rows.cols);
  };
  const bool exceeds_cache = rows.rows * rows.cols * Index{sizeof(T)} > last_level_cache_bytes;
  const Index max_grouped_columns = exceeds_cache ? 48 : 128;  // longer rows stream faster one at a time
  const bool uses_row_groups = rows.cols <= max_grouped_columns;
  const Index prefetch_row_count = 1 + prefetch_value_count / rows.cols;
  Index i = 0;
  for (; uses_row_groups && i + P::size <= rows.rows; i += P::size) {
    const P keys = compute_row_group_keys<Norm>(rows.row(i), rows.cols, query,
                                                std::max(prefetch_row_count, P::size) * rows.cols);
    for (unsigned mask = get_not_greater_mask(keys, P(threshold)); mask != 0; mask &= mask - 1)
      try_insert_row(i + std::countr_zero(mask));
  }
  for (; i < rows.rows; ++i) {
    if (exceeds_cache) prefetch_row(rows.row(std::min(i + prefetch_row_count, rows.rows - 1)), rows.cols);
    if (compute_key<Norm, T>(rows.row(i), query, rows.cols) <= threshold) try_insert_row(i);
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
