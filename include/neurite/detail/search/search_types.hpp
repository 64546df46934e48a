// The types in the interface between a neighbor search and its callers.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The index of a stored row.
using RowId = std::int32_t;

/// A stored row and its exact key for one query. Candidates are ordered by key, then by row.
struct Candidate {
  double key;
  RowId row;

  friend bool operator<(const Candidate& a, const Candidate& b) {
    return a.key < b.key || (a.key == b.key && a.row < b.row);
  }
};

/// A search returns at most `max_count` rows, with keys of at most `max_key`.
struct SearchLimits {
  Index max_count;
  double max_key = max_finite<double>;

  bool is_radius_search() const { return max_key < max_finite<double>; }
};

/// Receives the index of a query and its neighbors, nearest first. Each thread calls its own copy, so a callback
/// can hold mutable state.
using NeighborCallback = std::function<void(Index, std::span<const Candidate>)>;

template <Real T>
struct RowStore;

}  // namespace neurite::inline NEURITE_ABI::detail
