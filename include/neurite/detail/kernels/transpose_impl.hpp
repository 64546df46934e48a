// Definitions for detail/kernels/transpose.hpp.
#pragma once

#include "neurite/detail/kernels/transpose.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
void transpose(MatrixView<const T> source, MatrixView<T> destination) {
  using P = Packet<T>;
  for (Index i = 0; i < source.rows; i += P::size) {
    for (Index j = 0; j < source.cols; j += P::size) {
      const auto load_row = [&](Index tile_row) NEURITE_INLINE_LAMBDA { return P::load(&source(i + tile_row, j)); };
      store_transposed(load_row, &destination(j, i), destination.stride);
    }
  }
}

#ifdef NEURITE_COMPILED
template void transpose<float>(MatrixView<const float>, MatrixView<float>);
template void transpose<double>(MatrixView<const double>, MatrixView<double>);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
