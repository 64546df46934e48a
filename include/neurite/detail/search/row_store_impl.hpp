// Definitions for detail/search/row_store.hpp.
#pragma once

#include <limits>
#include <span>
#include <utility>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/search/distance_keys.hpp"
#include "neurite/detail/search/preprocessing.hpp"
#include "neurite/detail/search/row_store.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
RowStore<T>::RowStore(const MatrixRef<T>& x, std::span<const Index> row_indices, const Scaler<T>& scaler,
                      const IndexOptions& index_options)
    : options(index_options),
      row_count(row_indices.empty() ? x.rows() : std::ssize(row_indices)),
      column_count(x.cols()) {
  check_options();
  const auto read_row = [&](Index i, T* destination) {
    const Index row = row_indices.empty() ? i : row_indices[i];
    preprocess_row(scaler, options.metric, x.read_row(row, destination), destination, row);
  };
  load_values(read_row);
  if (uses_l2_norm()) normalizer = CoordinateNormalizer<T>(get_rows());

  const bool is_automatic = options.method == SearchMethod::automatic;
  const bool is_tree_candidate = column_count <= max_tree_columns && row_count > 2 * max_leaf_rows;
  if (options.method == SearchMethod::tree || (is_automatic && is_tree_candidate)) {
    tree.emplace(std::move(values), column_count, read_row);
    if (!is_automatic || is_tree_faster_than_scan(read_row)) return;
    tree.reset();
    load_values(read_row);
  } else if (options.method == SearchMethod::projection || (is_automatic && uses_l2_norm())) {
    projection = ProjectionIndex<T>::try_build(get_rows(), normalizer, !is_automatic);
  }
}

template <Real T>
Index RowStore<T>::search_tree(const T* query, TopKSelector& selector) const {
  ExactKeyVisitor visitor{selector, tree->get_row_ids().data()};
  return dispatch_norm(options.metric,
                       [&]<class Norm>(Norm) { return tree->template search<Norm, double>(query, visitor); });
}

template <Real T>
void RowStore<T>::check_options() const {
  check_not_empty("x", row_count, column_count);
  if (row_count >= std::numeric_limits<RowId>::max()) {
    throw_detailed_error({.parameter = "x"}, "x has {} rows; expected fewer than {}", row_count,
                         std::numeric_limits<RowId>::max());
  }
  const auto make_details = [](const char* method) {
    return ErrorDetails{.parameter = "method", .value = method, .hints = {{"IndexOptions::method", "automatic"}}};
  };
  if (options.method == SearchMethod::tree && column_count > max_tree_columns) {
    throw_detailed_error(
        make_details("tree"),
        "SearchMethod::tree supports at most {} columns, but x has {}; use SearchMethod::automatic",
        max_tree_columns, column_count);
  }
  if (options.method == SearchMethod::projection && !uses_l2_norm()) {
    throw_detailed_error(
        make_details("projection"),
        "SearchMethod::projection requires the Euclidean or cosine metric; use SearchMethod::automatic");
  }
}

template <Real T>
template <class ReadRow>
void RowStore<T>::load_values(const ReadRow& read_row) {
  values.clear();
  values.reserve(row_count * column_count);
  AlignedVector<T> row(get_padded_size<T>(column_count));
  for (Index i = 0; i < row_count; ++i) {
    read_row(i, row.data());
    values.insert(values.end(), row.begin(), row.begin() + column_count);
  }
}

/// Uses a few stored rows as queries. A tree that visits most of its leaves is slower than a sequential scan.
template <Real T>
template <class ReadRow>
bool RowStore<T>::is_tree_faster_than_scan(const ReadRow& read_row) const {
  constexpr Index max_unprobed_columns = 12;  // with this few columns, the tree is always used
  constexpr Index probe_count = 6;
  constexpr Index typical_k = 8;
  constexpr double scan_insertion_cycles = 12'000;  // for rows that a scan inserts and later evicts, at a typical k
  if (column_count <= max_unprobed_columns) return true;
  AlignedVector<T> query(get_padded_size<T>(column_count));
  TopKSelector selector({typical_k});
  Index cycles = 0;
  for (Index probe = 0; probe < probe_count; ++probe) {
    read_row(probe * row_count / probe_count, query.data());
    selector.clear();
    cycles += search_tree(query.data(), selector);
  }
  return get_tree_latency_factor() * static_cast<double>(cycles) / probe_count <
         estimate_row_scan_cycles() + scan_insertion_cycles;
}

#ifdef NEURITE_COMPILED
template struct RowStore<float>;
template struct RowStore<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
