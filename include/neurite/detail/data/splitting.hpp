// The algorithms of holdout and k-fold splits. `class_indices` has the class of every row, or is empty.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/split_options.hpp"
#include "neurite/detail/data/row_groups.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns `rows` partitioned by class for a stratified split, and otherwise as one stratum. Each stratum is
/// shuffled, unless `kind` is time_order.
NEURITE_API std::vector<std::vector<Index>> make_strata(std::span<const Index> rows,
                                                        std::span<const int> class_indices, SplitKind kind,
                                                        std::uint64_t seed);

/// Splits the ascending `rows` without dividing a group. Each stratum keeps at least one group for training.
/// @throws Error if a fraction is out of range, or a requested set would be empty.
NEURITE_API Split make_holdout_split(std::vector<Index> rows, std::span<const int> class_indices,
                                     const SplitOptions& options, const RowGroups& groups = {});

/// Returns the training and test rows of each fold, without dividing a group. With `is_forward_chaining`, the rows
/// are divided into options.folds + 1 blocks, the first is never a test set, and a fold trains only on the blocks
/// before its own.
/// @throws Error if options.folds is less than 2, or there are fewer groups than blocks.
NEURITE_API std::vector<Split> make_k_folds(Index row_count, std::span<const int> class_indices,
                                            const FoldOptions& options, bool is_forward_chaining,
                                            const RowGroups& groups = {});

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/splitting_impl.hpp"
#endif
