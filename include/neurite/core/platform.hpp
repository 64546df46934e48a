/// @file
/// The SIMD level and the thread count that the library uses.
#pragma once

#ifdef _OPENMP
#include <omp.h>
#endif

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// Returns the SIMD level of the kernels in this translation unit, such as "AVX2".
constexpr const char* simd_level() { return NEURITE_SIMD_NAME; }

/// Returns the maximum thread count of a call made here: OpenMP's setting, or 1 without OpenMP or inside a parallel
/// region.
inline int max_threads() {
#ifdef _OPENMP
  return omp_in_parallel() != 0 ? 1 : omp_get_max_threads();
#else
  return 1;
#endif
}

}  // namespace neurite::inline NEURITE_ABI
