/// @file
/// Exact nearest-neighbor search.
#pragma once

#include <span>
#include <vector>

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/search/search_types.hpp"
#include "neurite/search/index_options.hpp"
#include "neurite/search/ranking_key.hpp"

namespace neurite::inline NEURITE_ABI {

/// The result of a k-nearest-neighbor search. Each query has one row, nearest neighbor first; ties go to the lower
/// row index.
template <Real T>
struct Neighbors {
  Matrix<Index> indices;  ///< The indices of the stored rows, query_count x k.
  Matrix<T> distances;    ///< Their distances from the query, query_count x k.
};

/// One result of a radius search.
template <Real T>
struct Neighbor {
  Index index;  ///< The index of the stored row.
  T distance;   ///< Its distance from the query.
};

/// An immutable index for exact nearest-neighbor search. It stores a copy of the rows, which copies of the index
/// share. Any number of threads may search concurrently.
template <Real T>
class NeighborIndex {
 public:
  using Scalar = T;  ///< The type of the stored values and of the distances.

  /// Builds an index of the rows of `x`.
  /// @param x        The rows to store, row_count x column_count.
  /// @param options  The metric and the search method.
  /// @throws Error if `x` is empty or not finite, or the method does not support the metric or the column
  ///         count; for the cosine metric, if a row is all zeros; for the others, if a magnitude exceeds 1e150.
  explicit NeighborIndex(const MatrixRef<T>& x, const IndexOptions& options = {});

  /// Builds an index of the rows of `x` that `row_indices` lists, or of all rows if it is empty, transformed by
  /// `scaler`. The scaler is not applied to queries.
  NeighborIndex(const MatrixRef<T>& x, std::span<const Index> row_indices, const Scaler<T>& scaler,
                const IndexOptions& options);

  /// Returns the number of stored rows.
  Index row_count() const;

  /// Returns the number of values in a row or query.
  Index column_count() const;

  /// Returns the options that the index was constructed with.
  auto options(this auto&& self) -> detail::ViewOrCopy<decltype(self), const IndexOptions&> {
    return self.options_;
  }

  /// Returns the data structure that was built, which is never SearchMethod::automatic.
  SearchMethod method() const;

  /// Returns the memory that the index uses, in bytes, including the stored rows.
  Index get_byte_count() const;

  /// Returns a copy of the stored rows in their original order. For the cosine metric they have unit length.
  Matrix<T> get_stored_rows() const;

  /// Finds the `k` nearest stored rows of each query.
  /// @param queries  One query per row, query_count x column_count().
  /// @param k        The number of neighbors, in [1, row_count()].
  /// @throws Error if `k` is out of range, or a query has the wrong size or would be rejected as a stored row.
  Neighbors<T> search(const MatrixRef<T>& queries, Index k) const;

  /// Finds the `k` nearest neighbors of each stored row, excluding the row itself.
  /// @throws Error if `k` is not in [1, row_count() - 1].
  Neighbors<T> search_stored(Index k) const;

  /// Returns, for each query, the stored rows at a distance of at most `radius`, nearest first.
  /// @throws Error if `radius` is negative or not finite, or a query is invalid as for search().
  std::vector<std::vector<Neighbor<T>>> search_radius(const MatrixRef<T>& queries, T radius) const;

  /// @cond INTERNAL
  const detail::RowStore<T>& get_store() const& { return *store_; }
  const detail::RowStore<T>& get_store() const&& = delete;

  /// Calls `callback` for each stored row with its `neighbor_count` nearest rows, which may include the row itself.
  void for_each_stored_row_neighbors(Index neighbor_count, const detail::NeighborCallback& callback) const;

  /// Throws unless `k` is in [1, candidate_count].
  static void check_k(Index k, Index candidate_count);
  /// @endcond

 private:
  T get_distance(const detail::Candidate& candidate) const;

  /// Fills row `query` of `result` with the leading `candidates`, except the stored row `excluded_row`.
  void write_neighbors(std::span<const detail::Candidate> candidates, Index query, Index excluded_row,
                       Neighbors<T>& result) const;

  IndexOptions options_;
  detail::SharedState<detail::RowStore<T>> store_;
  detail::SharedState<Scaler<T>> identity_scaler_;
};

/// Deduces a float index from float rows, and a double index from any others.
template <Dense X>
NeighborIndex(const X&) -> NeighborIndex<RealOf<X>>;

/// Deduces a float index from float rows, and a double index from any others.
template <Dense X>
NeighborIndex(const X&, const IndexOptions&) -> NeighborIndex<RealOf<X>>;

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/search/neighbor_index_impl.hpp"
#endif
