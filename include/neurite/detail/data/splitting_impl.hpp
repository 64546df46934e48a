// Definitions for detail/data/splitting.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/splitting.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The indivisible units of a split: the groups among some rows, each identified by its first row.
class SplitUnits {
 public:
  /// `rows` is ascending and not empty, and must outlive this object.
  SplitUnits(std::span<const Index> rows, const RowGroups& groups) : rows_(rows) {
    if (groups.is_trivial()) return;
    const Index row_limit = rows.back() + 1;
    unit_by_row_.resize(row_limit);
    size_by_unit_.resize(row_limit);
    std::vector<Index> unit_by_group(groups.count_groups(row_limit), -1);
    for (const Index row : rows) {
      Index& unit = unit_by_group[groups[row]];
      if (unit < 0) {
        unit = row;
        units_.push_back(row);
      }
      unit_by_row_[row] = unit;
      ++size_by_unit_[unit];
    }
  }

  std::span<const Index> get_units() const { return is_grouped() ? units_ : rows_; }
  Index get_unit(Index row) const { return is_grouped() ? unit_by_row_[row] : row; }
  Index get_size(Index unit) const { return is_grouped() ? size_by_unit_[unit] : 1; }

 private:
  bool is_grouped() const { return !units_.empty(); }

  std::span<const Index> rows_;
  // The vectors are empty if each row is a unit of its own.
  std::vector<Index> units_;
  std::vector<Index> unit_by_row_;
  std::vector<Index> size_by_unit_;
};

NEURITE_API std::vector<std::vector<Index>> make_strata(std::span<const Index> rows,
                                                        std::span<const int> class_indices, SplitKind kind,
                                                        std::uint64_t seed) {
  const bool is_stratified = kind == SplitKind::stratified && !class_indices.empty();
  std::vector<std::vector<Index>> rows_by_stratum;
  for (const Index row : rows) {
    const std::size_t stratum = is_stratified ? class_indices[row] : 0;
    if (stratum >= rows_by_stratum.size()) rows_by_stratum.resize(stratum + 1);
    rows_by_stratum[stratum].push_back(row);
  }
  if (kind != SplitKind::time_order) {
    Random random(seed);
    for (std::vector<Index>& stratum : rows_by_stratum) random.shuffle(stratum);
  }
  return rows_by_stratum;
}

NEURITE_API Split make_holdout_split(std::vector<Index> rows, std::span<const int> class_indices,
                                     const SplitOptions& options, const RowGroups& groups) {
  const double holdout_fraction = options.validation_fraction + options.test_fraction;
  check_fraction("validation_fraction", options.validation_fraction);
  check_fraction("test_fraction", options.test_fraction);
  check_fraction("validation_fraction + test_fraction", holdout_fraction);
  if (rows.empty() || holdout_fraction == 0) return {std::move(rows), {}, {}};

  enum class Subset : char { training, validation, test };
  const SplitUnits units(rows, groups);
  std::vector<Subset> subset_by_unit(rows.back() + 1, Subset::training);
  Index visited_count = 0;
  Index test_count = 0;
  Index validation_count = 0;
  for (std::vector<Index>& stratum : make_strata(units.get_units(), class_indices, options.kind, options.seed)) {
    for (const Index unit : stratum) visited_count += units.get_size(unit);
    const bool is_last_stratum = visited_count == std::ssize(rows);
    // The target is rounded from the running total, so that rounding errors do not accumulate over small classes.
    const auto assign_rows = [&](Subset subset, double fraction, Index& assigned_count) {
      const Index target_count = std::lround(fraction * static_cast<double>(visited_count));
      while (stratum.size() > 1) {
        const Index unit_size = units.get_size(stratum.back());
        const bool exceeds_target = 2 * assigned_count + unit_size > 2 * target_count;  // by over half the unit
        const bool would_stay_empty = fraction > 0 && is_last_stratum && assigned_count == 0;
        if (exceeds_target && !would_stay_empty) break;
        subset_by_unit[stratum.back()] = subset;
        assigned_count += unit_size;
        stratum.pop_back();
      }
    };
    assign_rows(Subset::test, options.test_fraction, test_count);
    assign_rows(Subset::validation, options.validation_fraction, validation_count);
  }

  const bool is_test_missing = options.test_fraction > 0 && test_count == 0;
  const bool is_validation_missing = options.validation_fraction > 0 && validation_count == 0;
  if (is_test_missing || is_validation_missing) {
    throw_detailed_error({.parameter = is_test_missing ? "test_fraction" : "validation_fraction"},
                         "{} {} are too few to form a {} set and keep every class in the training set",
                         units.get_units().size(), groups.is_trivial() ? "rows" : "groups of rows",
                         is_test_missing ? "test" : "validation");
  }
  Split result;
  result.training.reserve(std::ssize(rows) - test_count - validation_count);
  result.validation.reserve(validation_count);
  result.test.reserve(test_count);
  for (const Index row : rows) {
    switch (subset_by_unit[units.get_unit(row)]) {
      case Subset::training: result.training.push_back(row); break;
      case Subset::validation: result.validation.push_back(row); break;
      case Subset::test: result.test.push_back(row); break;
    }
  }
  return result;
}

/// Returns the index of each row's block, in [0, block_count). In time order the blocks are contiguous; otherwise
/// each group is assigned to the block that is smallest so far.
inline std::vector<Index> assign_fold_blocks(Index row_count, Index block_count, std::span<const int> class_indices,
                                             const FoldOptions& options, const RowGroups& groups) {
  const std::vector<Index> rows = make_index_range(row_count);
  const SplitUnits units(rows, groups);
  std::vector<Index> block_by_row(row_count);
  std::vector<Index> block_sizes(block_count);
  Index assigned_count = 0;
  Index remaining_unit_count = groups.count_groups(row_count);
  Index block = -1;
  for (const std::vector<Index>& stratum :
       make_strata(units.get_units(), class_indices, options.kind, options.seed)) {
    for (const Index unit : stratum) {
      if (options.kind == SplitKind::time_order) {
        // Both bounds keep a block from being empty: enough units must remain, and no block may be skipped.
        const Index proportional_block = assigned_count * block_count / row_count;
        block = std::min(std::max(proportional_block, block_count - remaining_unit_count), block + 1);
      } else {
        block = std::ranges::min_element(block_sizes) - block_sizes.begin();
      }
      block_by_row[unit] = block;
      block_sizes[block] += units.get_size(unit);
      assigned_count += units.get_size(unit);
      --remaining_unit_count;
    }
  }
  for (const Index row : rows) block_by_row[row] = block_by_row[units.get_unit(row)];
  return block_by_row;
}

NEURITE_API std::vector<Split> make_k_folds(Index row_count, std::span<const int> class_indices,
                                            const FoldOptions& options, bool is_forward_chaining,
                                            const RowGroups& groups) {
  const Index first_test_block = is_forward_chaining ? 1 : 0;
  const Index block_count = options.folds + first_test_block;
  const Index unit_count = groups.count_groups(row_count);
  if (options.folds < 2 || block_count > unit_count) {
    throw_detailed_error({.parameter = "folds", .value = std::to_string(options.folds)},
                         "folds is {}; expected a value from 2 to {} for {} {}", options.folds,
                         unit_count - first_test_block, unit_count,
                         groups.is_trivial() ? "rows" : "groups of rows");
  }
  const std::vector<Index> block_by_row =
      assign_fold_blocks(row_count, block_count, class_indices, options, groups);
  std::vector<Split> folds(options.folds);
  for (Index test_block = first_test_block; test_block < block_count; ++test_block) {
    Split& fold = folds[test_block - first_test_block];
    for (Index row = 0; row < row_count; ++row) {
      if (block_by_row[row] == test_block) {
        fold.test.push_back(row);
      } else if (block_by_row[row] < test_block || !is_forward_chaining) {
        fold.training.push_back(row);
      }
    }
  }
  return folds;
}

}  // namespace neurite::inline NEURITE_ABI::detail
