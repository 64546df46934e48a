// Definitions for data/scaler.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/column_statistics.hpp"
#include "neurite/detail/data/soft_clip.hpp"
#include "neurite/detail/kernels/range_check.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// Requires that the rows of `x` that are absent from the ascending `row_indices` are finite.
template <Real T>
void require_other_rows_finite(const char* name, MatrixView<const T> x, std::span<const Index> row_indices) {
  Index begin = 0;
  for (Index i = 0; i <= std::ssize(row_indices); ++i) {
    const Index end = i < std::ssize(row_indices) ? row_indices[i] : x.rows;
    if (begin < end) check_all_finite(name, x.middle_rows(begin, end - begin), begin);
    begin = end + 1;
  }
}

/// Returns the number of rows from which Scaling::clipped estimates its moments. A limit on the number of cells
/// bounds the cost for wide data.
constexpr Index get_winsorization_sample_size(Index column_count) {
  constexpr Index cell_budget = 50'000;
  constexpr Index min_row_count = 256;
  return std::clamp(cell_budget / column_count, min_row_count, max_sample_rows);
}

/// Returns the matrix of function(value, column) for the values of `x`.
/// @throws Error if `x` does not have `column_count` columns or a result is not finite.
template <Real T, class Function>
Matrix<T> transform_elementwise(const MatrixRef<T>& x, Index column_count, const Function& function) {
  check_column_count("x", x.rows(), x.cols(), column_count);
  Matrix<T> result(x.rows(), x.cols());
  AlignedVector<T> scratch;
  for (Index i = 0; i < x.rows(); ++i) {
    const T* row = x.read(i, 1, scratch).data;
    for (Index j = 0; j < x.cols(); ++j) result(i, j) = function(row[j], j);
    if (!all_finite<T>(make_view(result).middle_rows(i, 1))) throw_non_finite_row(row, x.cols(), i);
  }
  return result;
}

}  // namespace detail

template <Real T>
Scaler<T>::Scaler(Index column_count) : parameters_(2, std::max<Index>(column_count, 0)) {
  detail::check_at_least("column_count", column_count, 1);
  std::fill_n(parameters_.row(factor_row), column_count, T{1});
}

template <Real T>
Scaler<T>::Scaler(const VectorRef<T>& offsets, const VectorRef<T>& factors, T threshold) : Scaler(offsets.size()) {
  detail::check_non_negative("threshold", static_cast<double>(threshold));
  detail::check_row_count("factors", factors.size(), "offsets", offsets.size());
  clip_threshold_ = threshold;
  for (Index j = 0; j < column_count(); ++j) {
    detail::check_finite("Scaler::offset", static_cast<double>(offsets[j]));
    detail::check_positive("Scaler::factor", static_cast<double>(factors[j]));
    parameters_.row(offset_row)[j] = offsets[j];
    parameters_.row(factor_row)[j] = factors[j];
  }
}

template <Real T>
Scaler<T> Scaler<T>::fit(const MatrixRef<T>& x, Scaling scaling) {
  detail::check_not_empty("x", x.rows(), x.cols());
  detail::AlignedVector<T> storage;
  return fit("x", x.read_all(storage), detail::make_index_range(x.rows()), scaling);
}

template <Real T>
Scaler<T> Scaler<T>::fit(const char* name, detail::MatrixView<const T> x, std::span<const Index> row_indices,
                         Scaling scaling) {
  Scaler scaler(x.cols);
  if (scaling == Scaling::none) {
    detail::check_all_finite(name, x);
    return scaler;
  }
  const std::vector<detail::ColumnSummary> summaries = detail::summarize_columns(name, x, row_indices);
  detail::require_other_rows_finite(name, x, row_indices);

  std::vector<Index> sample_rows;
  if (scaling == Scaling::clipped) {
    sample_rows = detail::subsample_rows(row_indices, detail::get_winsorization_sample_size(x.cols));
    scaler.clip_threshold_ = detail::default_clip_threshold;
  }
  for (Index j = 0; j < x.cols; ++j) {
    const detail::ColumnSummary& summary = summaries[j];
    const double range = summary.maximum - summary.minimum;
    if (scaling == Scaling::standard) {
      scaler.set_column(j, summary.mean, summary.standard_deviation, range);
    } else if (scaling == Scaling::unit) {
      scaler.set_column(j, summary.minimum, range, range);
    } else if (scaling == Scaling::clipped) {
      const auto [mean, deviation] = detail::compute_winsorized_moments(detail::gather_column(x, sample_rows, j));
      scaler.set_column(j, mean, deviation > 0 ? deviation : range, range);
    } else {
      std::vector<double> values = detail::gather_column(x, row_indices, j);
      const double upper_quartile = detail::compute_quantile(values, 0.75);
      const double interquartile_range = upper_quartile - detail::compute_quantile(values, 0.25);
      const double median = detail::compute_quantile(values, 0.5);
      scaler.set_column(j, median, interquartile_range > 0 ? interquartile_range : summary.standard_deviation,
                        range);
    }
  }
  return scaler;
}

template <Real T>
Matrix<T> Scaler<T>::transform(const MatrixRef<T>& x) const {
  return detail::transform_elementwise(x, column_count(), [this](T value, Index column) {
    return detail::soft_clip_value(scale(value, column), clip_threshold_);
  });
}

template <Real T>
Matrix<T> Scaler<T>::inverse_transform(const MatrixRef<T>& x) const {
  return detail::transform_elementwise(x, column_count(), [this](T value, Index column) {
    return unscale(detail::invert_soft_clip(value, clip_threshold_), column);
  });
}

template <Real T>
void Scaler<T>::set_column(Index column, double center, double spread, double range) {
  // A column that varies only by rounding is treated as constant, so that the rounding noise is not magnified.
  const bool is_rounding_noise = range <= 2 * static_cast<double>(detail::epsilon<T>) * std::abs(center);
  const bool would_factor_overflow = spread < 4 / static_cast<double>(detail::max_finite<T>);
  const double divisor = is_rounding_noise || would_factor_overflow ? std::max(range, 1.0) : spread;
  parameters_.row(offset_row)[column] = static_cast<T>(center);
  parameters_.row(factor_row)[column] = static_cast<T>(1 / divisor);
}

#ifdef NEURITE_COMPILED
template class Scaler<float>;
template class Scaler<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI
