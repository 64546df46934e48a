// Weighted sampling of rows without replacement.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/storage.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns `count` distinct row indices in ascending order, drawn with probability proportional to `weights` by the
/// method of Efraimidis and Spirakis. Returns every row if there are at most `count`.
inline std::vector<Index> sample_rows_by_weight(std::span<const double> weights, Index count, Random& random) {
  std::vector<Index> rows = make_index_range(std::ssize(weights));
  if (count >= std::ssize(rows)) return rows;
  std::vector<double> keys(weights.size());
  for (const Index row : rows) keys[row] = -std::log(1 - random.uniform()) / weights[row];
  std::vector<double> partitioned_keys = keys;
  std::nth_element(partitioned_keys.begin(), partitioned_keys.begin() + count, partitioned_keys.end());
  std::erase_if(rows, [&](Index row) { return keys[row] > partitioned_keys[count]; });
  rows.resize(count);
  return rows;
}

}  // namespace neurite::inline NEURITE_ABI::detail
