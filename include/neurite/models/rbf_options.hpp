/// @file
/// The option types of radial basis function networks.
#pragma once

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// How the centers of an RBF network are selected.
enum class RbfCenters {
  kmeans,   ///< The cluster means after up to 10 iterations of k-means.
  sampled,  ///< Randomly drawn rows; every row, if there are as many centers as rows.
};

/// How the widths of an RBF network's units relate to each other.
enum class RbfWidths {
  common,           ///< All are equal.
  nearest_centers,  ///< Each is proportional to the distance from its center to the two nearest other centers.
};

}  // namespace neurite::inline NEURITE_ABI
