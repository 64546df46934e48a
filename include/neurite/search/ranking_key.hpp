/// @file
/// The exact value by which NeighborIndex orders neighbors.
#pragma once

#include "neurite/core/inputs.hpp"
#include "neurite/core/types.hpp"
#include "neurite/search/metric.hpp"

namespace neurite::inline NEURITE_ABI {

/// Returns the key by which NeighborIndex ranks `b` as a neighbor of `a`: the distance in double precision, squared
/// for the Euclidean metric and doubled for the cosine metric. Equal keys rank by row index.
/// @throws Error if the samples are empty, differ in size, or are not valid rows of a NeighborIndex.
template <Real T>
double compute_ranking_key(Metric metric, const VectorRef<T>& a, const VectorRef<T>& b);

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/search/ranking_key_impl.hpp"
#endif
