// A k-d tree whose leaves and internal nodes are both searched with SIMD.
//
// A leaf stores its rows in column-major order, and a node stores the bounding boxes of its 16 children likewise.
// The key of a box is the key of its nearest point, summed in the same order as that of a row. Rounding is
// monotonic, so it never exceeds the key of a row in the box, and pruning needs no margin.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/search/distance_keys.hpp"
#include "neurite/detail/search/partition.hpp"
#include "neurite/detail/search/top_k.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The keys of a node's bounding boxes for one query, in the precision Key. A set of children is a bit mask.
template <class Norm, Real Key>
class BoxKeys {
  using P = Packet<Key>;
  static constexpr Index packet_count = tree_fan_out / P::size;

 public:
  template <Real T>
  NEURITE_INLINE BoxKeys(const T* bounds, const T* query, Index column_count) {
    NEURITE_UNROLL
    for (P& key : keys_) key = 0.0;
    for (Index j = 0; j < column_count; ++j, bounds += 2 * tree_fan_out) {
      const P query_value = query[j];
      NEURITE_UNROLL
      for (Index p = 0; p < packet_count; ++p) {
        const P lower_bound = load_as<Key>(bounds + p * P::size);
        const P upper_bound = load_as<Key>(bounds + tree_fan_out + p * P::size);
        const P nearest_value = min(max(query_value, lower_bound), upper_bound);
        keys_[p] = Norm::add(nearest_value - query_value, keys_[p]);
      }
    }
  }

  NEURITE_INLINE void store(Key* destination) const {
    NEURITE_UNROLL
    for (Index p = 0; p < packet_count; ++p) keys_[p].store(destination + p * P::size);
  }

  /// Returns the children whose key is at most `max_key`.
  NEURITE_INLINE unsigned get_mask_within(Key max_key) const {
    unsigned mask = 0;
    NEURITE_UNROLL
    for (Index p = 0; p < packet_count; ++p) mask |= get_not_greater_mask(keys_[p], P(max_key)) << (p * P::size);
    return mask;
  }

  /// Returns the nearest child in `pending_mask`, and excludes it from later calls.
  /// @pre Each child outside the mask has been popped, or is farther than those in it.
  NEURITE_INLINE int pop_nearest(unsigned pending_mask) {
    if ((pending_mask & (pending_mask - 1)) == 0) return std::countr_zero(pending_mask);
    P min_keys = keys_[0];
    NEURITE_UNROLL
    for (const P key : keys_) min_keys = min(min_keys, key);
    // The mask is empty if every pending key has overflowed.
    const unsigned nearest_mask = pending_mask & get_mask_within(min_keys.reduce_min());
    const int child = std::countr_zero(nearest_mask != 0 ? nearest_mask : pending_mask);
    NEURITE_UNROLL
    for (Index p = 0; p < packet_count; ++p) {
      keys_[p] = if_less(abs(P::make_lane_indices() - static_cast<Key>(child - p * P::size)), 0.5, max_finite<Key>,
                         keys_[p]);
    }
    return child;
  }

 private:
  P keys_[packet_count];
};

/// A row's position is its index in the tree's order; get_row_ids() maps positions to row indices.
template <Real T>
class KdTree {
 public:
  /// Takes ownership of the row-major `values`, and overwrites them in the tree's order by reading each row again
  /// with read_row(row_id, destination), so that the data is never stored twice.
  template <class ReadRow>
  KdTree(AlignedVector<T> values, Index column_count, const ReadRow& read_row)
      : column_count_(column_count),
        values_(std::move(values)),
        partition_(
            partition_rows<T>({values_.data(), std::ssize(values_) / column_count, column_count, column_count})),
        bounds_(partition_.nodes.size() * 2 * column_count * tree_fan_out) {
    constexpr Index operations_per_value = 20;
    const Index node_count = std::ssize(partition_.nodes);
    const auto make_leaf_buffer = [&] { return PaddedMatrix<T>(max_leaf_rows, column_count); };
    for_each_block(node_count, 1, get_row_count() / node_count * operations_per_value * column_count,
                   make_leaf_buffer, [&](Index node_index, Index /*count*/, PaddedMatrix<T>& leaf_buffer) {
                     for (int child = 0; child < tree_fan_out; ++child) {
                       if (partition_.nodes[node_index].is_leaf(child))
                         fill_leaf(node_index, child, read_row, leaf_buffer);
                     }
                   });
    for (Index node_index = node_count - 1; node_index >= 0; --node_index) {
      for (int child = 0; child < tree_fan_out; ++child) {
        if (!partition_.nodes[node_index].is_leaf(child)) merge_child_bounds(node_index, child);
      }
    }
  }

  Index get_row_count() const { return std::ssize(partition_.row_ids); }
  const std::vector<RowId>& get_row_ids() const { return partition_.row_ids; }

  Index get_byte_count() const {
    return (values_.size() + bounds_.size()) * sizeof(T) + get_row_count() * sizeof(RowId) +
           partition_.nodes.size() * sizeof(TreeNode);
  }

  /// Calls callback(first_position, leaf) for each nonempty leaf, until it returns false. `leaf` is column_count x
  /// row_count. Leaves are visited with a golden-ratio stride, so that a scan finds near rows early for any query.
  template <class Callback>
  void for_each_leaf(const Callback& callback) const {
    const Index slot_count = std::ssize(partition_.nodes) * tree_fan_out;
    Index stride = slot_count * 618 / 1000;
    while (std::gcd(stride, slot_count) != 1) ++stride;
    for (Index i = 0, slot = 0; i < slot_count; ++i, slot = (slot + stride) % slot_count) {
      const TreeNode& node = partition_.nodes[slot / tree_fan_out];
      const int child = static_cast<int>(slot % tree_fan_out);
      if (!node.is_leaf(child) || node.get_row_count(child) == 0) continue;
      if (!callback(node.offsets[child], get_leaf(node, child))) return;
    }
  }

  /// Visits every row that can be within the visitor's limit, nearer boxes first, with keys in the precision Key.
  /// Returns the estimated cost in CPU cycles. A visitor has these members:
  ///   get_max_key()               the key above which rows and boxes are pruned
  ///   needs_only_nearest()        whether a row can be skipped when another has a smaller key
  ///   can_accept(key, min_row_id) whether to enter a box
  ///   visit_row(key, position)
  ///   finish_leaf()
  template <class Norm, Real Key, class Visitor>
  Index search(const T* query, Visitor& visitor, Index node_index = 0) const {
    const TreeNode& node = partition_.nodes[node_index];
    BoxKeys<Norm, Key> boxes(get_node_bounds(node_index), query, column_count_);
    std::array<Key, tree_fan_out> box_keys;
    boxes.store(box_keys.data());
    Index cycles = node_overhead_cycles + 2 * tree_fan_out / effective_lane_count<Key> * column_count_;
    for (unsigned pending_mask = boxes.get_mask_within(visitor.get_max_key()); pending_mask != 0;
         pending_mask &= boxes.get_mask_within(visitor.get_max_key())) {
      const int child = boxes.pop_nearest(pending_mask);
      pending_mask &= ~(1U << child);
      if (!visitor.can_accept(box_keys[child], node.min_row_ids[child]) || node.get_row_count(child) == 0) continue;
      cycles += !node.is_leaf(child)
                    ? search<Norm, Key>(query, visitor, node.children[child])
                    : search_leaf<Norm, Key>(query, visitor, node.offsets[child], get_leaf(node, child));
    }
    return cycles;
  }

  /// Returns the first position of the leaf that a Euclidean search would visit first.
  RowId find_leaf_position(const T* query) const {
    constexpr unsigned all_children = (1U << tree_fan_out) - 1;
    for (Index node_index = 0;;) {
      const TreeNode& node = partition_.nodes[node_index];
      const int child =
          BoxKeys<SquaredL2Norm, T>(get_node_bounds(node_index), query, column_count_).pop_nearest(all_children);
      if (node.is_leaf(child)) return node.offsets[child];
      node_index = node.children[child];
    }
  }

 private:
  // The cost model. A search is memory-bound, so packets wider than 32 bytes make it little faster.
  static constexpr Index node_overhead_cycles = 40;
  static constexpr Index leaf_overhead_cycles = 60;
  template <Real Key>
  static constexpr Index effective_lane_count = std::min<Index>(Packet<Key>::size, 32 / sizeof(Key));

  const T* get_node_bounds(Index node_index) const {
    return bounds_.data() + node_index * 2 * column_count_ * tree_fan_out;
  }
  T& get_lower_bound(Index node_index, Index column, int child) {
    return bounds_[(node_index * column_count_ + column) * 2 * tree_fan_out + child];
  }
  T& get_upper_bound(Index node_index, Index column, int child) {
    return bounds_[((node_index * column_count_ + column) * 2 + 1) * tree_fan_out + child];
  }

  MatrixView<const T> get_leaf(const TreeNode& node, int child) const {
    const Index row_count = node.get_row_count(child);
    return {values_.data() + node.offsets[child] * column_count_, column_count_, row_count, row_count};
  }

  template <class Norm, Real Key, class Visitor>
  NEURITE_INLINE Index search_leaf(const T* query, Visitor& visitor, Index first_position,
                                   MatrixView<const T> leaf) const {
    using P = Packet<Key>;
    constexpr Index packet_count = std::min<Index>(4, 32 / P::size);
    constexpr Index lane_count = packet_count * P::size;
    // Lanes past the leaf's last row read the next column, which is out of bounds only near the end of values_.
    const bool needs_padding = (get_row_count() - first_position - leaf.cols) * column_count_ < lane_count;
    for (Index i = 0; i < leaf.cols; i += lane_count) {
      const Index valid_lane_count = std::min(lane_count, leaf.cols - i);
      P keys[packet_count];
      NEURITE_UNROLL
      for (P& key : keys) key = 0.0;
      MatrixView<const T> block{&leaf(0, i), leaf.rows, valid_lane_count, leaf.stride};
      std::array<T, lane_count * max_tree_columns> padded_block;
      if (needs_padding) [[unlikely]]
        block = copy_with_padding(block, {padded_block.data(), leaf.rows, lane_count, lane_count});
      for (Index j = 0; j < leaf.rows; ++j) {
        const P query_value = query[j];
        NEURITE_UNROLL
        for (Index p = 0; p < packet_count; ++p)
          keys[p] = Norm::add(load_as<Key>(block.row(j) + p * P::size) - query_value, keys[p]);
      }
      Key max_key = visitor.get_max_key();
      if (visitor.needs_only_nearest() &&
          i + lane_count <= leaf.cols) {  // skips rows that a later lane would replace
        P min_keys = max_key;
        NEURITE_UNROLL
        for (const P key : keys) min_keys = min(min_keys, key);
        max_key = min_keys.reduce_min();
      }
      std::array<Key, lane_count> row_keys;
      std::uint64_t mask = 0;
      NEURITE_UNROLL
      for (Index p = 0; p < packet_count; ++p) {
        keys[p].store(&row_keys[p * P::size]);
        mask |= std::uint64_t{get_not_greater_mask(keys[p], P(max_key))} << (p * P::size);
      }
      for (mask &= (std::uint64_t{1} << valid_lane_count) - 1; mask != 0; mask &= mask - 1) {
        const int lane = std::countr_zero(mask);
        visitor.visit_row(row_keys[lane], first_position + i + lane);
      }
    }
    visitor.finish_leaf();
    return leaf_overhead_cycles +
           round_up(leaf.cols, lane_count) * (leaf.rows + 1) * 3 / (2 * effective_lane_count<Key>);
  }

  NEURITE_OUTLINE static MatrixView<const T> copy_with_padding(MatrixView<const T> source,
                                                               MatrixView<T> destination) {
    destination.map().setZero();
    destination.left_cols(source.cols).map() = source.map();
    return destination;
  }

  /// Stores the rows and the bounding box of a leaf. An empty leaf gets a lower bound above its upper bound, so it
  /// is far from every query and does not enlarge its parent's box.
  template <class ReadRow>
  void fill_leaf(Index node_index, int child, const ReadRow& read_row, PaddedMatrix<T>& leaf_buffer) {
    TreeNode& node = partition_.nodes[node_index];
    const Index row_count = node.get_row_count(child);
    const RowId* row_ids = partition_.row_ids.data() + node.offsets[child];
    node.min_row_ids[child] =
        row_count > 0 ? *std::min_element(row_ids, row_ids + row_count) : std::numeric_limits<RowId>::max();
    for (Index i = 0; i < row_count; ++i) read_row(row_ids[i], leaf_buffer.row(i));
    T* column = values_.data() + node.offsets[child] * column_count_;
    for (Index j = 0; j < column_count_; ++j, column += row_count) {
      T min_value = max_finite<T>;
      T max_value = -max_finite<T>;
      for (Index i = 0; i < row_count; ++i) {
        column[i] = leaf_buffer.row(i)[j];
        min_value = std::min(min_value, column[i]);
        max_value = std::max(max_value, column[i]);
      }
      get_lower_bound(node_index, j, child) = min_value;
      get_upper_bound(node_index, j, child) = max_value;
    }
  }

  /// Sets the bounding box of an internal child to enclose the boxes of its own children.
  void merge_child_bounds(Index node_index, int child) {
    const RowId child_index = partition_.nodes[node_index].children[child];
    partition_.nodes[node_index].min_row_ids[child] = std::ranges::min(partition_.nodes[child_index].min_row_ids);
    for (Index j = 0; j < column_count_; ++j) {
      const T* lower_bounds = &get_lower_bound(child_index, j, 0);
      const T* upper_bounds = &get_upper_bound(child_index, j, 0);
      get_lower_bound(node_index, j, child) = *std::min_element(lower_bounds, lower_bounds + tree_fan_out);
      get_upper_bound(node_index, j, child) = *std::max_element(upper_bounds, upper_bounds + tree_fan_out);
    }
  }

  Index column_count_;
  AlignedVector<T> values_;
  TreePartition partition_;
  AlignedVector<T>
      bounds_;  // for each node and column, the children's 16 lower bounds and then their 16 upper bounds
};

/// The visitor of a tree that stores the rows themselves, whose keys in double are the exact keys.
struct ExactKeyVisitor {
  TopKSelector& selector;
  const RowId* row_ids;

  double get_max_key() const { return selector.get_max_key(); }
  bool needs_only_nearest() const { return selector.get_max_count() == 1; }
  bool can_accept(double key, RowId min_row_id) const { return selector.can_insert({key, min_row_id}); }
  NEURITE_INLINE void visit_row(double key, Index position) const {
    if (key <= get_max_key()) selector.try_insert({key, row_ids[position]});
  }
  static void finish_leaf() {}
};

}  // namespace neurite::inline NEURITE_ABI::detail
