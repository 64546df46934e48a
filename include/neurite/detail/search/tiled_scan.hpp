// Compares a block of queries with every row in the register-tiled microkernel, with the top-k selection fused in.
// The kernel is vectorized over queries and computes a score for each pair of a row and a query. Each query has a
// threshold, and only a row whose score is within it gets its exact key.
//
// For the L2 norm the score is |x|^2 / 2 - x . q in normalized coordinates. Rounding, including that of the
// centering, changes |x - q|^2 by less than margin (|x|^2 + |q|^2), with margin = (2 column_count + 16) epsilon.
// Both squared norms are therefore reduced by that fraction, which makes the score a lower bound. For other norms
// the score is the key, summed in T.
//
// Prepass: a threshold that starts at infinity admits about k log(row_count / k) rows. A prepass over some rows
// computes upper bounds, with the squared norms increased by the margin, and keeps the minimum of each of a few
// groups of rows. The k-th smallest minimum bounds the threshold.
//
// Deferral: the exact key of a long row is expensive, and most admitted rows are evicted later. Admitted rows can
// therefore be deferred with both bounds. The k-th smallest upper bound then bounds the threshold, and only the
// rows that remain at the end get their exact keys.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/kernels/microkernel.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/kernels/transpose.hpp"
#include "neurite/detail/search/coordinate_normalizer.hpp"
#include "neurite/detail/search/distance_keys.hpp"
#include "neurite/detail/search/row_chunk.hpp"
#include "neurite/detail/search/top_k.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The prepass has this many groups for each of the k neighbors.
inline constexpr Index prepass_groups_per_neighbor = 4;

template <Real T, class Norm>
class TiledScan {
  static constexpr bool uses_dot_products = std::same_as<Norm, SquaredL2Norm>;
  using Score = std::conditional_t<uses_dot_products, float, T>;
  using P = Packet<Score>;

 public:
  /// Returns the most rows that scan_chunk accepts: whole tiles, which stay in the L1 cache for all the queries.
  static Index get_chunk_row_count(Index column_count) {
    return tile_height_multiple * std::clamp<Index>(256 / column_count, 1, 16);
  }

  /// `selectors` has an element for each query.
  TiledScan(const CoordinateNormalizer<T>& normalizer, MatrixView<const T> queries,
            std::span<TopKSelector> selectors)
      : normalizer_(normalizer),
        queries_(queries),
        selectors_(selectors),
        query_panels_(ceil_div(queries.rows, samples_per_block<Score>) * get_padded_size<Score>(queries.cols),
                      samples_per_block<Score>),
        normalized_rows_(std::max(get_chunk_row_count(queries.cols), samples_per_block<Score>), queries.cols),
        half_squared_norms_(normalized_rows_.rows()),
        query_squared_norms_(queries.rows),
        thresholds_(round_up(queries.rows, samples_per_block<Score>), -max_finite<Score>),
        max_thresholds_(queries.rows, make_infinity<Score>()) {
    for (Index first = 0; first < queries.rows; first += samples_per_block<Score>) {
      const Index count = std::min(samples_per_block<Score>, queries.rows - first);
      for (Index i = 0; i < count; ++i) {
        if constexpr (uses_dot_products) {
          query_squared_norms_[first + i] =
              normalizer.normalize_query(queries.row(first + i), normalized_rows_.row(i));
          normalized_rows_.view().map().row(i) *= -1;
        } else {
          std::copy_n(queries.row(first + i), queries.cols, normalized_rows_.row(i));
        }
        update_threshold(first + i);
      }
      transpose<Score>(normalized_rows_.view().middle_rows(0, count), get_query_panel(first));
    }
  }

  /// Defers the exact keys until flush_deferred(). `all_rows` is indexed by RowId.
  /// @pre Norm is SquaredL2Norm.
  void defer_exact_keys(MatrixView<const T> all_rows, Index k) {
    all_rows_ = all_rows;
    k_ = k;
    deferred_.resize(queries_.rows);
    query_as_double_.resize(queries_.cols);
  }

  void flush_deferred() {
    for (Index query = 0; query < std::ssize(deferred_); ++query) {
      prune_deferred(query);
      insert_deferred(query);
    }
  }

  /// Until end_prepass(), scan_chunk only records the minimum score of each group.
  void begin_prepass(Index group_count) {
    group_minima_ = PaddedMatrix<Score>(group_count, std::ssize(thresholds_));
    group_minima_.view().map().setConstant(max_finite<Score>);
  }

  /// Bounds each threshold by a score that the minima of at least `k` groups do not exceed. It is found by
  /// bisection, vectorized over queries.
  void end_prepass(Index k) {
    constexpr int bisection_steps = 9;
    const PaddedMatrix<Score> minima = std::exchange(group_minima_, {});
    for (Index first = 0; first < queries_.rows; first += P::size) {
      P low = max_finite<Score>;
      P high = -max_finite<Score>;
      for (Index group = 0; group < minima.rows(); ++group) {
        low = min(low, P::load(minima.row(group) + first));
        high = max(high, P::load(minima.row(group) + first));
      }
      for (int iteration = 0; iteration < bisection_steps; ++iteration) {
        const P midpoint = madd(low, 0.5, high * 0.5);
        P count_within = 0.0;
        for (Index group = 0; group < minima.rows(); ++group)
          count_within += if_less(midpoint, P::load(minima.row(group) + first), 0.0, 1.0);
        low = if_less(count_within, static_cast<double>(k), midpoint, low);
        high = if_less(count_within, static_cast<double>(k), high, midpoint);
      }
      std::array<Score, P::size> upper_bounds;
      high.store(upper_bounds.data());
      for (Index i = 0; i < std::min(P::size, queries_.rows - first); ++i)
        bound_threshold(first + i, static_cast<double>(upper_bounds[i]));
    }
  }

  void scan_chunk(const RowChunk<T>& chunk) {
    chunk_ = chunk;
    const MatrixView<const T> rows = chunk.values;
    MatrixView<const Score> operand;
    if constexpr (uses_dot_products) {
      const auto norm_factor = static_cast<float>((is_in_prepass() ? 1 + get_margin() : 1 - get_margin()) / 2);
      for (Index i = 0; i < rows.rows; ++i)
        half_squared_norms_[i] = norm_factor * normalizer_.normalize_row(rows.row(i), normalized_rows_.row(i));
      operand = normalized_rows_.view().middle_rows(0, rows.rows);
    } else {
      operand = rows;
    }
    for (first_query_ = 0; first_query_ < queries_.rows; first_query_ += samples_per_block<Score>) {
      run_microkernel<Score>(make_operand(operand), get_query_panel(first_query_), *this);
    }
    scanned_row_count_ += rows.rows;
  }

  // The microkernel interface.

  template <class Accumulators>
  NEURITE_INLINE void start(Accumulators& tile) const {
    const Score* initial_scores = half_squared_norms_.data();
    tile.for_each([&](Index i, Index, P& score)
                      NEURITE_INLINE_LAMBDA { score = uses_dot_products ? initial_scores[i] : Score{0}; });
  }

  static NEURITE_INLINE P step(P row_value, P query_values, P sum) {
    if constexpr (uses_dot_products) return madd(row_value, query_values, sum);
    return Norm::add(row_value - query_values, sum);
  }

  template <int Height, int Width>
  NEURITE_INLINE void finish(Tile<Score, Height, Width>& tile) {
    const Score* thresholds = thresholds_.data() + first_query_ + tile.col;
    std::uint64_t query_mask = 0;
    NEURITE_UNROLL
    for (int c = 0; c < Width; ++c) {
      P min_scores = tile.accumulators[0][c];
      NEURITE_UNROLL
      for (int r = 1; r < Height; ++r) min_scores = min(min_scores, tile.accumulators[r][c]);
      query_mask |= std::uint64_t{get_not_greater_mask(min_scores, P::load(thresholds + c * P::size))}
                    << (c * P::size);
    }
    if (query_mask == 0) [[likely]]
      return;
    Score score_buffer[Height][samples_per_block<Score>];
    tile.for_each([&](Index i, Index j, P& score)
                      NEURITE_INLINE_LAMBDA { score.store(&score_buffer[i - tile.row][j - tile.col]); });
    const MatrixView<const Score> scores{score_buffer[0], Height, Width * P::size, samples_per_block<Score>};
    if (is_in_prepass()) {
      update_group_minima(scores, tile.row, first_query_ + tile.col);
    } else {
      collect_candidates(scores, tile.row, first_query_ + tile.col, query_mask);
    }
  }

 private:
  struct DeferredCandidate {
    Score lower_bound;
    Score upper_bound;
    RowId row;
  };

  double get_margin() const {
    return static_cast<double>(2 * queries_.cols + 16) * static_cast<double>(epsilon<float>);
  }

  bool is_in_prepass() const { return group_minima_.rows() > 0; }

  MatrixView<Score> get_query_panel(Index first_query) {
    return query_panels_.view()
        .middle_rows(first_query / samples_per_block<Score> * get_padded_size<Score>(queries_.cols), queries_.cols)
        .left_cols(std::min(samples_per_block<Score>, queries_.rows - first_query));
  }

  void update_threshold(Index query) {
    const double max_key = selectors_[query].get_max_key();
    const Score threshold =
        compute_threshold(query, uses_dot_products ? normalizer_.normalize_key(max_key) : max_key);
    thresholds_[query] = std::min(max_thresholds_[query], threshold);
  }

  /// Returns the largest score that a row within `max_key` can have. For the L2 norm, `max_key` is a squared
  /// distance in normalized coordinates.
  Score compute_threshold(Index query, double max_key) const {
    if constexpr (!uses_dot_products) return get_key_threshold<Score>(max_key, queries_.cols);
    const double squared_norm = query_squared_norms_[query];
    const bool can_filter = squared_norm >= 0 && get_margin() < 0.5;
    return convert_upper_bound<Score>(can_filter
                                          ? max_key / 2 * (1 + get_margin()) - squared_norm / 2 * (1 - get_margin())
                                          : max_finite<double> / 2);
  }

  /// Lowers the threshold, given that at least k rows have upper bounds of at most `score`.
  void bound_threshold(Index query, double score) {
    if (score > static_cast<double>(max_finite<Score>) / 4) return;
    const double max_key =
        uses_dot_products
            ? std::max(2 * score + query_squared_norms_[query] * (1 + get_margin()), 0.0) * (1 + get_margin()) +
                  2 * normalizer_.normalize_key(0)
            : static_cast<double>(get_key_threshold<Score>(score, queries_.cols));
    max_thresholds_[query] = std::min(max_thresholds_[query], compute_threshold(query, max_key));
    update_threshold(query);
  }

  /// Rows are assigned to the groups in round-robin order.
  NEURITE_OUTLINE void update_group_minima(MatrixView<const Score> scores, Index first_row, Index first_query) {
    Index group = (scanned_row_count_ + first_row) % group_minima_.rows();
    for (Index r = 0; r < scores.rows; ++r) {
      Score* minima = group_minima_.row(group) + first_query;
      for (Index j = 0; j < scores.cols; j += P::size)
        min(P::load(minima + j), P::load(&scores(r, j))).store(minima + j);
      group = group + 1 < group_minima_.rows() ? group + 1 : 0;
    }
  }

  /// For each query in `query_mask`, inserts or defers the rows of a tile whose scores are within the threshold.
  NEURITE_OUTLINE void collect_candidates(MatrixView<const Score> scores, Index first_row, Index first_query,
                                          std::uint64_t query_mask) {
    for (; query_mask != 0; query_mask &= query_mask - 1) {
      const int lane = std::countr_zero(query_mask);
      const Index query = first_query + lane;
      unsigned row_mask = 0;
      for (Index r = 0; r < scores.rows; ++r) row_mask |= (scores(r, lane) <= thresholds_[query] ? 1U : 0U) << r;
      for (; row_mask != 0; row_mask &= row_mask - 1) {
        const Index row = first_row + std::countr_zero(row_mask);
        const RowId row_id = chunk_.get_row_id(row);
        if (deferred_.empty()) {
          selectors_[query].try_insert(
              {compute_exact_key<Norm>(chunk_.values.row(row), queries_.row(query), chunk_.values.cols), row_id});
        } else {
          defer_candidate(query, scores(row - first_row, lane), half_squared_norms_[row], row_id);
        }
      }
      if (query < queries_.rows && deferred_.empty()) update_threshold(query);
    }
  }

  void defer_candidate(Index query, Score lower_bound, Score half_squared_norm, RowId row) {
    // The bounds differ by margin |x|^2, and half_squared_norm is (1 - margin) |x|^2 / 2; 2.1 is 2 with slack.
    const double bound_gap = 2.1 * get_margin() * static_cast<double>(half_squared_norm) / (1 - get_margin());
    std::vector<DeferredCandidate>& candidates = deferred_[query];
    candidates.push_back(
        {lower_bound, convert_upper_bound<Score>(static_cast<double>(lower_bound) + bound_gap), row});
    const Index max_count_before_pruning = 2 * k_ + 8;
    if (std::ssize(candidates) < max_count_before_pruning) return;
    prune_deferred(query);
    // If many remain, their bounds overlap, and only the exact keys can separate them.
    const Index max_count_after_pruning = k_ + k_ / 2 + 4;
    if (std::ssize(candidates) > max_count_after_pruning) insert_deferred(query);
  }

  /// Bounds the threshold by the k-th smallest upper bound, and removes the deferred candidates that exceed it.
  NEURITE_OUTLINE void prune_deferred(Index query) {
    std::vector<DeferredCandidate>& candidates = deferred_[query];
    if (std::ssize(candidates) <= k_) return;
    std::nth_element(
        candidates.begin(), candidates.begin() + k_ - 1, candidates.end(),
        [](const DeferredCandidate& a, const DeferredCandidate& b) { return a.upper_bound < b.upper_bound; });
    bound_threshold(query, static_cast<double>(candidates[k_ - 1].upper_bound));
    std::erase_if(candidates, [threshold = thresholds_[query]](const DeferredCandidate& candidate) {
      return candidate.lower_bound > threshold;
    });
  }

  NEURITE_OUTLINE void insert_deferred(Index query) {
    std::copy_n(queries_.row(query), queries_.cols, query_as_double_.data());
    for (const DeferredCandidate& candidate : deferred_[query]) {
      const double key =
          compute_exact_key<Norm>(all_rows_.row(candidate.row), query_as_double_.data(), all_rows_.cols);
      selectors_[query].try_insert({key, candidate.row});
    }
    deferred_[query].clear();
    update_threshold(query);
  }

  const CoordinateNormalizer<T>& normalizer_;
  MatrixView<const T> queries_;
  std::span<TopKSelector> selectors_;
  PaddedMatrix<Score>
      query_panels_;  // each block of queries, transposed; for the L2 norm, also normalized and negated
  PaddedMatrix<Score> normalized_rows_;
  AlignedVector<Score> half_squared_norms_;  // of the current chunk, adjusted by the margin
  std::vector<double> query_squared_norms_;
  AlignedVector<Score> thresholds_;
  std::vector<Score> max_thresholds_;  // from the prepass and the deferred candidates
  PaddedMatrix<Score> group_minima_;   // group_count x query_count during the prepass, otherwise empty

  std::vector<std::vector<DeferredCandidate>> deferred_;  // for each query; empty unless exact keys are deferred
  MatrixView<const T> all_rows_;
  Index k_ = 0;
  AlignedVector<double> query_as_double_;

  Index scanned_row_count_ = 0;
  RowChunk<T> chunk_;
  Index first_query_ = 0;  // of the current panel
};

}  // namespace neurite::inline NEURITE_ABI::detail
