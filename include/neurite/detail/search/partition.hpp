// The structure of a k-d tree: a permutation of the rows, and nodes that each split a range of it into up to 16
// subranges.
//
// A node has up to four levels of median splits on the column with the largest range, estimated from a sample. Its
// rows are then distributed in one branchless pass. Any splits give a correct tree, because the search uses
// bounding boxes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/search/search_types.hpp"

namespace neurite::inline NEURITE_ABI::detail {

inline constexpr int tree_fan_out = 16;

/// A leaf has about `target_leaf_rows` rows, and at most `max_leaf_rows`.
inline constexpr Index target_leaf_rows = 48;
inline constexpr Index max_leaf_rows = 192;

/// Child c of a node has the positions [offsets[c], offsets[c + 1]).
using ChildOffsets = std::array<RowId, tree_fan_out + 1>;

struct TreeNode {
  ChildOffsets offsets;
  std::array<RowId, tree_fan_out> children;     // the index of a later node, or 0 for a leaf
  std::array<RowId, tree_fan_out> min_row_ids;  // of each child, for breaking ties

  Index get_row_count(int child) const { return offsets[child + 1] - offsets[child]; }
  bool is_leaf(int child) const { return children[child] == 0; }
};

struct TreePartition {
  std::vector<RowId> row_ids;   // the row at each position
  std::vector<TreeNode> nodes;  // in breadth-first order
};

/// Splits the rows of one node. Each thread has its own, so it is aligned against false sharing.
template <Real T>
class alignas(cache_line_bytes) NodeSplitter {
 public:
  explicit NodeSplitter(MatrixView<const T> rows) : rows_(rows) {}

  /// Reorders row_ids[0, count) by child, and returns the offsets of the children in it.
  ChildOffsets split_rows(RowId* row_ids, Index count) {
    // Most nodes are near the leaves, so those get all their levels, and the remainder goes to the nodes above.
    const int remaining_levels =
        std::max<int>(1, std::bit_width(static_cast<std::size_t>((count - 1) / target_leaf_rows)));
    const int level_count =
        std::min(remaining_levels <= max_levels + 1 ? remaining_levels : remaining_levels - max_levels, max_levels);

    Random random(count);
    const Index sample_count = std::min<Index>(count, get_samples_per_child(count) << level_count);
    entries_.clear();
    for (Index i = 0; i < sample_count; ++i)
      entries_.push_back({0, row_ids[(i * count + random.below(count)) / sample_count]});
    select_splits(1, level_count, entries_.data(), sample_count);

    // A batch descends one level at a time, so that consecutive loads are independent.
    constexpr Index batch_size = 256;
    heap_indices_.resize(count);
    for (Index first = 0; first < count; first += batch_size) {
      const Index last = std::min(first + batch_size, count);
      std::fill(heap_indices_.begin() + first, heap_indices_.begin() + last, 1);
      for (int level = 0; level < level_count; ++level)
        descend_one_level(row_ids + first, heap_indices_.data() + first, last - first);
    }

    // Counting sort by child.
    const int first_child_index = 1 << level_count;
    ChildOffsets offsets{};
    for (Index i = 0; i < count; ++i) ++offsets[heap_indices_[i] - first_child_index + 1];
    const Index max_child_rows = count - count / 8 - 1;
    if (std::ranges::max(offsets) > max_child_rows) return split_at_exact_medians(row_ids, count);
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    ChildOffsets next_positions = offsets;
    sorted_row_ids_.resize(count);
    for (Index i = 0; i < count; ++i) {
      RowId& position = next_positions[heap_indices_[i] - first_child_index];
      sorted_row_ids_[position] = row_ids[i];
      ++position;
    }
    std::copy_n(sorted_row_ids_.begin(), count, row_ids);
    return offsets;
  }

 private:
  static constexpr int max_levels = 4;  // log2(tree_fan_out)

  struct Entry {
    T value;
    RowId row;
  };

  static Index get_samples_per_child(Index row_count) {
    if (row_count > 20'000) return 64;
    return row_count > 2000 ? 16 : 5;
  }

  void descend_one_level(const RowId* row_ids, std::uint16_t* heap_indices, Index count) const {
    const MatrixView<const T> rows = rows_;
    for (Index i = 0; i < count; ++i) {
      const int parent = heap_indices[i];
      const bool is_right = rows(row_ids[i], split_columns_[parent]) >= split_values_[parent];
      heap_indices[i] = static_cast<std::uint16_t>(2 * parent + (is_right ? 1 : 0));
    }
  }

  Index find_widest_column(const Entry* entries, Index count) const {
    using P = Packet<T>;
    Index widest_column = 0;
    T max_half_range = -1;
    for_each_packet<T>(rows_.cols, [&](Index j, auto load) NEURITE_INLINE_LAMBDA {
      P low = load(rows_.row(entries[0].row));
      P high = low;
      for (Index i = 1; i < count; ++i) {
        low = min(low, load(rows_.row(entries[i].row)));
        high = max(high, load(rows_.row(entries[i].row)));
      }
      const P half_ranges = high * 0.5 - low * 0.5;
      if (const T half_range = half_ranges.reduce_max(); half_range > max_half_range) {
        max_half_range = half_range;
        widest_column = j + std::countr_zero(get_not_greater_mask(P(half_range), half_ranges));
      }
    });
    return widest_column;
  }

  /// Partitions the entries around the median of the widest column, and returns that column.
  Index partition_at_median(Entry* entries, Index count) const {
    const Index column = find_widest_column(entries, count);
    for (Index i = 0; i < count; ++i) entries[i].value = rows_(entries[i].row, column);
    std::nth_element(entries, entries + count / 2, entries + count, [](const Entry& a, const Entry& b) {
      return a.value < b.value || (a.value == b.value && a.row < b.row);
    });
    return column;
  }

  void select_splits(int heap_index, int level_count, Entry* entries, Index count) {
    if (level_count == 0) return;
    split_columns_[heap_index] = partition_at_median(entries, count);
    split_values_[heap_index] = entries[count / 2].value;
    select_splits(2 * heap_index, level_count - 1, entries, std::max<Index>(count / 2, 1));
    select_splits(2 * heap_index + 1, level_count - 1, entries + count / 2, count - count / 2);
  }

  /// The fallback for rows with so many equal values that splits by value are unbalanced. Ties are broken by row
  /// index.
  ChildOffsets split_at_exact_medians(RowId* row_ids, Index count) {
    entries_.resize(count);
    for (Index i = 0; i < count; ++i) entries_[i].row = row_ids[i];
    ChildOffsets offsets{};
    offsets.fill(static_cast<RowId>(count));
    offsets[0] = 0;
    for (int step = tree_fan_out / 2; step > 0; step /= 2) {
      for (int child = step; child < tree_fan_out; child += 2 * step) {
        const Index size = offsets[child + step] - offsets[child - step];
        const bool should_split = size > target_leaf_rows;
        if (should_split) partition_at_median(entries_.data() + offsets[child - step], size);
        offsets[child] = static_cast<RowId>(offsets[child - step] + (should_split ? size / 2 : size));
      }
    }
    for (Index i = 0; i < count; ++i) row_ids[i] = entries_[i].row;
    return offsets;
  }

  MatrixView<const T> rows_;
  // The splits form a binary heap: the root is at index 1, and the children of i are at 2 i and 2 i + 1.
  std::array<Index, tree_fan_out> split_columns_{};
  std::array<T, tree_fan_out> split_values_{};
  std::vector<Entry> entries_;
  std::vector<std::uint16_t> heap_indices_;  // the position of each row in that heap
  std::vector<RowId> sorted_row_ids_;
};

/// Builds the structure of a k-d tree level by level. The nodes' `min_row_ids` are left zero.
template <Real T>
TreePartition partition_rows(MatrixView<const T> rows) {
  constexpr Index operations_per_row = 200;
  TreePartition tree{std::vector<RowId>(rows.rows), std::vector<TreeNode>(1)};
  std::iota(tree.row_ids.begin(), tree.row_ids.end(), 0);
  tree.nodes[0].offsets[tree_fan_out] = static_cast<RowId>(rows.rows);
  const int thread_count = choose_thread_count(rows.rows, operations_per_row);
  std::vector<NodeSplitter<T>> splitters(thread_count, NodeSplitter<T>(rows));
  for (Index level_begin = 0; level_begin < std::ssize(tree.nodes);) {
    const Index level_end = std::ssize(tree.nodes);
    parallel_for(level_end - level_begin, thread_count, [&](Index task, int thread) {
      TreeNode& node = tree.nodes[level_begin + task];
      const RowId first = node.offsets[0];
      node.offsets = splitters[thread].split_rows(tree.row_ids.data() + first, node.offsets[tree_fan_out] - first);
      for (RowId& offset : node.offsets) offset += first;
    });
    for (Index parent = level_begin; parent < level_end; ++parent) {
      for (int child = 0; child < tree_fan_out; ++child) {
        if (tree.nodes[parent].get_row_count(child) <= max_leaf_rows) continue;
        TreeNode child_node{};
        child_node.offsets[0] = tree.nodes[parent].offsets[child];
        child_node.offsets[tree_fan_out] = tree.nodes[parent].offsets[child + 1];
        tree.nodes[parent].children[child] = static_cast<RowId>(tree.nodes.size());
        tree.nodes.push_back(child_node);
      }
    }
    level_begin = level_end;
  }
  tree.nodes.shrink_to_fit();
  return tree;
}

}  // namespace neurite::inline NEURITE_ABI::detail
