/// @file
/// Per-column feature scaling, fitted to training rows.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/data/resolve_scaler.hpp"
#include "neurite/detail/data/soft_clip.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/kernels/range_check.hpp"
#include "neurite/detail/kernels/transpose.hpp"

namespace neurite::inline NEURITE_ABI {

/// The statistics from which Scaler::fit computes the offset and factor of each column.
enum class Scaling {
  none,      ///< The identity.
  standard,  ///< Mean 0 and standard deviation 1.
  unit,      ///< Minimum 0 and maximum 1.
  robust,    ///< Median 0 and interquartile range 1; standard deviation 1 if the interquartile range is 0.
  clipped,   ///< As `standard`, but from winsorized moments, and with soft clipping at a threshold of 3.
};

/// Scales each column: z = (x - offset) * factor. If the clip threshold c is positive, a value with |z| > c is then
/// soft-clipped to sign(z) * (c + log(1 + |z| - c)).
template <Real T>
class Scaler {
 public:
  using Scalar = T;  ///< The type of the parameters and of the results.

  /// Constructs the identity on `column_count` columns.
  /// @throws Error if `column_count` is less than 1.
  explicit Scaler(Index column_count);

  /// Constructs a scaler from one offset and one factor per column. A `threshold` of 0 disables soft clipping.
  /// @throws Error if the sizes differ or are 0, a value is not finite, a factor is not positive, or `threshold` is
  /// negative.
  Scaler(const VectorRef<T>& offsets, const VectorRef<T>& factors, T threshold = 0);

  /// Fits a scaler to `x`, row_count x column_count. A column that is constant up to rounding is not magnified.
  /// @throws Error if `x` is empty or not finite.
  static Scaler fit(const MatrixRef<T>& x, Scaling scaling = Scaling::standard);

  /// Returns the number of columns.
  Index column_count() const { return parameters_.cols(); }

  /// Returns the offset of each column: a view, or a copy if the scaler is a temporary.
  auto offset(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Vector<T>>> {
    return Eigen::Map<const Vector<T>>(self.get_offset_data(), self.column_count());
  }

  /// Returns the factor of each column: a view, or a copy if the scaler is a temporary.
  auto factor(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Vector<T>>> {
    return Eigen::Map<const Vector<T>>(self.get_factor_data(), self.column_count());
  }

  /// Returns the threshold of soft clipping, or 0 if it is disabled.
  T get_clip_threshold() const { return clip_threshold_; }

  /// Returns the scaled and soft-clipped rows of `x`.
  /// @throws Error if `x` does not have `column_count()` columns, or a value or result is not finite.
  Matrix<T> transform(const MatrixRef<T>& x) const;

  /// Returns the rows of `x` in the original units: the inverse of `transform`.
  /// @throws Error if `x` does not have `column_count()` columns, or a value or result is not finite.
  Matrix<T> inverse_transform(const MatrixRef<T>& x) const;

  /// Returns (value - offset) * factor for one column, without soft clipping, as for regression targets.
  /// @pre 0 <= column < column_count().
  T scale(T value, Index column) const { return (value - get_offset_data()[column]) * get_factor_data()[column]; }

  /// Returns value / factor + offset, the inverse of `scale`, for a scalar or a SIMD packet.
  /// @pre 0 <= column < column_count().
  template <class Value>
  Value unscale(Value value, Index column) const {
    return value / Value(get_factor_data()[column]) + Value(get_offset_data()[column]);
  }

  /// @cond INTERNAL

  /// Fits to the rows of `x` at the ascending `row_indices`, and checks that all rows of `x` are finite. `name` is
  /// the name of `x` in error messages.
  NEURITE_OUTLINE static Scaler fit(const char* name, detail::MatrixView<const T> x,
                                    std::span<const Index> row_indices, Scaling scaling);

  /// Transforms one row into `output`, which is padded to whole packets, and returns whether the result is finite.
  /// If `prefetch_offset` is not 0, prefetches the row at input + prefetch_offset.
  NEURITE_INLINE bool scale_row(const T* input, T* output, Index prefetch_offset = 0) const {
    using P = detail::Packet<T>;
    const T* offsets = get_offset_data();
    const T* factors = get_factor_data();
    detail::RangeChecker<T> range_checker(get_linear_limit());
    detail::for_each_packet<T>(column_count(), [&](Index j, auto load) NEURITE_INLINE_LAMBDA {
      if (prefetch_offset != 0) detail::prefetch_at_offset(input, j + prefetch_offset);
      const P scaled = (load(input) - P::load(offsets + j)) * P::load(factors + j);
      range_checker.update(scaled);
      scaled.store(output + j);
    });
    return range_checker.all_in_range() || soft_clip_row(output, column_count());
  }

  /// Transforms the rows of `input` into the padded rows of `output`.
  /// @throws Error if a result is not finite. The message counts rows from `first_row`.
  NEURITE_OUTLINE void scale_rows(detail::MatrixView<const T> input, detail::MatrixView<T> output,
                                  Index first_row) const {
    constexpr Index min_prefetch_distance = 1024;  // values; rounded up to whole rows
    const Index prefetch_offset = detail::ceil_div(min_prefetch_distance, column_count()) * input.stride;
    for (Index i = 0; i < input.rows; ++i) {
      const bool is_finite = scale_row(input.row(i), output.row(i), prefetch_offset);
      if (!is_finite) detail::throw_non_finite_row(input.row(i), input.cols, first_row + i);
    }
  }

  /// Transforms the rows of `x` at `row_indices`, or its first rows if that is null, into the columns of the padded
  /// `panel`, and also into the rows of `row_output` unless that is empty. Padding lanes repeat the last sample.
  /// Returns whether all results are finite.
  NEURITE_OUTLINE bool scale_to_panel(detail::MatrixView<const T> x, const Index* row_indices,
                                      detail::MatrixView<T> panel, detail::MatrixView<T> row_output = {}) const {
    using P = detail::Packet<T>;
    constexpr Index prefetch_bytes = 1024;
    const detail::RangeChecker<T> initial_checker(get_linear_limit());
    bool is_finite = true;
    for (Index first_sample = 0; first_sample < panel.cols; first_sample += P::size) {
      std::array<const T*, P::size> samples;
      for (Index lane = 0; lane < P::size; ++lane) {
        const Index i = std::min(first_sample + lane, panel.cols - 1);
        samples[lane] = x.row(row_indices != nullptr ? row_indices[i] : i);
      }
      std::uint64_t pending_columns = 0;  // bit j % mask_bits: column j has a value beyond the linear limit
      detail::for_each_packet<T>(column_count(), [&](Index j, auto load) NEURITE_INLINE_LAMBDA {
        const P offsets = P::load(get_offset_data() + j);
        const P factors = P::load(get_factor_data() + j);
        detail::RangeChecker<T> range_checker = initial_checker;
        // Past the end of a row, prefetching continues in the row that the same lane reads next.
        Index prefetch_offset = j + prefetch_bytes / Index{sizeof(T)};
        if (prefetch_offset >= column_count()) {
          prefetch_offset = row_indices != nullptr ? j : prefetch_offset - column_count() + P::size * x.stride;
        }
        const auto scale_sample = [&](Index lane) NEURITE_INLINE_LAMBDA {
          detail::prefetch_at_offset(samples[lane], prefetch_offset);
          const P scaled = (load(samples[lane]) - offsets) * factors;
          range_checker.update(scaled);
          if (row_output.rows > 0) scaled.store(&row_output(first_sample + lane, j));
          return scaled;
        };
        detail::store_transposed(scale_sample, &panel(j, first_sample), panel.stride);
        pending_columns |= std::uint64_t{range_checker.get_out_of_range_mask()} << j % mask_bits;
        if ((j + P::size) % mask_bits != 0 && j + P::size < column_count()) return;
        for (; pending_columns != 0; pending_columns &= pending_columns - 1) {
          const Index column = j / mask_bits * mask_bits + std::countr_zero(pending_columns);
          is_finite = soft_clip_column(column, first_sample, panel, row_output) && is_finite;
        }
      });
    }
    return is_finite;
  }

  /// @endcond

 private:
  static constexpr Index offset_row = 0;
  static constexpr Index factor_row = 1;
  static constexpr Index mask_bits = 64;

  const T* get_offset_data() const { return parameters_.row(offset_row); }
  const T* get_factor_data() const { return parameters_.row(factor_row); }

  /// Returns the largest scaled magnitude that needs neither soft clipping nor a check that it is finite.
  T get_linear_limit() const { return clip_threshold_ > 0 ? clip_threshold_ : detail::max_finite<T>; }

  /// Soft-clips one packet of samples of `column`, in both layouts. Returns whether the packet is finite.
  NEURITE_OUTLINE bool soft_clip_column(Index column, Index first_sample, const detail::MatrixView<T>& panel,
                                        const detail::MatrixView<T>& row_output) const {
    using P = detail::Packet<T>;
    const P z = P::load(&panel(column, first_sample));
    detail::RangeChecker<T> range_checker;
    range_checker.update(z);
    if (!range_checker.all_in_range()) return false;
    detail::soft_clip(z, clip_threshold_).store(&panel(column, first_sample));
    for (Index i = first_sample; i < first_sample + P::size && row_output.rows > 0; ++i) {
      row_output(i, column) = panel(column, i);
    }
    return true;
  }

  /// Soft-clips a padded row in place, and returns whether it is finite. The packets to clip are first collected in
  /// a bit mask, which avoids an unpredictable branch for each packet.
  NEURITE_OUTLINE bool soft_clip_row(T* values, Index count) const {
    using P = detail::Packet<T>;
    detail::RangeChecker<T> range_checker;
    const T threshold = clip_threshold_;
    for (Index first = 0; first < count; first += mask_bits * P::size) {
      std::uint64_t pending_packets = 0;
      for (Index i = std::min(mask_bits, detail::ceil_div(count - first, P::size)); i-- > 0;) {
        const P z = P::load(values + first + i * P::size);
        range_checker.update(z);
        pending_packets = 2 * pending_packets + (get_not_greater_mask(P(threshold), abs(z)) != 0 ? 1 : 0);
      }
      for (; pending_packets != 0 && threshold > 0; pending_packets &= pending_packets - 1) {
        T* packet = values + first + std::countr_zero(pending_packets) * P::size;
        detail::soft_clip(P::load(packet), threshold).store(packet);
      }
    }
    return range_checker.all_in_range();
  }

  /// Sets the offset of `column` to `center` and its factor to 1 / spread. `range` is its maximum minus its
  /// minimum.
  void set_column(Index column, double center, double spread, double range);

  detail::PaddedMatrix<T> parameters_;  // the rows offset_row and factor_row
  T clip_threshold_ = 0;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/data/scaler_impl.hpp"
#endif
