// The register-tiled loop nest of every matrix product and distance scan.
//
// For each (i, j) it computes c = step(a(i, k), b(k, j), c) for k = 0, 1, ... Elements of `a` are broadcast, so `a`
// may have any strides; rows of `b` are loaded as packets. The order over k is the same in every tile shape, so an
// element of the result depends neither on its position nor on the SIMD width.
#pragma once

#include <algorithm>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The number of samples in a block: 256 bytes, the width of the widest tile.
template <Real T>
inline constexpr Index samples_per_block = 256 / sizeof(T);

// The main tile, whose accumulators and operands fill the registers. Widths are in packets, heights in rows.
#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__)
inline constexpr int simd_register_count = 32;
inline constexpr int main_tile_width = 4;
inline constexpr int main_tile_height = 6;
#elif defined(EIGEN_VECTORIZE_AVX)
inline constexpr int simd_register_count = 16;
inline constexpr int main_tile_width = 2;
inline constexpr int main_tile_height = 6;
#else
inline constexpr int simd_register_count = 16;
inline constexpr int main_tile_width = 4;
inline constexpr int main_tile_height = 3;  // each row needs a broadcast, which costs a shuffle here
#endif

/// A common multiple of all tile heights.
inline constexpr Index tile_height_multiple = 24;

/// The left operand: rows x depth, with any strides.
template <Real T>
struct StridedOperand {
  const T* data;
  Index rows;
  Index row_stride;
  Index depth_stride;
};

template <Real T>
StridedOperand<T> make_operand(MatrixView<const T> a) {
  return {a.data, a.rows, a.stride, 1};
}

template <Real T>
StridedOperand<T> make_transposed_operand(MatrixView<const T> a) {
  return {a.data, a.cols, 1, a.stride};
}

/// Height x Width packets of the result, whose first element is (row, col).
template <Real T, int Height, int Width>
struct Tile {
  Index row;
  Index col;
  Packet<T> accumulators[Height][Width];

  /// Calls visitor(i, j, packet) for each accumulator, where (i, j) is its first element in the result.
  template <class Visitor>
  NEURITE_INLINE void for_each(const Visitor& visitor) {
    NEURITE_UNROLL
    for (int i = 0; i < Height; ++i) {
      NEURITE_UNROLL
      for (int j = 0; j < Width; ++j) visitor(row + i, col + j * Packet<T>::size, accumulators[i][j]);
    }
  }
};

/// Computes as many whole tiles as fit in one column panel, from (row, column) down. Returns the first remaining
/// row.
template <int Height, int Width, Real T, class Microkernel>
NEURITE_OUTLINE Index run_column_panel(const StridedOperand<T>& left, const MatrixView<const T>& right, Index row,
                                       Index column, Microkernel& kernel) {
  using P = Packet<T>;
  constexpr bool exceeds_registers = Height > 1 && (Height + 1) * Width >= simd_register_count;
  const StridedOperand<T> a = left;  // local copies, which the compiler need not reload after a store
  const MatrixView<const T> b = right;
  for (; row + Height <= a.rows; row += Height) {
    Tile<T, Height, Width> tile;
    tile.row = row;
    tile.col = column;
    kernel.start(tile);
    const T* a_column = a.data + row * a.row_stride;
    const T* b_row = b.data + column;
#pragma GCC unroll 2
    for (Index k = b.rows; k > 0; --k, a_column += a.depth_stride, b_row += b.stride) {
      NEURITE_UNROLL
      for (int i = 0; i < Height; ++i) {
        const P a_value = P(a_column[i * a.row_stride]);
        // If b's packets do not fit in registers beside the accumulators, reload them from b instead of spilling.
        const T* b_values = b_row;
        if constexpr (exceeds_registers) asm volatile("" : "+r"(b_values));
        NEURITE_UNROLL
        for (int j = 0; j < Width; ++j) {
          tile.accumulators[i][j] =
              Microkernel::step(a_value, P::load_aligned(b_values + j * P::size), tile.accumulators[i][j]);
        }
      }
    }
    kernel.finish(tile);
  }
  return row;
}

/// Returns the height of the tallest tile that is `width` packets wide.
constexpr int get_max_tile_height(int width) {
  if (width == main_tile_width) return main_tile_height;
  return width == 1 || main_tile_height > 3 ? 8 : 4;
}

/// Covers the columns from `column` on with panels of Width packets, and the remainder with narrower panels.
template <int Width, Real T, class Microkernel>
void run_column_panels(const StridedOperand<T>& a, const MatrixView<const T>& b, Index first_row, Index column,
                       Microkernel& kernel) {
  constexpr int max_height = get_max_tile_height(Width);
  constexpr Index lane_count = Packet<T>::size;
  for (; column + (Width - 1) * lane_count < b.cols; column += Width * lane_count) {
    Index row = first_row;
    if (a.rows - row >= max_height) row = run_column_panel<max_height, Width>(a, b, row, column, kernel);
    if constexpr (max_height > 4) {
      if (a.rows - row >= 4) row = run_column_panel<4, Width>(a, b, row, column, kernel);
    }
    if (a.rows - row >= 2) row = run_column_panel<2, Width>(a, b, row, column, kernel);
    if (a.rows - row >= 1) run_column_panel<1, Width>(a, b, row, column, kernel);
  }
  if constexpr (Width > 1) run_column_panels<Width / 2>(a, b, first_row, column, kernel);
}

/// Runs `kernel` over a (rows x depth) and b (depth x cols), whose rows are aligned and padded to cache lines. A
/// microkernel has start(tile), which initializes the accumulators, a static step(a, b, c), and finish(tile).
template <Real T, class Microkernel>
void run_microkernel(StridedOperand<T> a, const MatrixView<const T>& b, Microkernel&& kernel) {
  constexpr Index lane_count = Packet<T>::size;
  // Remainder rows that fill no tall tile have too few independent accumulators to hide the multiply-add latency,
  // so they get wide tiles of one row.
  constexpr int wide_tile_width = std::min<int>(8, samples_per_block<T> / lane_count);
  const bool uses_wide_tiles = wide_tile_width > main_tile_width && b.cols > (wide_tile_width - 1) * lane_count;
  const Index main_row_count = a.rows - (uses_wide_tiles ? a.rows % main_tile_height % 4 : 0);
  if (main_row_count < a.rows) {
    Index column = 0;
    for (; column + (wide_tile_width - 1) * lane_count < b.cols; column += wide_tile_width * lane_count) {
      run_column_panel<1, wide_tile_width>(a, b, main_row_count, column, kernel);
    }
    if (column < b.cols) run_column_panels<main_tile_width>(a, b, main_row_count, column, kernel);
  }
  // A large `a` is processed in bands of rows, so that it is loaded into the L2 cache once, not once per panel.
  constexpr Index max_cached_element_count = 1 << 16;
  const Index band_height =
      main_row_count * b.rows > max_cached_element_count ? 2 * tile_height_multiple : main_row_count;
  for (Index first_row = 0; first_row < main_row_count; first_row += band_height) {
    a.rows = std::min(first_row + band_height, main_row_count);
    run_column_panels<main_tile_width>(a, b, first_row, 0, kernel);
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
