// Definitions for detail/data/row_groups.hpp.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/row_groups.hpp"

namespace neurite::inline NEURITE_ABI::detail {

NEURITE_API RowGroups::RowGroups(std::span<const Index> keys) {
  constexpr std::uint32_t empty_slot = std::numeric_limits<std::uint32_t>::max();
  if (keys.size() >= empty_slot) {
    throw_error("there are {} rows; a split supports at most {}", keys.size(), empty_slot - 1);
  }
  // A hash table of the first row of each key, with linear probing and a load factor below 2/3.
  const std::size_t slot_mask = std::bit_ceil(keys.size() + keys.size() / 2 + 1) - 1;
  std::vector<std::uint32_t> first_rows(slot_mask + 1, empty_slot);
  for (Index row = 0; row < std::ssize(keys); ++row) {
    std::size_t slot = Random(keys[row]).next() & slot_mask;
    while (first_rows[slot] != empty_slot && keys[first_rows[slot]] != keys[row]) slot = (slot + 1) & slot_mask;
    if (first_rows[slot] == empty_slot) {
      first_rows[slot] = static_cast<std::uint32_t>(row);
      if (!is_trivial()) group_by_row_[row] = group_count_;
      ++group_count_;
    } else {
      if (is_trivial()) group_by_row_ = make_index_range(std::ssize(keys));  // all earlier keys are distinct
      group_by_row_[row] = group_by_row_[first_rows[slot]];
    }
  }
}

NEURITE_API RowGroups RowGroups::select_rows(std::span<const Index> row_indices) const {
  std::vector<Index> keys(is_trivial() ? 0 : row_indices.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = group_by_row_[row_indices[i]];
  return RowGroups(keys);
}

NEURITE_API RowGroups RowGroups::merge(const RowGroups& other) const {
  if (is_trivial()) return other;
  if (other.is_trivial()) return *this;
  // Union-find with path halving. The nodes are the groups of this partition, followed by those of `other`.
  std::vector<Index> parents = make_index_range(group_count_ + other.group_count_);
  const auto find_root = [&](Index node) {
    while (parents[node] != node) {
      parents[node] = parents[parents[node]];
      node = parents[node];
    }
    return node;
  };
  for (std::size_t row = 0; row < group_by_row_.size(); ++row) {
    const Index root = find_root(group_by_row_[row]);
    const Index other_root = find_root(group_count_ + other.group_by_row_[row]);
    parents[other_root] = root;
  }
  std::vector<Index> roots = group_by_row_;
  for (Index& node : roots) node = find_root(node);
  return RowGroups(roots);
}

NEURITE_API std::vector<Index> RowGroups::sort_rows_by_group(Index row_count) const {
  std::vector<Index> offsets(count_groups(row_count) + 1);  // a counting sort
  for (Index row = 0; row < row_count; ++row) ++offsets[(*this)[row] + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Index> sorted_rows(row_count);
  for (Index row = 0; row < row_count; ++row) {
    Index& offset = offsets[(*this)[row]];
    sorted_rows[offset] = row;
    ++offset;
  }
  return sorted_rows;
}

NEURITE_API double estimate_collision_probability(std::span<const Index> keys) {
  const RowGroups groups(keys);
  std::vector<double> group_sizes(keys.size());
  double equal_pair_count = 0;
  for (Index i = 0; i < std::ssize(keys); ++i) {
    equal_pair_count += group_sizes[groups[i]];
    ++group_sizes[groups[i]];
  }
  const double pair_count = static_cast<double>(keys.size() * (keys.size() - 1)) / 2;
  return equal_pair_count / std::max(pair_count, 1.0);
}

template <Real T>
RowGroups RowStructure::resolve_groups(MatrixView<const T> x,
                                       const std::function<double(Index)>& get_target) const {
  if (!group_keys.empty()) {
    check_row_count("groups", std::ssize(group_keys), "x", x.rows);
    return RowGroups(group_keys);
  }
  if (time_ordered) return {};
  const auto get_feature = [&](Index row, Index column) { return static_cast<double>(x(row, column)); };
  return find_duplicate_rows(x.rows, x.cols, get_feature, get_target);
}

#ifdef NEURITE_COMPILED
template RowGroups RowStructure::resolve_groups(MatrixView<const float>, const std::function<double(Index)>&) const;
template RowGroups RowStructure::resolve_groups(MatrixView<const double>,
                                                const std::function<double(Index)>&) const;
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
