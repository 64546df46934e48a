// Squared Euclidean distances from samples to a set of centers, computed by the register-tiled microkernel.
//
// The kernel is vectorized over centers and broadcasts the samples, so a single sample and a block use the same
// layout and give bitwise identical results. It subtracts coordinates directly, which avoids the cancellation of
// |x|^2 - 2 x . c + |c|^2.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/kernels/math.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// A Gaussian with a smaller exponent is flushed to 0, so that neither it nor its products are denormal.
inline constexpr double min_gaussian_exponent = -40;

/// The number of samples whose distances are computed at a time.
inline constexpr Index distance_block_rows = tile_height_multiple;

/// Returns -1 / (2 width^2), the coefficient of the squared distance in a Gaussian, clamped to the range of T.
template <Real T>
T get_gaussian_coefficient(double width) {
  return -static_cast<T>(std::clamp(0.5 / width / width, static_cast<double>(std::numeric_limits<T>::min()),
                                    static_cast<double>(max_finite<T>)));
}

template <Real T>
struct NearestCenter {
  Index index;
  T squared_distance;  // of the Euclidean distance
};

template <Real T>
class Centers {
  using P = Packet<T>;

 public:
  Centers() = default;
  /// Constructs `center_count` centers at the origin.
  Centers(Index center_count, Index column_count);
  explicit Centers(MatrixView<const T> center_rows);

  Index size() const { return size_; }
  Index get_column_count() const { return coordinates_.rows(); }

  /// Returns the storage, column_count x center_count.
  MatrixView<T> get_coordinates() { return coordinates_.view().left_cols(size_); }
  MatrixView<const T> get_coordinates() const { return coordinates_.view().left_cols(size_); }

  /// Returns a copy with one center per row.
  Matrix<T> to_matrix() const;

  void set_center(Index center, const T* values) {
    for (Index j = 0; j < get_column_count(); ++j) coordinates_.row(j)[center] = values[j];
  }

  /// Fills one padded row of `squared_distances` for each sample. The padding is set to infinity.
  void compute_squared_distances(MatrixView<const T> samples, MatrixView<T> squared_distances) const;

  /// Returns the minimum of one row of squared distances; ties go to the lower index.
  NEURITE_INLINE NearestCenter<T> find_nearest(const T* squared_distances) const {
    P minima = P::load(squared_distances);
    P minimum_offsets = 0.0;  // for each lane, the offset of the packet that has its minimum
    P offset = 0.0;
    for (Index j = P::size; j < size(); j += P::size) {
      offset += static_cast<double>(P::size);
      minimum_offsets = if_less(P::load(squared_distances + j), minima, offset, minimum_offsets);
      minima = min(minima, P::load(squared_distances + j));
    }
    const T minimum = minima.reduce_min();
    const T index =
        if_less(P(minimum), minima, P(max_finite<T>), minimum_offsets + P::make_lane_indices()).reduce_min();
    return {static_cast<Index>(index), minimum};
  }

  /// Overwrites squared_distances[excluded_index] with the largest finite value, and returns the new minimum.
  NEURITE_INLINE NearestCenter<T> find_second_nearest(T* squared_distances, Index excluded_index) const {
    T* packet = squared_distances + excluded_index / P::size * P::size;
    const P lane_differences = abs(P::make_lane_indices() - static_cast<double>(excluded_index % P::size));
    if_less(lane_differences, 0.5, P(max_finite<T>), P::load(packet)).store(packet);
    return find_nearest(squared_distances);
  }

  /// Writes exp(coefficient_j (squared_distances[j] - offset)) for each center j. get_coefficients(j) returns the
  /// packet of negative coefficients that starts at center j. `destination` may equal `squared_distances`.
  template <class GetCoefficients>
  NEURITE_INLINE void compute_gaussians(const T* squared_distances, T offset,
                                        const GetCoefficients& get_coefficients, T* destination) const {
    for (Index j = 0; j < size(); j += P::size) {
      const P exponent = (P::load(squared_distances + j) - offset) * get_coefficients(j);
      if_less(exponent, min_gaussian_exponent, 0.0, exp(max(exponent, min_gaussian_exponent)))
          .store(destination + j);
    }
  }

 private:
  Index size_ = 0;
  PaddedMatrix<T> coordinates_;
  AlignedVector<T> initial_sums_;  // 0 for each center, and infinity in the padding
};

/// Calls callback(row, squared_distances) for each row of `x` that `row_indices` lists, in parallel. The callback
/// may modify the distances.
template <Real T, class Callback>
void for_each_distance_row(const Centers<T>& centers, MatrixView<const T> x, std::span<const Index> row_indices,
                           const Callback& callback) {
  struct BlockBuffers {
    PaddedMatrix<T> samples;
    PaddedMatrix<T> squared_distances;
  };
  const auto make_buffers = [&] {
    return BlockBuffers{{distance_block_rows, x.cols}, {distance_block_rows, centers.size()}};
  };
  const auto process_block = [&](Index first, Index count, BlockBuffers& buffers) {
    for (Index i = 0; i < count; ++i) {
      const T* source = x.row(row_indices[first + i]);
      T* destination = buffers.samples.row(i);
      for_each_packet<T>(x.cols, [=](Index j, auto load) { load(source).store(destination + j); });
    }
    centers.compute_squared_distances(buffers.samples.view().middle_rows(0, count),
                                      buffers.squared_distances.view());
    for (Index i = 0; i < count; ++i) callback(row_indices[first + i], buffers.squared_distances.row(i));
  };
  const Index operations_per_row = (2 * x.cols + 8) * get_padded_size<T>(centers.size());
  for_each_block(std::ssize(row_indices), distance_block_rows, operations_per_row, make_buffers, process_block);
}

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/search/centers_impl.hpp"
#endif
