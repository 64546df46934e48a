/// @file
/// The weighting of neighbors in the k-nearest-neighbor models.
#pragma once

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// The weight of each of the k neighbors, which multiplies its row weight.
enum class NeighborWeights {
  uniform,   ///< 1 for every neighbor.
  distance,  ///< 1 / distance. If there are neighbors at distance 0, only they have weight.
};

}  // namespace neurite::inline NEURITE_ABI
