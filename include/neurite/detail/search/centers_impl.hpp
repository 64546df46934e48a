// Definitions for detail/search/centers.hpp.
#pragma once

#include <algorithm>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/search/centers.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
struct SquaredDistanceMicrokernel {
  using P = Packet<T>;

  MatrixView<T> squared_distances;
  const T* initial_sums;

  template <class Accumulators>
  NEURITE_INLINE void start(Accumulators& tile) const {
    tile.for_each([source = initial_sums](Index, Index j, P& sum)
                      NEURITE_INLINE_LAMBDA { sum = P::load(source + j); });
  }

  static NEURITE_INLINE P step(P sample, P center, P sum) { return madd(sample - center, sample - center, sum); }

  template <class Accumulators>
  NEURITE_INLINE void finish(Accumulators& tile) const {
    tile.for_each([destination = squared_distances](Index i, Index j, P& sum)
                      NEURITE_INLINE_LAMBDA { sum.store(&destination(i, j)); });
  }
};

template <Real T>
Centers<T>::Centers(Index center_count, Index column_count)
    : size_(center_count),
      coordinates_(column_count, get_conflict_free_stride<T>(center_count)),
      initial_sums_(get_padded_size<T>(center_count), make_infinity<T>()) {
  std::fill_n(initial_sums_.begin(), center_count, T{0});
}

template <Real T>
Centers<T>::Centers(MatrixView<const T> center_rows) : Centers(center_rows.rows, center_rows.cols) {
  for (Index i = 0; i < center_rows.rows; ++i) set_center(i, center_rows.row(i));
}

template <Real T>
Matrix<T> Centers<T>::to_matrix() const {
  return get_coordinates().map().transpose();
}

template <Real T>
void Centers<T>::compute_squared_distances(MatrixView<const T> samples, MatrixView<T> squared_distances) const {
  run_microkernel<T>(make_operand(samples), get_coordinates(),
                     SquaredDistanceMicrokernel<T>{squared_distances, initial_sums_.data()});
}

#ifdef NEURITE_COMPILED
template class Centers<float>;
template class Centers<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
