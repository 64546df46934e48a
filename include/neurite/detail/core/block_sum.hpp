// A parallel sum of vectors over the rows of a data set. The summation order depends on the shapes alone, so the
// result is the same for any thread count.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/core/thread_tuner.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The rows are divided into partitions of whole blocks. Each partition accumulates its blocks in order, in T, and
/// the partial sums are then added in order, in double. Storage and per-thread workspaces are reused between sums.
template <Real T, class Workspace>
class BlockSum {
 public:
  /// `size` is the length of the summed vector. Each thread gets a copy of `workspace`.
  BlockSum(Index row_count, Index rows_per_block, Index size, Index multiply_adds_per_row, Workspace workspace)
      : row_count_(row_count),
        rows_per_block_(rows_per_block),
        block_count_(ceil_div(row_count, rows_per_block)),
        partial_sums_(std::min(block_count_, get_max_partition_count(size)), size),
        partial_scalars_(partial_sums_.rows()),
        total_(size),
        max_thread_count_(
            choose_thread_count(partial_sums_.rows(), row_count / partial_sums_.rows() * multiply_adds_per_row)),
        tuner_(max_thread_count_) {
    workspaces_.reserve(max_thread_count_);
    workspaces_.push_back({std::move(workspace)});
    while (std::ssize(workspaces_) < max_thread_count_) workspaces_.push_back(workspaces_[0]);
  }

  /// Calls add_block(first_row, row_count, workspace, partial_sum) for each block, which adds the block's terms to
  /// `partial_sum` and returns a scalar, such as its loss. Returns the sum of the scalars.
  template <class AddBlock>
  double run(const AddBlock& add_block) {
    const Index partition_count = partial_sums_.rows();
    tuner_.run([&](int thread_count) {
      parallel_for(partition_count, thread_count, [&](Index partition, int thread_index) {
        std::fill_n(partial_sums_.row(partition), partial_sums_.cols(), T{0});
        double scalar_sum = 0;
        const Index end_block = (partition + 1) * block_count_ / partition_count;
        for (Index block = partition * block_count_ / partition_count; block < end_block; ++block) {
          const Index first_row = block * rows_per_block_;
          scalar_sum += add_block(first_row, std::min(rows_per_block_, row_count_ - first_row),
                                  workspaces_[thread_index].workspace, partial_sums_.row(partition));
        }
        partial_scalars_[partition] = scalar_sum;
      });
    });
    Eigen::Map<Eigen::Matrix<double, 1, Eigen::Dynamic>> vector_sum(total_.data(), partial_sums_.cols());
    vector_sum.setZero();
    for (Index partition = 0; partition < partition_count; ++partition) {
      vector_sum += partial_sums_.view().map().row(partition).template cast<double>();
    }
    return std::accumulate(partial_scalars_.begin(), partial_scalars_.end(), 0.0);
  }

  /// Returns the vector sum of the last `run`.
  const double* get_total() const { return total_.data(); }

 private:
  /// Aligned to prevent false sharing.
  struct alignas(cache_line_bytes) ThreadWorkspace {
    Workspace workspace;
  };

  /// Each partition stores a whole vector, so longer vectors get fewer partitions.
  static Index get_max_partition_count(Index size) {
    constexpr Index large_size = 1 << 20;
    constexpr Index medium_size = 1 << 14;
    if (size > large_size) return 2;
    return size > medium_size ? 4 : 16;
  }

  Index row_count_;
  Index rows_per_block_;
  Index block_count_;
  PaddedMatrix<T> partial_sums_;  // one row per partition
  std::vector<double> partial_scalars_;
  AlignedVector<double> total_;
  int max_thread_count_;
  std::vector<ThreadWorkspace> workspaces_;
  ThreadTuner tuner_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
