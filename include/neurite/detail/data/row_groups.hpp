// Groups of dependent rows, which must be assigned to the same side of every split.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/column_statistics.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// A partition of the rows. Groups are numbered in the order of their first rows.
class RowGroups {
 public:
  /// The trivial partition, for any number of rows.
  RowGroups() = default;

  /// Rows with equal keys form a group.
  NEURITE_API explicit RowGroups(std::span<const Index> keys);

  /// Returns whether each row is a group of its own.
  bool is_trivial() const { return group_by_row_.empty(); }
  /// Returns the index of the group of `row`.
  Index operator[](Index row) const { return is_trivial() ? row : group_by_row_[row]; }
  Index count_groups(Index row_count) const { return is_trivial() ? row_count : group_count_; }

  /// Returns the partition of the rows at `row_indices`, indexed by position in `row_indices`.
  NEURITE_API RowGroups select_rows(std::span<const Index> row_indices) const;

  /// Returns the finest partition that divides no group of this partition or of `other`.
  NEURITE_API RowGroups merge(const RowGroups& other) const;

  /// Returns the row indices, stably sorted by group.
  NEURITE_API std::vector<Index> sort_rows_by_group(Index row_count) const;

 private:
  std::vector<Index> group_by_row_;
  Index group_count_ = 0;
};

/// Returns an integer key that is equal for equal values, including 0 and -0, and for all non-finite values.
inline Index make_value_key(double value) {
  return is_finite(value) ? std::bit_cast<Index>(value == 0 ? 0 : value) : -1;
}

/// Returns the probability that two elements of `keys`, drawn without replacement, are equal.
NEURITE_API double estimate_collision_probability(std::span<const Index> keys);

/// Groups the rows with identical features. Returns the trivial partition if the duplicates appear to be
/// independent observations: there are few distinct rows, duplicates often have different targets, or independent
/// columns would give about as many duplicates by chance. get_feature(row, column) and get_target(row) return
/// doubles.
template <class GetFeature, class GetTarget>
NEURITE_OUTLINE RowGroups find_duplicate_rows(Index row_count, Index column_count, const GetFeature& get_feature,
                                              const GetTarget& get_target) {
  constexpr Index max_enumerated_row_count = 32;  // so few distinct rows enumerate a small discrete domain,
  constexpr Index min_enumerated_repeats = 4;     // if each occurs this often on average
  constexpr double max_conflict_fraction = 0.2;
  constexpr double max_excess_over_chance = 4;
  constexpr std::uint64_t hash_multiplier = 0x9E3779B97F4A7C15U;  // 2^64 divided by the golden ratio
  constexpr int hash_rotation = 29;

  std::vector<Index> hashes(row_count);
  for (Index row = 0; row < row_count; ++row) {
    std::uint64_t hash = 0;
    for (Index j = 0; j < column_count; ++j) {
      hash = std::rotl((hash ^ make_value_key(get_feature(row, j))) * hash_multiplier, hash_rotation);
    }
    hashes[row] = static_cast<Index>(hash);
  }
  RowGroups groups(hashes);
  if (groups.is_trivial()) return {};
  const Index distinct_count = groups.count_groups(row_count);
  if (distinct_count <= max_enumerated_row_count && row_count >= min_enumerated_repeats * distinct_count) return {};

  std::vector<Index> first_rows;
  double conflict_count = 0;
  for (Index row = 0; row < row_count; ++row) {
    if (groups[row] == std::ssize(first_rows)) first_rows.push_back(row);
    if (get_target(row) != get_target(first_rows[groups[row]])) ++conflict_count;
  }
  if (conflict_count > max_conflict_fraction * static_cast<double>(row_count - distinct_count)) return {};

  // Duplicates would inflate the collision probability of a continuous column, so it is estimated from distinct
  // rows.
  const std::vector<Index> sample_rows = subsample_rows(make_index_range(row_count), max_sample_rows);
  const std::vector<Index> distinct_sample_rows = subsample_rows(first_rows, max_sample_rows);
  const double observed_probability = estimate_collision_probability(hashes);
  double chance_probability = 1;
  const auto is_explained_by_chance = [&] {
    return max_excess_over_chance * chance_probability >= observed_probability;
  };
  for (Index j = 0; j < column_count && is_explained_by_chance(); ++j) {
    const bool is_discrete = std::ranges::none_of(
        sample_rows, [&](Index row) { return std::floor(get_feature(row, j)) < get_feature(row, j); });
    std::vector<Index> keys;
    for (const Index row : is_discrete ? sample_rows : distinct_sample_rows) {
      keys.push_back(make_value_key(get_feature(row, j)));
    }
    chance_probability *= estimate_collision_probability(keys);
  }
  return is_explained_by_chance() ? RowGroups() : groups;
}

/// The dependencies among the training rows, which a learner's validation split must respect.
struct RowStructure {
  bool time_ordered = false;
  std::span<const Index> group_keys = {};  // as Dataset::groups

  /// Returns the groups of `group_keys`. Without keys, returns the trivial partition for time-ordered rows, and
  /// otherwise the result of find_duplicate_rows.
  template <Real T>
  RowGroups resolve_groups(MatrixView<const T> x, const std::function<double(Index)>& get_target) const;
};

/// The result refers to `data.groups`.
template <Real T, class Targets>
RowStructure get_row_structure(const Dataset<T, Targets>& data) {
  return {data.time_ordered, data.groups};
}

/// Calls RowStructure::resolve_groups with the features and the first target column of `data`.
template <Real T, class Targets>
RowGroups resolve_groups(const Dataset<T, Targets>& data) {
  check_row_count("y", data.y.rows(), "x", data.rows());
  return get_row_structure(data).resolve_groups(
      make_view(data.x), [&](Index row) { return data.y.cols() > 0 ? static_cast<double>(data.y(row, 0)) : 0; });
}

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/row_groups_impl.hpp"
#endif
