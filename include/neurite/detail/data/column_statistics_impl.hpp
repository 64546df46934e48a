// Definitions for detail/data/column_statistics.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/column_statistics.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The rows of the accumulator of accumulate_column_moments.
struct MomentRows {
  static constexpr Index sum = 0;
  static constexpr Index sum_of_squares = 1;
  static constexpr Index minimum = 2;
  static constexpr Index maximum = 3;
  static constexpr Index count = 4;
};

/// Updates the padded rows of `moments` with z = (x - origin) / scale, for the rows of `x` at `row_indices`.
template <Real T>
void accumulate_column_moments(MatrixView<const T> x, std::span<const Index> row_indices, const double* origin,
                               double scale, MatrixView<double> moments) {
  using P = Packet<double>;
  constexpr Index tile_height = 8;  // rows accumulated in registers for each load and store of `moments`
  for (Index first = 0; first < std::ssize(row_indices); first += tile_height) {
    const auto tile_rows = row_indices.subspan(first, std::min(tile_height, std::ssize(row_indices) - first));
    for (Index j = 0; j < x.cols; j += P::size) {
      P sum = P::load(&moments(MomentRows::sum, j));
      P sum_of_squares = P::load(&moments(MomentRows::sum_of_squares, j));
      P minimum = P::load(&moments(MomentRows::minimum, j));
      P maximum = P::load(&moments(MomentRows::maximum, j));
      for (const Index row : tile_rows) {
        __builtin_prefetch(&x(std::min(row + tile_height, x.rows - 1), j));
        const P z = (load_widened(&x(row, j), x.cols - j) - P::load(origin + j)) * (1 / scale);
        sum += z;
        sum_of_squares = madd(z, z, sum_of_squares);
        minimum = min(minimum, z);
        maximum = max(maximum, z);
      }
      sum.store(&moments(MomentRows::sum, j));
      sum_of_squares.store(&moments(MomentRows::sum_of_squares, j));
      minimum.store(&moments(MomentRows::minimum, j));
      maximum.store(&moments(MomentRows::maximum, j));
    }
  }
}

/// Summarizes the columns in one pass in double, from the moments of (x - first row) / scale. The shift prevents
/// catastrophic cancellation in the variance of a column with a large offset. The partitions of the rows do not
/// depend on the thread count, so neither does the result.
template <Real T>
std::vector<ColumnSummary> summarize_shifted_columns(MatrixView<const T> x, std::span<const Index> row_indices,
                                                     double scale) {
  constexpr Index min_partition_size = 1024;
  constexpr Index max_partition_count = 16;
  constexpr Index cost_per_value = 16;  // for the choice of the thread count
  PaddedMatrix<double> origin(1, x.cols);
  std::copy_n(x.row(row_indices[0]), x.cols, origin.row(0));
  const Index row_count = std::ssize(row_indices);
  const Index partition_size = std::max(min_partition_size, ceil_div(row_count, max_partition_count));
  const Index partition_count = ceil_div(row_count, partition_size);
  PaddedMatrix<double> all_moments(MomentRows::count * partition_count, x.cols);
  const auto get_moments = [&](Index partition) {
    return all_moments.view().middle_rows(MomentRows::count * partition, MomentRows::count);
  };
  const int thread_count = choose_thread_count(partition_count, cost_per_value * partition_size * x.cols);
  parallel_for(partition_count, thread_count, [&](Index partition, int /*thread*/) {
    const Index first = partition * partition_size;
    accumulate_column_moments(x, row_indices.subspan(first, std::min(partition_size, row_count - first)),
                              origin.row(0), scale, get_moments(partition));
  });

  std::vector<ColumnSummary> summaries(x.cols);
  for (Index j = 0; j < x.cols; ++j) {
    double mean = 0;
    double mean_square = 0;
    double minimum = 0;  // the first row has z = 0
    double maximum = 0;
    for (Index partition = 0; partition < partition_count; ++partition) {
      const MatrixView<double> moments = get_moments(partition);
      mean += moments(MomentRows::sum, j) / static_cast<double>(row_count);
      mean_square += moments(MomentRows::sum_of_squares, j) / static_cast<double>(row_count);
      minimum = std::min(minimum, moments(MomentRows::minimum, j));
      maximum = std::max(maximum, moments(MomentRows::maximum, j));
    }
    const double shift = origin.row(0)[j];
    summaries[j] = {shift + scale * mean, scale * std::sqrt(std::max(mean_square - mean * mean, 0.0)),
                    shift + scale * minimum, shift + scale * maximum};
  }
  return summaries;
}

template <Real T>
std::vector<ColumnSummary> summarize_columns(const char* name, MatrixView<const T> x,
                                             std::span<const Index> row_indices) {
  // Outside [min_safe_range, max_safe_range] the squares may underflow or overflow, so a second pass divides the
  // column by its range.
  constexpr double min_safe_range = 1e-100;
  constexpr double max_safe_range = 1e100;
  constexpr double min_invertible_range = 1e-300;
  std::vector<ColumnSummary> summaries = summarize_shifted_columns(x, row_indices, 1);
  for (Index j = 0; j < x.cols; ++j) {
    const double range = summaries[j].maximum - summaries[j].minimum;
    if (!is_finite(summaries[j].mean) || !is_finite(range)) {
      check_finite_values(name, x);
      throw_detailed_error({.parameter = name, .column = std::to_string(j)},
                           "column {} of {} has values so large that their sum overflows", j, name);
    }
    if (range > max_safe_range || (range < min_safe_range && range > min_invertible_range)) {
      summaries[j] = summarize_shifted_columns<T>({x.data + j, x.rows, 1, x.stride}, row_indices, range)[0];
    }
  }
  return summaries;
}

/// Moves the values that are less than `pivot` to the front, without a data-dependent branch, and returns their
/// end.
inline double* partition_below_pivot(double* first, const double* last, double pivot) {
  double* end = first;
  for (; first < last; ++first) {
    const double value = std::exchange(*first, *end);
    *end = value;
    end += value < pivot ? 1 : 0;
  }
  return end;
}

/// Quickselect with the contract of std::nth_element, for finite values. std::nth_element mispredicts half of its
/// comparisons, and takes three times as long.
inline void select_nth_value(double* first, const double* nth, double* last) {
  Random random(0);
  while (last - first > 1) {
    const double pivot = first[random.below(last - first)];
    double* const boundary = partition_below_pivot(first, last, pivot);
    if (nth < boundary) {
      last = boundary;
    } else if (boundary > first) {
      first = boundary;
    } else {  // the pivot is the minimum, so only the values equal to it can be excluded
      first = std::partition(first, last, [pivot](double value) { return !(pivot < value); });
      if (nth < first) return;
    }
  }
}

NEURITE_API double compute_quantile(std::vector<double>& values, double probability) {
  const double position = probability * static_cast<double>(values.size() - 1);
  double* const lower = &values[static_cast<Index>(position)];
  double* const end = values.data() + values.size();
  select_nth_value(values.data(), lower, end);
  if (lower + 1 == end) return *lower;
  const double* const upper = std::min_element(lower + 1, end);
  return *lower + (position - std::floor(position)) * (*upper - *lower);
}

NEURITE_API WinsorizedMoments compute_winsorized_moments(std::vector<double> values) {
  constexpr double clamp_limit = 4;  // in multiples of `scale`
  const double median = compute_quantile(values, 0.5);
  std::vector<double> absolute_deviations;
  absolute_deviations.reserve(values.size());
  for (const double value : values) {
    if (value != median) absolute_deviations.push_back(std::abs(value - median));
  }
  if (absolute_deviations.empty()) return {median, 0};
  const double scale = compute_quantile(absolute_deviations, 0.75);
  double mean = 0;
  double mean_square = 0;
  for (const double value : values) {
    const double z = std::clamp((value - median) / scale, -clamp_limit, clamp_limit);
    mean += z;
    mean_square += z * z;
  }
  mean /= static_cast<double>(values.size());
  mean_square /= static_cast<double>(values.size());
  return {median + scale * mean, scale * std::sqrt(std::max(mean_square - mean * mean, 0.0))};
}

NEURITE_API std::vector<Index> subsample_rows(std::span<const Index> row_indices, Index max_count) {
  const Index sample_size = std::min(std::ssize(row_indices), max_count);
  std::vector<Index> sample(sample_size);
  for (Index i = 0; i < sample_size; ++i)
    sample[i] = row_indices[get_jittered_index(i, sample_size, std::ssize(row_indices))];
  return sample;
}

#ifdef NEURITE_COMPILED
template std::vector<ColumnSummary> summarize_columns(const char*, MatrixView<const float>, std::span<const Index>);
template std::vector<ColumnSummary> summarize_columns(const char*, MatrixView<const double>,
                                                      std::span<const Index>);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
