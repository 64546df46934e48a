// The rows of a NeighborIndex, and the data structure that accelerates searches of them.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/search/coordinate_normalizer.hpp"
#include "neurite/detail/search/kd_tree.hpp"
#include "neurite/detail/search/preprocessing.hpp"
#include "neurite/detail/search/projection.hpp"
#include "neurite/detail/search/row_chunk.hpp"
#include "neurite/detail/search/row_scan.hpp"
#include "neurite/detail/search/search_types.hpp"
#include "neurite/detail/search/top_k.hpp"
#include "neurite/search/index_options.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
struct RowStore {
  IndexOptions options;
  Index row_count;
  Index column_count;
  AlignedVector<T> values;             // row-major; empty if the tree stores the rows
  CoordinateNormalizer<T> normalizer;  // set if uses_l2_norm()
  std::optional<KdTree<T>> tree;
  std::optional<ProjectionIndex<T>> projection;

  /// Preprocesses and stores the rows of `x` that `row_indices` lists, or all rows if it is empty.
  RowStore(const MatrixRef<T>& x, std::span<const Index> row_indices, const Scaler<T>& scaler,
           const IndexOptions& index_options);

  bool uses_l2_norm() const { return options.metric == Metric::euclidean || options.metric == Metric::cosine; }
  bool has_accelerator() const { return tree || projection; }
  Index get_data_byte_count() const { return row_count * column_count * Index{sizeof(T)}; }

  /// @pre There is no tree.
  MatrixView<const T> get_rows() const { return {values.data(), row_count, column_count, column_count}; }

  /// Returns the estimated CPU cycles of scan_rows for one query.
  double estimate_row_scan_cycles() const { return static_cast<double>(row_count * (8 + column_count)) / 6; }

  /// Returns the multiplier of the tree's cycle estimates. If the rows exceed the cache, each leaf is a cache miss.
  double get_tree_latency_factor() const { return get_data_byte_count() > last_level_cache_bytes ? 2.5 : 1; }

  /// Searches the tree for a preprocessed query, and returns the tree's estimate of the CPU cycles.
  Index search_tree(const T* query, TopKSelector& selector) const;

  /// Calls callback(RowChunk) with at most `max_chunk_rows` rows at a time. It may stop once it has passed
  /// `required_row_count` rows.
  template <class Callback>
  void for_each_chunk(Index max_chunk_rows, const Callback& callback,
                      Index required_row_count = std::numeric_limits<Index>::max()) const {
    if (!tree) {
      for (Index first = 0; first < std::min(row_count, required_row_count); first += max_chunk_rows)
        callback(RowChunk<T>{get_rows().middle_rows(first, std::min(max_chunk_rows, row_count - first)), nullptr,
                             first});
      return;
    }
    PaddedMatrix<T> chunk_values(max_chunk_rows, column_count);
    std::vector<RowId> row_ids;
    const auto flush_chunk = [&] {
      callback(RowChunk<T>{chunk_values.view().middle_rows(0, std::ssize(row_ids)), row_ids.data()});
      row_ids.clear();
    };
    tree->for_each_leaf([&](Index first_position, MatrixView<const T> leaf) {
      for (Index i = 0; i < leaf.cols; ++i) {
        T* row = chunk_values.row(std::ssize(row_ids));
        for (Index j = 0; j < leaf.rows; ++j) row[j] = leaf(j, i);
        row_ids.push_back(tree->get_row_ids()[first_position + i]);
        if (std::ssize(row_ids) == max_chunk_rows) flush_chunk();
      }
      required_row_count -= leaf.cols;
      return required_row_count > 0;
    });
    flush_chunk();
  }

 private:
  void check_options() const;

  // read_row(i, destination) writes preprocessed row i, padded to whole packets.
  template <class ReadRow>
  void load_values(const ReadRow& read_row);
  template <class ReadRow>
  bool is_tree_faster_than_scan(const ReadRow& read_row) const;
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/search/row_store_impl.hpp"
#endif
