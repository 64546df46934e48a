// Definitions for search/neighbor_index.hpp.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/search/distance_keys.hpp"
#include "neurite/detail/search/row_store.hpp"
#include "neurite/detail/search/searcher.hpp"
#include "neurite/search/neighbor_index.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
NeighborIndex<T>::NeighborIndex(const MatrixRef<T>& x, const IndexOptions& options)
    : NeighborIndex(x, {}, Scaler<T>(std::max<Index>(x.cols(), 1)), options) {}

template <Real T>
NeighborIndex<T>::NeighborIndex(const MatrixRef<T>& x, std::span<const Index> row_indices, const Scaler<T>& scaler,
                                const IndexOptions& options)
    : options_(options),
      store_(std::in_place, x, row_indices, scaler, options),
      identity_scaler_(std::in_place, x.cols()) {}

template <Real T>
Index NeighborIndex<T>::row_count() const {
  return store_->row_count;
}

template <Real T>
Index NeighborIndex<T>::column_count() const {
  return store_->column_count;
}

template <Real T>
SearchMethod NeighborIndex<T>::method() const {
  if (store_->tree) return SearchMethod::tree;
  return store_->projection ? SearchMethod::projection : SearchMethod::scan;
}

template <Real T>
Index NeighborIndex<T>::get_byte_count() const {
  if (store_->tree) return store_->tree->get_byte_count();
  return store_->get_data_byte_count() + (store_->projection ? store_->projection->get_byte_count() : 0);
}

template <Real T>
Matrix<T> NeighborIndex<T>::get_stored_rows() const {
  constexpr Index chunk_row_count = 256;
  Matrix<T> result(row_count(), column_count());
  store_->for_each_chunk(chunk_row_count, [&](const detail::RowChunk<T>& chunk) {
    for (Index i = 0; i < chunk.values.rows; ++i) result.row(chunk.get_row_id(i)) = chunk.values.map().row(i);
  });
  return result;
}

template <Real T>
Neighbors<T> NeighborIndex<T>::search(const MatrixRef<T>& queries, Index k) const {
  constexpr Index no_excluded_row = -1;
  check_k(k, row_count());
  Neighbors<T> result{Matrix<Index>(queries.rows(), k), Matrix<T>(queries.rows(), k)};
  detail::search_batch(*store_, *identity_scaler_, queries, {k}, [&](Index query, auto candidates) {
    write_neighbors(candidates, query, no_excluded_row, result);
  });
  return result;
}

template <Real T>
Neighbors<T> NeighborIndex<T>::search_stored(Index k) const {
  check_k(k, row_count() - 1);
  Neighbors<T> result{Matrix<Index>(row_count(), k), Matrix<T>(row_count(), k)};
  for_each_stored_row_neighbors(k + 1,
                                [&](Index row, auto candidates) { write_neighbors(candidates, row, row, result); });
  return result;
}

template <Real T>
std::vector<std::vector<Neighbor<T>>> NeighborIndex<T>::search_radius(const MatrixRef<T>& queries, T radius) const {
  constexpr double max_radius = 1e154;       // its square is finite
  constexpr double rounding_margin = 1e-15;  // relative; covers the conversions between distance and key
  detail::check_non_negative("radius", static_cast<double>(radius));
  // The search uses a slightly larger radius, and its results are filtered by the distance that is returned.
  const auto radius_bound = static_cast<double>(detail::convert_upper_bound<T>(static_cast<double>(radius)));
  const double widened_radius = std::min(radius_bound, max_radius) * (1 + rounding_margin);
  const detail::SearchLimits limits{row_count(), detail::convert_distance_to_key(options_.metric, widened_radius)};
  std::vector<std::vector<Neighbor<T>>> result(queries.rows());
  detail::search_batch(*store_, *identity_scaler_, queries, limits, [&](Index query, auto candidates) {
    for (const detail::Candidate& candidate : candidates) {
      const T distance = get_distance(candidate);
      if (distance <= radius) result[query].push_back({candidate.row, distance});
    }
  });
  return result;
}

template <Real T>
void NeighborIndex<T>::for_each_stored_row_neighbors(Index neighbor_count,
                                                     const detail::NeighborCallback& callback) const {
  constexpr Index chunk_row_count = 1 << 14;
  store_->for_each_chunk(chunk_row_count, [&](const detail::RowChunk<T>& chunk) {
    // `callback` is captured by value, so that each thread has its own copy.
    detail::search_batch<T>(
        *store_, *identity_scaler_, chunk.values, {neighbor_count},
        [chunk, callback](Index i, auto candidates) { callback(chunk.get_row_id(i), candidates); });
  });
}

template <Real T>
void NeighborIndex<T>::check_k(Index k, Index candidate_count) {
  detail::check_at_least("k", k, 1);
  if (k > candidate_count) {
    detail::throw_detailed_error({.parameter = "k", .value = std::to_string(k)},
                                 "k is {}; expected at most the {} rows that can be neighbors", k, candidate_count);
  }
}

template <Real T>
T NeighborIndex<T>::get_distance(const detail::Candidate& candidate) const {
  return static_cast<T>(detail::convert_key_to_distance(options_.metric, candidate.key));
}

template <Real T>
void NeighborIndex<T>::write_neighbors(std::span<const detail::Candidate> candidates, Index query,
                                       Index excluded_row, Neighbors<T>& result) const {
  Index rank = 0;
  for (const detail::Candidate& candidate : candidates) {
    if (candidate.row == excluded_row || rank == result.indices.cols()) continue;
    result.indices(query, rank) = candidate.row;
    result.distances(query, rank) = get_distance(candidate);
    ++rank;
  }
}

#ifdef NEURITE_COMPILED
template class NeighborIndex<float>;
template class NeighborIndex<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI
