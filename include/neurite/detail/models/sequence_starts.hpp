// Locates concatenated sequences in a matrix with one row per time step.
#pragma once

#include <string>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the first row of each sequence. Empty `lengths` means a single sequence.
/// @throws Error unless the lengths are positive and sum to `row_count`.
inline std::vector<Index> compute_sequence_starts(const std::vector<Index>& lengths, Index row_count) {
  if (lengths.empty()) return {0};
  std::vector<Index> starts;
  starts.reserve(lengths.size());
  Index total_length = 0;
  for (const Index length : lengths) {
    if (length < 1 || length > row_count) {
      throw_detailed_error({.parameter = "lengths", .value = std::to_string(length)},
                           "lengths[{}] is {}; expected a value from 1 to {}, the row count of x", starts.size(),
                           length, row_count);
    }
    starts.push_back(total_length);
    total_length += length;
  }
  if (total_length != row_count) {
    throw_detailed_error({.parameter = "lengths"}, "the sum of lengths is {}, but x has {} rows", total_length,
                         row_count);
  }
  return starts;
}

}  // namespace neurite::inline NEURITE_ABI::detail
