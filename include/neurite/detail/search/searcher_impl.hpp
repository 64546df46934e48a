// Definitions for detail/search/searcher.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/search/row_scan.hpp"
#include "neurite/detail/search/searcher.hpp"
#include "neurite/detail/search/tiled_scan.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
Searcher<T>::Searcher(const RowStore<T>& store, const SearchLimits& limits, Index capacity)
    : store_(&store),
      k_(limits.is_radius_search() ? 0 : limits.max_count),
      queries_(capacity, store.column_count),
      selectors_(capacity, TopKSelector(limits)) {
  if (store.projection) projector_.emplace(*store.projection, std::min(capacity, samples_per_block<float>));
}

template <Real T>
void Searcher<T>::search_queries(Index query_count) {
  for (Index i = 0; i < query_count; ++i) selectors_[i].clear();
  const Index searched_count = search_individually(query_count);
  if (searched_count == query_count) return;
  dispatch_norm(store_->options.metric,
                [&]<class Norm>(Norm) { search_tiled<Norm>(searched_count, query_count - searched_count); });
}

template <Real T>
Index Searcher<T>::search_individually(Index query_count) {
  // A few expensive queries may be outliers, so the accelerator may exceed the scan's cost by this many queries.
  constexpr Index allowance_query_count = 3;
  const RowStore<T>& store = *store_;
  if (!store.has_accelerator() && query_count > 1 &&
      store.estimate_row_scan_cycles() > static_cast<double>(store.row_count) * estimate_pair_cycles(query_count))
    return 0;
  const bool can_fall_back = store.has_accelerator() && store.options.method == SearchMethod::automatic;
  double elapsed_cycles = 0;
  double cycles_per_scan = 0;
  for (Index i = 0; i < query_count; ++i) {
    if (can_fall_back && query_count - i > 1) {
      const auto is_over_budget = [&] {
        return elapsed_cycles > static_cast<double>(i + allowance_query_count) * cycles_per_scan;
      };
      if (i == 0 || is_over_budget()) cycles_per_scan = estimate_tiled_scan_cycles(query_count - i);
      if (is_over_budget()) return i;
    }
    if (store.tree) {
      elapsed_cycles += store.get_tree_latency_factor() *
                        static_cast<double>(store.search_tree(get_query_buffer(i), selectors_[i]));
    } else if (store.projection) {
      const Index index_in_block = i % samples_per_block<float>;
      if (index_in_block == 0) {
        projector_->project_rows(
            *store.projection, store.normalizer,
            queries_.view().middle_rows(i, std::min(samples_per_block<float>, query_count - i)));
      }
      elapsed_cycles += static_cast<double>(store.projection->search(
          store.get_rows(), store.normalizer, get_query_buffer(i), *projector_, index_in_block, selectors_[i]));
    } else {
      dispatch_norm(store.options.metric, [&]<class Norm>(Norm) {
        scan_rows<Norm>(store.get_rows(), get_query_buffer(i), selectors_[i]);
      });
    }
  }
  return query_count;
}

template <Real T>
template <class Norm>
void Searcher<T>::search_tiled(Index first_query, Index query_count) {
  TiledScan<T, Norm> scan(store_->normalizer, queries_.view().middle_rows(first_query, query_count),
                          std::span(selectors_).subspan(first_query));
  if (should_defer_exact_keys()) scan.defer_exact_keys(store_->get_rows(), k_);
  const Index chunk_row_count = scan.get_chunk_row_count(store_->column_count);
  const auto scan_chunk = [&](const RowChunk<T>& chunk) { scan.scan_chunk(chunk); };
  if (const Index prepass_row_count = get_prepass_row_count(query_count); prepass_row_count > 0) {
    scan.begin_prepass(std::min(prepass_row_count, prepass_groups_per_neighbor * k_));
    store_->for_each_chunk(chunk_row_count, scan_chunk, prepass_row_count);
    scan.end_prepass(k_);
  }
  store_->for_each_chunk(chunk_row_count, scan_chunk);
  scan.flush_deferred();
}

/// Returns whether the exact keys are expensive enough to defer.
template <Real T>
bool Searcher<T>::should_defer_exact_keys() const {
  constexpr Index min_column_count = 64;
  constexpr Index min_neighbor_value_count = 4000;
  constexpr Index column_count_limit = 1 << 20;  // keeps the relative rounding margin well below 1
  const Index column_count = store_->column_count;
  return store_->uses_l2_norm() && column_count >= min_column_count &&
         k_ * column_count >= min_neighbor_value_count && column_count < column_count_limit;
}

/// Returns the cycles for one pair of a row and a query: the microkernel, and the amortized preparation of the row.
template <Real T>
double Searcher<T>::estimate_pair_cycles(Index query_count) const {
  const auto column_count = static_cast<double>(store_->column_count);
  const Index lane_count = store_->uses_l2_norm() ? Packet<float>::size : Packet<T>::size;
  const double packet_count = static_cast<double>(ceil_div(query_count, lane_count)) + 0.7;
  const double cycles_per_packet_step = store_->uses_l2_norm() ? 0.55 : 1.1;
  const double kernel_cycles = packet_count * (column_count + 3) * cycles_per_packet_step;
  const double cycles_per_value = store_->tree ? 1.5 : 0.3;  // a tree's leaves must be transposed
  const double preparation_cycles = 12 + column_count * cycles_per_value;
  return (kernel_cycles + preparation_cycles) / static_cast<double>(query_count);
}

/// Returns the cycles for k rows to pass the threshold and be inserted.
template <Real T>
double Searcher<T>::estimate_insertion_cycles() const {
  if (should_defer_exact_keys()) return static_cast<double>(k_ * 120);
  return static_cast<double>(k_ * (280 + std::min<Index>(k_, 128) + store_->column_count)) / 2;
}

/// Returns the number of rows in the prepass, or 0 for no prepass. Doubling it saves k log(2) insertions, so the
/// optimal prepass costs as much as k insertions.
template <Real T>
Index Searcher<T>::get_prepass_row_count(Index query_count) const {
  const double cycles_per_row = estimate_pair_cycles(query_count) + 0.2;
  const auto row_count = static_cast<Index>(
      std::min(estimate_insertion_cycles() / cycles_per_row, static_cast<double>(store_->row_count)));
  return row_count >= prepass_groups_per_neighbor * k_ ? row_count : 0;
}

/// Returns the cycles per query, excluding the k insertions that every method performs.
template <Real T>
double Searcher<T>::estimate_tiled_scan_cycles(Index query_count) const {
  const auto row_count = static_cast<double>(store_->row_count);
  const auto prepass_row_count = static_cast<double>(get_prepass_row_count(query_count));
  const double evictions_per_neighbor =
      std::log(row_count / std::max({prepass_row_count, static_cast<double>(k_), 1.0}));
  return (row_count + prepass_row_count) * estimate_pair_cycles(query_count) +
         evictions_per_neighbor * estimate_insertion_cycles();
}

template <Real T>
std::vector<Index> order_queries_by_locality(const RowStore<T>& store, const Scaler<T>& scaler,
                                             const MatrixRef<T>& queries) {
  constexpr Index max_cached_bytes = 1 << 20;
  constexpr Index min_query_count = 512;
  constexpr Index bucket_count = 4096;
  constexpr Index block_size = 256;
  if (store.get_data_byte_count() <= max_cached_bytes || queries.rows() < min_query_count ||
      !store.has_accelerator())
    return {};

  // Counting sort by the position of the leaf that each query visits first.
  std::vector<std::uint16_t> buckets(queries.rows());
  const Index operations_per_query = 2000 + 16 * store.column_count;
  const auto make_buffers = [&] {
    return std::pair(PaddedMatrix<T>(1, store.column_count), PaddedMatrix<float>(1, store.column_count));
  };
  for_each_block(
      queries.rows(), block_size, operations_per_query, make_buffers, [&](Index first, Index count, auto& buffers) {
        T* query = buffers.first.row(0);
        float* normalized_query = buffers.second.row(0);
        for (Index i = first; i < first + count; ++i) {
          preprocess_row(scaler, store.options.metric, queries.read_row(i, query), query, i);
          const Index position =
              store.tree ? store.tree->find_leaf_position(query)
                         : store.projection->find_leaf_position(store.normalizer, query, normalized_query);
          buckets[i] = static_cast<std::uint16_t>(position * bucket_count / (store.row_count + 1));
        }
      });
  std::vector<Index> next_positions(bucket_count + 1);
  for (const Index bucket : buckets) ++next_positions[bucket + 1];
  std::partial_sum(next_positions.begin(), next_positions.end(), next_positions.begin());
  std::vector<Index> order(queries.rows());
  for (Index i = 0; i < queries.rows(); ++i) {
    order[next_positions[buckets[i]]] = i;
    ++next_positions[buckets[i]];
  }
  return order;
}

/// How search_batch divides its queries into tasks.
struct QueryBlocking {
  Index block_size;
  Index operations_per_query;
};

/// Returns blocks whose queries and results fit in the L2 cache, with the same number of blocks for each thread.
template <Real T>
QueryBlocking plan_query_blocks(const RowStore<T>& store, const SearchLimits& limits, Index query_count) {
  constexpr Index cache_value_count = 150'000;
  constexpr Index min_block_size = 16;
  constexpr Index assumed_radius_result_count = 16;
  constexpr Index assumed_tree_visit_count = 2000;
  constexpr Index operations_per_result = 2000;
  const Index result_count = limits.is_radius_search() ? assumed_radius_result_count : limits.max_count;
  // Only the tiled scan is faster with large blocks, and a tree of few columns is unlikely to fall back to it.
  const Index max_useful_size = store.tree && store.column_count <= 4 ? 64 : 2048;
  const Index max_block_size = std::clamp<Index>(cache_value_count / (store.column_count + 4 * result_count),
                                                 min_block_size, max_useful_size);
  const Index visited_row_count =
      store.tree ? std::min(store.row_count, assumed_tree_visit_count) : store.row_count;
  const Index operations_per_query =
      visited_row_count * (store.column_count + 16) + operations_per_result * result_count;
  const Index block_count =
      round_up(ceil_div(query_count, max_block_size), choose_thread_count(query_count, operations_per_query));
  Index block_size = ceil_div(query_count, block_count);
  if (block_size > min_block_size) {
    const Index alignment = block_size > 256 ? 64 : 16;  // whole packets of queries
    block_size = std::min(round_up(block_size, alignment), query_count);
  }
  return {block_size, operations_per_query};
}

template <Real T>
void search_batch(const RowStore<T>& store, const Scaler<T>& scaler, const MatrixRef<T>& queries,
                  const SearchLimits& limits, const NeighborCallback& callback) {
  check_column_count("x", queries.rows(), queries.cols(), store.column_count);
  if (queries.rows() == 0) return;
  const QueryBlocking blocking = plan_query_blocks(store, limits, queries.rows());
  const std::vector<Index> order = order_queries_by_locality(store, scaler, queries);
  const auto make_workspace = [&] { return std::pair(Searcher<T>(store, limits, blocking.block_size), callback); };
  const auto search_block = [&](Index first, Index count, auto& workspace) {
    Searcher<T>& searcher = workspace.first;
    const NeighborCallback& thread_callback = workspace.second;
    const auto get_query_index = [&](Index i) { return order.empty() ? first + i : order[first + i]; };
    for (Index i = 0; i < count; ++i) {
      const Index query_index = get_query_index(i);
      T* buffer = searcher.get_query_buffer(i);
      preprocess_row(scaler, store.options.metric, queries.read_row(query_index, buffer), buffer, query_index);
    }
    searcher.search_queries(count);
    for (Index i = 0; i < count; ++i) thread_callback(get_query_index(i), searcher.get_neighbors(i));
  };
  for_each_block(queries.rows(), blocking.block_size, blocking.operations_per_query, make_workspace, search_block);
}

#ifdef NEURITE_COMPILED
template class Searcher<float>;
template class Searcher<double>;
template std::vector<Index> order_queries_by_locality(const RowStore<float>&, const Scaler<float>&,
                                                      const MatrixRef<float>&);
template std::vector<Index> order_queries_by_locality(const RowStore<double>&, const Scaler<double>&,
                                                      const MatrixRef<double>&);
template void search_batch(const RowStore<float>&, const Scaler<float>&, const MatrixRef<float>&,
                           const SearchLimits&, const NeighborCallback&);
template void search_batch(const RowStore<double>&, const Scaler<double>&, const MatrixRef<double>&,
                           const SearchLimits&, const NeighborCallback&);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
