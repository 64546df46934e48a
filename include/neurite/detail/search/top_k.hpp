// Selection of the nearest candidates of one query. The result does not depend on the insertion order.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/search/search_types.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// A short sorted list of candidates. Insertion shifts the later elements with branchless SIMD operations, because
/// the exit of a loop that stopped at the insertion position would be mispredicted.
class SortedCandidateBuffer {
  using P = Packet<double>;

 public:
  static constexpr Index capacity = 4 * P::size;

  void fill(Index count, const Candidate& candidate) {
    for (Index i = 0; i < count; i += P::size) {
      P(candidate.key).store(&keys_[i]);
      P(static_cast<double>(candidate.row)).store(&rows_[i]);
    }
  }

  /// Inserts `candidate` among the first `count` elements, and discards the last of them.
  NEURITE_INLINE void insert(Index count, const Candidate& candidate) {
    const P key = candidate.key;
    const P row = static_cast<double>(candidate.row);
    // Selects `if_true` in the lanes whose (keys, rows) rank after the candidate.
    const auto select_if_after = [&](P keys, P rows, P if_true, P if_false) NEURITE_INLINE_LAMBDA {
      return if_less(key, keys, if_true, if_less(keys, key, if_false, if_less(row, rows, if_true, if_false)));
    };
    P previous_keys = -1.0;  // ranks before every candidate
    P previous_rows = 0.0;
    for (Index i = 0; i < count; i += P::size) {
      const P keys = P::load(&keys_[i]);
      const P rows = P::load(&rows_[i]);
      const P shifted_keys = keys.shift_in(previous_keys);
      const P shifted_rows = rows.shift_in(previous_rows);
      previous_keys = keys;
      previous_rows = rows;
      max(shifted_keys, min(keys, key)).store(&keys_[i]);
      const P replacement_rows = select_if_after(shifted_keys, shifted_rows, shifted_rows, row);
      select_if_after(keys, rows, replacement_rows, rows).store(&rows_[i]);
    }
  }

  Candidate operator[](Index i) const { return {keys_[i], static_cast<RowId>(rows_[i])}; }

 private:
  alignas(sizeof(P)) std::array<double, capacity> keys_{};
  std::array<double, capacity> rows_{};
};

/// Keeps the nearest candidates within the limits: in a SortedCandidateBuffer, a sorted array or a max-heap,
/// depending on their number.
class TopKSelector {
 public:
  /// Only the constructor allocates, except in a radius search.
  explicit TopKSelector(const SearchLimits& limits)
      : limits_(limits),
        candidates_(limits.is_radius_search() ? std::min(limits.max_count, SortedCandidateBuffer::capacity)
                                              : limits.max_count) {}

  /// Must be called before each query.
  void clear() {
    size_ = 0;
    worst_ = {limits_.max_key, std::numeric_limits<RowId>::max()};
    if (uses_simd_buffer()) simd_buffer_.fill(limits_.max_count, worst_);
  }

  Index get_max_count() const { return limits_.max_count; }

  /// Returns the key above which every candidate is rejected.
  double get_max_key() const { return worst_.key; }
  bool can_insert(const Candidate& candidate) const { return candidate < worst_; }

  /// Returns whether the candidate was inserted.
  NEURITE_INLINE bool try_insert(const Candidate& candidate) {
    if (!can_insert(candidate)) return false;
    if (uses_simd_buffer()) {
      simd_buffer_.insert(limits_.max_count, candidate);
      size_ = std::min(size_ + 1, limits_.max_count);
      worst_ = simd_buffer_[limits_.max_count - 1];
      return true;
    }
    if (size_ < limits_.max_count) {
      if (size_ == std::ssize(candidates_)) candidates_.resize(2 * size_);
      ++size_;
    } else if (uses_heap()) {
      std::pop_heap(candidates_.begin(), candidates_.begin() + size_);
    }
    Candidate* const first = candidates_.data();
    Candidate* position = first + size_ - 1;
    if (uses_heap()) {
      *position = candidate;
      std::push_heap(first, first + size_);
    } else {
      for (; position > first && candidate < position[-1]; --position) *position = position[-1];
      *position = candidate;
    }
    if (size_ == limits_.max_count) worst_ = uses_heap() ? first[0] : first[size_ - 1];
    return true;
  }

  /// Returns the candidates, nearest first. No insertion may follow until clear() is called.
  std::span<const Candidate> sort_candidates() {
    if (uses_heap()) std::sort(candidates_.begin(), candidates_.begin() + size_);
    for (Index i = 0; i < size_ && uses_simd_buffer(); ++i) candidates_[i] = simd_buffer_[i];
    return {candidates_.data(), static_cast<std::size_t>(size_)};
  }

 private:
  /// Up to this size, insertion into a sorted array is faster than into a heap.
  static constexpr Index max_sorted_array_size = 128;

  bool uses_simd_buffer() const {
    return limits_.max_count > 1 && limits_.max_count <= SortedCandidateBuffer::capacity;
  }
  bool uses_heap() const { return limits_.max_count > max_sorted_array_size; }

  SortedCandidateBuffer simd_buffer_;
  SearchLimits limits_;
  std::vector<Candidate> candidates_;
  Index size_ = 0;
  Candidate worst_{};
};

}  // namespace neurite::inline NEURITE_ABI::detail
