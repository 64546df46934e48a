// The float coordinates of the approximate distance filters: centered on the mean of the data and scaled by its
// range. Centering prevents cancellation when the data has a large offset, and scaling keeps any magnitude within
// float's range.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/column_statistics.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
class CoordinateNormalizer {
 public:
  CoordinateNormalizer() = default;

  explicit CoordinateNormalizer(MatrixView<const T> rows)
      : mean_(get_padded_size<T>(rows.cols)), column_count_(rows.cols) {
    const auto summaries = summarize_columns("x", rows, make_index_range(rows.rows));
    double max_range = min_magnitude;
    for (Index j = 0; j < column_count_; ++j) {
      mean_[j] = static_cast<T>(summaries[j].mean);
      max_range = std::max(max_range, summaries[j].maximum - summaries[j].minimum);
    }
    scale_ = std::ldexp(1.0, -std::ilogb(max_range) - 1);  // a power of two, so that scaling is exact
  }

  /// Writes the normalized row, padded with zeros to whole packets, and returns its squared norm. Each value is
  /// rounded at most twice.
  NEURITE_INLINE float normalize_row(const T* row, float* destination) const {
    using P = Packet<float>;
    if constexpr (std::same_as<T, double>) {
      for (Index j = 0; j < column_count_; ++j)
        destination[j] =
            static_cast<float>(std::clamp((row[j] - mean_[j]) * scale_, -max_magnitude, max_magnitude));
    }
    P squared_norm = 0.0;
    for_each_packet<float>(column_count_, [&](Index j, auto load) NEURITE_INLINE_LAMBDA {
      P value;
      if constexpr (std::same_as<T, float>) {
        value = load(row) * scale_ - P::load(mean_.data() + j) * scale_;
      } else {
        value = load(destination);
      }
      value.store(destination + j);
      squared_norm = madd(value, value, squared_norm);
    });
    return squared_norm.reduce_sum();
  }

  /// As normalize_row. If the query is so far from the data that float could overflow, writes zeros and returns -1,
  /// which disables the filters for it.
  double normalize_query(const T* query, float* destination) const {
    const float squared_norm = normalize_row(query, destination);
    if (is_finite(squared_norm) && squared_norm < static_cast<float>(max_magnitude))
      return static_cast<double>(squared_norm);
    std::fill_n(destination, column_count_, 0.0F);
    return -1;
  }

  /// Returns an upper bound on the normalized squared distance for an exact key. It includes what can be lost to
  /// underflow, in the exact key or in float.
  double normalize_key(double key) const {
    constexpr double min_unbounded_key = 1e305;
    constexpr double key_underflow_margin = 1e-290;
    constexpr double max_scaled_key = 1e270;  // keeps the second product finite
    if (key >= min_unbounded_key) return key;
    return std::min((key + key_underflow_margin) * scale_, max_scaled_key) * scale_ + min_magnitude;
  }

 private:
  // Both are well inside the range of float.
  static constexpr double min_magnitude = 1e-30;
  static constexpr double max_magnitude = 1e30;

  AlignedVector<T> mean_;
  Index column_count_ = 0;
  double scale_ = 1;
};

}  // namespace neurite::inline NEURITE_ABI::detail
