// Definitions for detail/kernels/gemm.hpp.
#pragma once

#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
struct GemmMicrokernel {
  using P = Packet<T>;
  MatrixView<T> destination;
  Epilogue epilogue;
  const T* bias;
  RowPrefetcher<T>* prefetcher;

  template <class Accumulators>
  NEURITE_INLINE void start(Accumulators& tile) const {
    if (prefetcher != nullptr && prefetcher->next_index < prefetcher->end_index) prefetcher->prefetch_next_rows();
    if (bias != nullptr) {
      tile.for_each([&](Index i, Index, P& sum) NEURITE_INLINE_LAMBDA { sum = P(bias[i]); });
    } else {
      tile.for_each([](Index, Index, P& sum) NEURITE_INLINE_LAMBDA { sum = 0.0; });
    }
  }

  static NEURITE_INLINE P step(P a, P b, P sum) { return madd(a, b, sum); }

  template <class Accumulators>
  NEURITE_INLINE void finish(Accumulators& tile) const {
    const MatrixView<T> c = destination;
    if (epilogue == Epilogue::bias_relu) {
      tile.for_each([](Index, Index, P& sum) NEURITE_INLINE_LAMBDA { sum = max(sum, 0.0); });
    } else if (epilogue == Epilogue::add) {
      tile.for_each([c](Index i, Index j, P& sum) NEURITE_INLINE_LAMBDA { sum += P::load(&c(i, j)); });
    } else if (epilogue == Epilogue::multiply) {
      tile.for_each([c](Index i, Index j, P& sum) NEURITE_INLINE_LAMBDA { sum = sum * P::load(&c(i, j)); });
    }
    tile.for_each([c](Index i, Index j, P& sum) NEURITE_INLINE_LAMBDA { sum.store(&c(i, j)); });
  }
};

template <Real T>
void multiply_matrices(const StridedOperand<T>& a, const MatrixView<const T>& b, const MatrixView<T>& c,
                       Epilogue epilogue, const T* bias, RowPrefetcher<T>* prefetcher) {
  run_microkernel(a, b, GemmMicrokernel<T>{c, epilogue, bias, prefetcher});
}

#ifdef NEURITE_COMPILED
template void multiply_matrices<float>(const StridedOperand<float>&, const MatrixView<const float>&,
                                       const MatrixView<float>&, Epilogue, const float*, RowPrefetcher<float>*);
template void multiply_matrices<double>(const StridedOperand<double>&, const MatrixView<const double>&,
                                        const MatrixView<double>&, Epilogue, const double*, RowPrefetcher<double>*);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
