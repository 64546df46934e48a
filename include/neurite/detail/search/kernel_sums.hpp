// Sums of Gaussian kernels over groups of stored rows, for several widths at once, one chunk of rows at a time.
//
// For a query x, a group and a width, the sums are sum_i v_i exp(-(|x - x_i|^2 - m) / (2 width^2)) over the rows i
// of the group, one for each of the values v that a row has. m is the minimum of |x - x_i|^2 in the group;
// subtracting it prevents the sums from underflowing.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/search/centers.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
class KernelSums {
  static constexpr Index max_chunk_rows = 320;

 public:
  /// The half-open range of stored rows that are omitted from the sums of one query.
  struct ExcludedRowRange {
    Index first_row;
    Index end_row;
  };

  /// The results and buffers for up to `capacity` queries.
  class Workspace {
   public:
    Workspace(const KernelSums& kernel_sums, Index capacity, Index width_count);

    /// Returns m, which is infinite if every row of the group was excluded.
    double get_min_squared_distance(Index query, Index group) const {
      return static_cast<double>(min_squared_distances_[query * group_count_ + group]);
    }

    /// Returns the `value_count` sums.
    double* get_sums(Index query, Index group, Index width_index = 0) {
      return &sums_[((query * group_count_ + group) * width_count_ + width_index) * value_count_];
    }

   private:
    friend KernelSums;
    Index group_count_;
    Index width_count_;
    Index value_count_;
    PaddedMatrix<T> squared_distances_;
    PaddedMatrix<T>
        row_buffers_;  // one query's kernels for a chunk, and their dot products with the chunk's values
    std::vector<T> min_squared_distances_;
    std::vector<double> sums_;
  };

  /// `groups` has the ascending row indices of each group. get_value(row, k) returns value k of a row, for k in
  /// [0, value_count).
  template <class GetValue>
  KernelSums(MatrixView<const T> x, const std::vector<std::vector<Index>>& groups, Index value_count,
             const GetValue& get_value)
      : row_count_(x.rows), group_count_(std::ssize(groups)), value_count_(value_count) {
    for (Index group = 0; group < group_count_; ++group) {
      const std::vector<Index>& row_indices = groups[group];
      for (Index first = 0; first < std::ssize(row_indices); first += max_chunk_rows) {
        const Index count = std::min(max_chunk_rows, std::ssize(row_indices) - first);
        Chunk chunk{.group = group,
                    .row_indices = {&row_indices[first], &row_indices[first] + count},
                    .centers = {count, x.cols},
                    .values = {get_padded_row_count<T>(value_count), count}};
        for (Index i = 0; i < count; ++i) {
          const Index row = chunk.row_indices[i];
          chunk.centers.set_center(i, x.row(row));
          for (Index k = 0; k < value_count; ++k) chunk.values.row(k)[i] = static_cast<T>(get_value(row, k));
        }
        chunks_.push_back(std::move(chunk));
      }
    }
  }

  Index get_row_count() const { return row_count_; }
  Index get_column_count() const { return chunks_[0].centers.get_column_count(); }

  /// Returns the approximate operation count for one query and one width.
  Index get_flops_per_row() const {
    constexpr Index operations_per_exponential = 16;
    return row_count_ * (2 * get_column_count() + operations_per_exponential + value_count_);
  }

  /// Returns a copy of the rows in their original order.
  Matrix<T> get_stored_rows() const;

  /// Computes the sums of each query into `workspace`. `coefficients` has get_gaussian_coefficient of each width.
  /// `excluded_ranges` is null, or has an element for each query.
  void compute_sums(MatrixView<const T> queries, std::span<const T> coefficients, Workspace& workspace,
                    const ExcludedRowRange* excluded_ranges = nullptr) const;

 private:
  struct Chunk {
    Index group;
    std::vector<Index> row_indices;
    Centers<T> centers;
    PaddedMatrix<T> values;  // value_count x the chunk's row count
  };

  void accumulate_chunk(const Chunk& chunk, Index query, const T* squared_distances,
                        std::span<const T> coefficients, Workspace& workspace) const;

  Index row_count_;
  Index group_count_;
  Index value_count_;
  std::vector<Chunk> chunks_;
};

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/search/kernel_sums_impl.hpp"
#endif
