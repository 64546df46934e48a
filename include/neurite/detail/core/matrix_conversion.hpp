// Conversion of a matrix of any scalar type and strides to row-major float or double.
#pragma once

#include <algorithm>
#include <concepts>
#include <type_traits>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/kernels/transpose.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Whether the type is a std::vector of numbers, or of such vectors.
template <class Container>
inline constexpr bool is_numeric_vector = false;

template <class Element>
inline constexpr bool is_numeric_vector<std::vector<Element>> =
    std::is_arithmetic_v<Element> || is_numeric_vector<Element>;

/// The caller's matrix, with its scalar type erased. Strides are in elements.
struct ConversionSource {
  const void* data = nullptr;
  Index row_stride = 0;
  Index column_stride = 0;
};

/// Fills `destination` with the rows of `source` from `first_row` on. It copies column by column within a band of
/// rows, which stays in the cache while it is transposed.
template <class Scalar, Real T>
void convert_rows(const ConversionSource& source, Index first_row, MatrixView<T> destination) {
  constexpr Index max_band_height = 64;
  constexpr Index tile_size = Packet<T>::size;
  const Index column_count = destination.cols;
  const bool is_column_major = source.row_stride == 1;
  for (Index band_row = 0; band_row < destination.rows; band_row += max_band_height) {
    const Index band_height = std::min(max_band_height, destination.rows - band_row);
    const Scalar* band_data = static_cast<const Scalar*>(source.data) + (first_row + band_row) * source.row_stride;
    const MatrixView<const Scalar> columns{band_data, column_count, band_height, source.column_stride};
    for (Index column = 0; column < column_count; column += tile_size) {
      if (is_column_major) {  // prefetches two tiles ahead
        const Index prefetch_end = std::min(column + 3 * tile_size, column_count);
        for (Index j = column + 2 * tile_size; j < prefetch_end; ++j) prefetch_row(columns.row(j), band_height);
      }
      Index transposed_row_count = 0;
      if constexpr (std::same_as<Scalar, T>) {
        if (is_column_major && column_count >= tile_size) {
          const Index tile_column = std::min(column, column_count - tile_size);  // the last tile may overlap
          transposed_row_count = band_height / tile_size * tile_size;
          transpose<T>(columns.middle_rows(tile_column, tile_size).left_cols(transposed_row_count),
                       {&destination(band_row, tile_column), transposed_row_count, tile_size, destination.stride});
        }
      }
      if (transposed_row_count == band_height) continue;
      for (Index j = column; j < std::min(column + tile_size, column_count); ++j) {
        for (Index i = transposed_row_count; i < band_height; ++i) {
          destination(band_row + i, j) = static_cast<T>(columns(j, i * source.row_stride));
        }
      }
    }
  }
}

/// convert_rows for float and double sources, which the static library contains.
template <Real Scalar, Real T>
void convert_real_rows(const ConversionSource& source, Index first_row, MatrixView<T> destination);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/core/matrix_conversion_impl.hpp"
#endif
