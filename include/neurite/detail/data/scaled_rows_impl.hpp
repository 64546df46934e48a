// Definitions for detail/data/scaled_rows.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/column_statistics.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/data/scaled_rows.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
ScaledRows<T>::ScaledRows(const MatrixRef<T>& x, const Weights& sample_weights, Scaling scaling)
    : scaler(std::max<Index>(x.cols(), 1)) {
  check_training_shapes(x, x.rows(), sample_weights);
  const std::vector<Index> row_indices = find_nonzero_weight_rows(x.rows(), sample_weights);
  const Index row_count = std::ssize(row_indices);
  const bool has_zero_weights = row_count < x.rows();
  const Matrix<T> subset = has_zero_weights ? gather_finite_rows("x", x, row_indices) : Matrix<T>();
  const MatrixView<const T> source = has_zero_weights ? detail::make_view(subset) : x.read_all(values);
  scaler = Scaler<T>::fit("x", source, make_index_range(row_count), scaling);

  if (values.empty()) values.resize(row_count * x.cols());  // otherwise the converted copy is scaled in place
  AlignedVector<T> scaled_row(get_padded_size<T>(x.cols()));
  for (Index i = 0; i < row_count; ++i) {
    scaler.scale_rows(source.middle_rows(i, 1), {scaled_row.data(), 1, x.cols(), 0}, row_indices[i]);
    std::copy_n(scaled_row.data(), x.cols(), &values[i * x.cols()]);
  }

  const Weights normalized_weights = sample_weights.get_normalized();
  double total_weight = 0;
  for (const Index row : row_indices) total_weight += normalized_weights[row];
  const double mean_weight = total_weight / static_cast<double>(row_count);
  weights.reserve(row_count);
  for (const Index row : row_indices) weights.push_back(normalized_weights[row] / mean_weight);
}

template <Real T>
double compute_rms_radius(MatrixView<const T> x) {
  constexpr double safety_factor = 1e4;  // between the extent and the square root of the largest T
  double radius = 0;
  double extent = 0;  // the diagonal of the bounding box
  for (const ColumnSummary& column : summarize_columns("x", x, make_index_range(x.rows))) {
    radius = std::hypot(radius, column.standard_deviation);
    extent = std::hypot(extent, column.maximum - column.minimum);
  }
  const double max_extent = std::sqrt(static_cast<double>(max_finite<T>)) / safety_factor;
  if (extent > max_extent || (extent > 0 && extent < 1 / max_extent)) {
    throw_detailed_error({.parameter = "x", .hints = {{"scaling", "Scaling::standard"}}},
                         "the rows of x span a distance of {}, whose square is out of range; use Scaling::standard",
                         extent);
  }
  return radius;
}

#ifdef NEURITE_COMPILED
template struct ScaledRows<float>;
template struct ScaledRows<double>;
template double compute_rms_radius(MatrixView<const float>);
template double compute_rms_radius(MatrixView<const double>);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
