/// @file
/// The distance functions of nearest-neighbor search.
#pragma once

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// The distance between two rows a and b.
enum class Metric {
  euclidean,  ///< sqrt(sum_j (a_j - b_j)^2)
  manhattan,  ///< sum_j |a_j - b_j|
  chebyshev,  ///< max_j |a_j - b_j|
  cosine,     ///< 1 - cos(angle), computed as half the squared distance between the rows scaled to unit length
};

}  // namespace neurite::inline NEURITE_ABI
