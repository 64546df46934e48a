// Represents an ensemble as one network with block-diagonal weights, and detects that structure.
#pragma once

#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns one network whose logits are the mean of the members' logits. Each hidden layer is the concatenation of
/// the members' hidden layers.
/// @pre `members` is not empty, and all members have the same architecture.
template <Real T>
NEURITE_OUTLINE Network<T> merge_block_diagonal(const std::vector<Network<T>>& members);

/// Returns, for each layer, the number of equal diagonal blocks that contain all its nonzero weights; 1 for a dense
/// layer. Inference skips the other weights. Block dimensions are multiples of a cache line, so that each block has
/// the alignment of a separate layer.
template <Real T>
NEURITE_OUTLINE std::vector<Index> count_diagonal_blocks(const Network<T>& network);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/network/merge_networks_impl.hpp"
#endif
