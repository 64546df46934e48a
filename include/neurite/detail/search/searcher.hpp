// Searches a RowStore for batches of queries, selecting between its tree or projection and the scan at run time.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/search/distance_keys.hpp"
#include "neurite/detail/search/preprocessing.hpp"
#include "neurite/detail/search/projection.hpp"
#include "neurite/detail/search/row_store.hpp"
#include "neurite/detail/search/search_types.hpp"
#include "neurite/detail/search/top_k.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The workspace for searching up to `capacity` queries at a time. With a capacity of 1, a k-nearest-neighbor
/// search does not allocate.
template <Real T>
class Searcher {
 public:
  Searcher(const RowStore<T>& store, const SearchLimits& limits, Index capacity);

  /// Returns the padded buffer of query i, which the caller fills with preprocess_row.
  T* get_query_buffer(Index i) { return queries_.row(i); }

  /// Searches for the first `query_count` queries.
  void search_queries(Index query_count);

  /// Returns the neighbors of query i, nearest first.
  std::span<const Candidate> get_neighbors(Index i) { return selectors_[i].sort_candidates(); }

 private:
  /// Searches one query at a time while that is cheaper than the tiled scan, and returns the number searched.
  Index search_individually(Index query_count);

  /// Searches the queries [first_query, first_query + query_count) with the tiled scan.
  template <class Norm>
  void search_tiled(Index first_query, Index query_count);

  // The cost model of the tiled scan for `query_count` queries, in CPU cycles.
  bool should_defer_exact_keys() const;
  double estimate_pair_cycles(Index query_count) const;
  double estimate_insertion_cycles() const;
  Index get_prepass_row_count(Index query_count) const;
  double estimate_tiled_scan_cycles(Index query_count) const;

  const RowStore<T>* store_;
  Index k_;  // 0 in a radius search
  PaddedMatrix<T> queries_;
  std::vector<TopKSelector> selectors_;
  std::optional<typename ProjectionIndex<T>::Projector> projector_;
};

/// Returns a permutation of the queries in which consecutive queries read mostly the same stored rows, which
/// improves cache locality. It is empty if reordering would not be faster.
template <Real T>
std::vector<Index> order_queries_by_locality(const RowStore<T>& store, const Scaler<T>& scaler,
                                             const MatrixRef<T>& queries);

/// Preprocesses each row of `queries` with `scaler`, and passes its neighbors to `callback`, in parallel and in an
/// unspecified order.
template <Real T>
void search_batch(const RowStore<T>& store, const Scaler<T>& scaler, const MatrixRef<T>& queries,
                  const SearchLimits& limits, const NeighborCallback& callback);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/search/searcher_impl.hpp"
#endif
