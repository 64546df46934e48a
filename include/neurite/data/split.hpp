/// @file
/// Splits rows into training, validation and test sets.
#pragma once

#include "neurite/core/inputs.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/data/split_options.hpp"

namespace neurite::inline NEURITE_ABI {

/// Splits the row indices 0, ..., row_count - 1.
/// @throws Error if a fraction is out of range, or there are too few rows for each requested set to have one.
NEURITE_API Split split_rows(Index row_count, const SplitOptions& options = {});

/// Splits the row indices of `labels`, stratified by default. In a stratified split every class keeps a training
/// row.
/// @throws Error if a fraction is out of range, or there are too few rows for each requested set to have one.
NEURITE_API Split split_rows(const Labels& labels, const SplitOptions& options = {});

/// Splits the rows of a data set.
/// @param data     Its labels, if any, define the strata. No group of rows is divided: see Dataset::groups.
/// @param options  The fractions, kind and seed. If `data.time_ordered` is set, the kind is `time_order`.
/// @return Row indices for Dataset::subset.
/// @throws Error if a fraction is out of range, the members of `data` have different row counts, or there are too
/// few rows or groups for each requested set to have one.
template <Real T, class Targets>
Split split_rows(const Dataset<T, Targets>& data, SplitOptions options = {});

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/split_impl.hpp"
#endif
