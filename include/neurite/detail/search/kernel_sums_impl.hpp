// Definitions for detail/search/kernel_sums.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/search/kernel_sums.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
KernelSums<T>::Workspace::Workspace(const KernelSums& kernel_sums, Index capacity, Index width_count)
    : group_count_(kernel_sums.group_count_),
      width_count_(width_count),
      value_count_(kernel_sums.value_count_),
      squared_distances_(capacity, max_chunk_rows),
      row_buffers_(2, std::max(max_chunk_rows, value_count_)),
      min_squared_distances_(capacity * group_count_),
      sums_(capacity * group_count_ * width_count * value_count_) {}

template <Real T>
Matrix<T> KernelSums<T>::get_stored_rows() const {
  Matrix<T> result(row_count_, get_column_count());
  for (const Chunk& chunk : chunks_) {
    for (Index i = 0; i < chunk.centers.size(); ++i)
      result.row(chunk.row_indices[i]) = chunk.centers.get_coordinates().map().col(i);
  }
  return result;
}

template <Real T>
void KernelSums<T>::compute_sums(MatrixView<const T> queries, std::span<const T> coefficients, Workspace& workspace,
                                 const ExcludedRowRange* excluded_ranges) const {
  std::ranges::fill(workspace.min_squared_distances_, make_infinity<T>());
  std::ranges::fill(workspace.sums_, 0.0);
  for (const Chunk& chunk : chunks_) {
    const auto find_offset = [&](Index row) {
      return std::ranges::lower_bound(chunk.row_indices, row) - chunk.row_indices.begin();
    };
    chunk.centers.compute_squared_distances(queries, workspace.squared_distances_.view());
    for (Index query = 0; query < queries.rows; ++query) {
      T* squared_distances = workspace.squared_distances_.row(query);
      if (excluded_ranges != nullptr) {
        const ExcludedRowRange& range = excluded_ranges[query];
        std::fill(squared_distances + find_offset(range.first_row), squared_distances + find_offset(range.end_row),
                  make_infinity<T>());
      }
      accumulate_chunk(chunk, query, squared_distances, coefficients, workspace);
    }
  }
}

/// If the chunk lowers the group's minimum squared distance, the sums so far are rescaled to the new minimum.
template <Real T>
void KernelSums<T>::accumulate_chunk(const Chunk& chunk, Index query, const T* squared_distances,
                                     std::span<const T> coefficients, Workspace& workspace) const {
  const T chunk_minimum = chunk.centers.find_nearest(squared_distances).squared_distance;
  if (!is_finite(chunk_minimum)) return;
  T& group_minimum = workspace.min_squared_distances_[query * group_count_ + chunk.group];
  T* kernels = workspace.row_buffers_.row(0);
  T* chunk_sums = workspace.row_buffers_.row(1);
  for (Index width_index = 0; width_index < std::ssize(coefficients); ++width_index) {
    const T coefficient = coefficients[width_index];
    if (chunk_minimum > group_minimum && (chunk_minimum - group_minimum) * coefficient < min_gaussian_exponent)
      continue;  // every kernel of the chunk is 0
    const auto get_coefficients = [coefficient](Index) { return Packet<T>(coefficient); };
    chunk.centers.compute_gaussians(squared_distances, std::min(group_minimum, chunk_minimum), get_coefficients,
                                    kernels);
    multiply_matrix_vector<T>(chunk.values.view().middle_rows(0, value_count_), kernels, nullptr, chunk_sums);
    const double rescaling = chunk_minimum < group_minimum
                                 ? std::exp(static_cast<double>((group_minimum - chunk_minimum) * coefficient))
                                 : 1;
    double* group_sums = workspace.get_sums(query, chunk.group, width_index);
    for (Index k = 0; k < value_count_; ++k)
      group_sums[k] = rescaling * group_sums[k] + static_cast<double>(chunk_sums[k]);
  }
  group_minimum = std::min(group_minimum, chunk_minimum);
}

#ifdef NEURITE_COMPILED
template class KernelSums<float>;
template class KernelSums<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
