// Means, standard deviations, ranges and quantiles of columns, over all rows or a subsample.
#pragma once

#include <span>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/storage.hpp"

namespace neurite::inline NEURITE_ABI::detail {

struct ColumnSummary {
  double mean;
  double standard_deviation;  // the population standard deviation: the variance is divided by n, not n - 1
  double minimum;             // the minimum
  double maximum;             // the maximum
};

/// Returns the summary of each column of `x` over `row_indices`, which is not empty.
/// @throws Error, which calls the matrix `name`, if a value in those rows is not finite or their sum overflows.
template <Real T>
std::vector<ColumnSummary> summarize_columns(const char* name, MatrixView<const T> x,
                                             std::span<const Index> row_indices);

/// Returns the values of `column` at `row_indices`.
template <Real T>
NEURITE_OUTLINE std::vector<double> gather_column(MatrixView<const T> x, std::span<const Index> row_indices,
                                                  Index column) {
  std::vector<double> values(row_indices.size());
  for (std::size_t i = 0; i < row_indices.size(); ++i) values[i] = static_cast<double>(x(row_indices[i], column));
  return values;
}

/// Returns the linearly interpolated quantile at `probability`, in [0, 1]. Reorders `values`.
/// @pre `values` is finite and not empty.
NEURITE_API double compute_quantile(std::vector<double>& values, double probability);

struct WinsorizedMoments {
  double mean;
  double deviation;
};

/// Returns the mean and standard deviation of `values` after clamping them to median +- 4 s. The scale s is the
/// upper quartile of the nonzero absolute deviations from the median, so it is positive even if most values are
/// equal.
NEURITE_API WinsorizedMoments compute_winsorized_moments(std::vector<double> values);

/// The size of a subsample that is sufficient to estimate the statistics of a column.
inline constexpr Index max_sample_rows = 1000;

/// Returns a pseudorandom index in the i-th of `sample_size` equal intervals of [0, population_size). The jitter
/// keeps a sample from aliasing with a period in the rows.
inline Index get_jittered_index(Index i, Index sample_size, Index population_size) {
  const Index begin = i * population_size / sample_size;
  const Index end = (i + 1) * population_size / sample_size;
  return begin + Random(i).below(end - begin);
}

/// Returns a deterministic sample of at most `max_count` elements of `row_indices`, in their original order.
NEURITE_API std::vector<Index> subsample_rows(std::span<const Index> row_indices, Index max_count);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/column_statistics_impl.hpp"
#endif
