/// @file
/// The options of NeighborIndex.
#pragma once

#include "neurite/detail/core/config.hpp"
#include "neurite/search/metric.hpp"

namespace neurite::inline NEURITE_ABI {

/// The data structure of a NeighborIndex. Every method returns the same neighbors in the same order.
enum class SearchMethod {
  automatic,   ///< Selects a method from the data, and falls back to the scan in any batch where that is faster.
  scan,        ///< Compares each query with every row.
  tree,        ///< A k-d tree, for at most 32 columns.
  projection,  ///< Prunes by lower bounds from principal components, for the Euclidean and cosine metrics.
};

/// The options of NeighborIndex.
struct IndexOptions {
  Metric metric = Metric::euclidean;              ///< The distance function.
  SearchMethod method = SearchMethod::automatic;  ///< The data structure; it affects only speed and memory.
};

}  // namespace neurite::inline NEURITE_ABI
