// The transformation that is applied to every stored row and query of a neighbor search.
#pragma once

#include <cmath>
#include <concepts>
#include <string>

#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/search/metric.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Checks the magnitude of a finite row, or for the cosine metric scales it to unit length. It is idempotent.
/// `row_index` appears in error messages.
template <Real T>
void prepare_row_for_metric(Metric metric, T* row, Index column_count, Index row_index) {
  constexpr double max_allowed_magnitude = 1e150;  // so that a sum of squares is finite in double
  if (std::same_as<T, float> && metric != Metric::cosine) return;
  Eigen::Map<Vector<T>> values(row, column_count);
  const auto max_magnitude = static_cast<double>(values.cwiseAbs().maxCoeff());
  if (metric != Metric::cosine) {
    if (max_magnitude > max_allowed_magnitude) {
      throw_detailed_error({.row = row_index}, "row {} has a value of magnitude {}; expected at most 1e150",
                           row_index, max_magnitude);
    }
    return;
  }
  if (max_magnitude == 0) {
    throw_detailed_error({.row = row_index},
                         "row {} (counting from 0) is all zeros, so its cosine distance is undefined", row_index);
  }
  double squared_norm = 0;  // of the row divided by max_magnitude, which cannot overflow
  for (const T value : values)
    squared_norm += (static_cast<double>(value) / max_magnitude) * (static_cast<double>(value) / max_magnitude);
  const double norm = std::sqrt(squared_norm);
  const double tolerance =
      static_cast<double>(epsilon<T>) + static_cast<double>(column_count + 4) * epsilon<double>;
  if (std::abs(norm * max_magnitude - 1) <= tolerance) return;
  for (T& value : values) value = static_cast<T>(static_cast<double>(value) / max_magnitude / norm);
}

/// Scales a row or query and prepares it for `metric`. `destination` is padded to whole packets.
template <Real T>
NEURITE_INLINE void preprocess_row(const Scaler<T>& scaler, Metric metric, const T* source, T* destination,
                                   Index row_index) {
  if (!scaler.scale_row(source, destination)) throw_non_finite_row(source, scaler.column_count(), row_index);
  prepare_row_for_metric(metric, destination, scaler.column_count(), row_index);
}

}  // namespace neurite::inline NEURITE_ABI::detail
