// Selects the kernel width of a PNN or GRNN by leave-one-out cross-validation.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <type_traits>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/detail/search/kernel_sums.hpp"
#include "neurite/detail/search/weighted_sampling.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The order in which a kernel model stores its rows: each group is contiguous, so that leave-one-out can exclude
/// it.
class GroupedRowOrder {
 public:
  GroupedRowOrder(const RowGroups& groups, Index row_count, bool time_ordered)
      : rows_(groups.sort_rows_by_group(row_count)), group_keys_(rows_), time_ordered_(time_ordered) {
    for (Index& key : group_keys_) key = groups[key];
  }

  const std::vector<Index>& get_rows() const { return rows_; }
  RowStructure get_structure() const { return {time_ordered_, group_keys_}; }

  template <class Values>
  auto reorder_values(const Values& values) const {
    std::vector<std::remove_cvref_t<decltype(values[0])>> reordered;
    reordered.reserve(rows_.size());
    for (const Index row : rows_) reordered.push_back(values[row]);
    return reordered;
  }

 private:
  std::vector<Index> rows_;
  std::vector<Index> group_keys_;
  bool time_ordered_;
};

/// Returns the rows that must not predict `row`: its group, and in time-ordered data also all later rows, unless
/// that would leave none.
template <Real T>
KernelSums<T>::ExcludedRowRange find_excluded_rows(const RowStructure& structure, Index row, Index row_count) {
  Index begin = row;
  Index end = row + 1;
  const std::span<const Index> keys = structure.group_keys;
  if (!keys.empty()) {
    const auto [group_begin, group_end] = std::equal_range(keys.begin(), keys.end(), keys[row]);
    begin = group_begin - keys.begin();
    end = group_end - keys.begin();
  }
  if (structure.time_ordered && begin > 0) end = row_count;
  return {begin, end};
}

/// Returns the width with the lowest loss on a sample of the rows of `x`, drawn by weight. Each is predicted from
/// the rows of other groups, or in time-ordered data from earlier rows. A coarse search over widths that halve from
/// twice the data's radius is followed by a fine search around the best.
///
/// `structure` is empty or comes from a GroupedRowOrder. compute_loss(row, workspace, query_index, width_index,
/// gamma) returns the loss of the prediction whose kernel sums are in `workspace`.
template <Real T, class ComputeLoss>
double select_kernel_width(const KernelSums<T>& kernels, MatrixView<const T> x, std::span<const double> weights,
                           const RowStructure& structure, const ComputeLoss& compute_loss) {
  constexpr Index max_query_count = 2000;
  constexpr Index coarse_width_count = 14;
  constexpr Index fine_steps_per_side = 3;
  const double radius = compute_rms_radius(x);
  if (radius == 0) return 1;
  const bool is_single_group = !structure.group_keys.empty() && structure.group_keys.back() == 0;
  if (is_single_group) return radius / 2;  // no row can be held out
  Random random;
  std::vector<Index> query_rows =
      sample_rows_by_weight(weights, (structure.time_ordered ? 2 : 1) * max_query_count, random);
  const bool is_sampled_by_weight = std::ssize(query_rows) < x.rows;
  // The first half of time-ordered data has too few earlier rows.
  if (structure.time_ordered) query_rows.erase(query_rows.begin(), query_rows.begin() + std::ssize(query_rows) / 2);

  struct Workspace {
    KernelSums<T>::Workspace kernel_scratch;
    Matrix<T> queries;
  };
  // Returns the best of max_width * ratio^w, for w in [0, width_count).
  const auto search_widths = [&](double max_width, double ratio, Index width_count) {
    std::vector<T> gammas(width_count);
    for (Index w = 0; w < width_count; ++w) gammas[w] = get_gaussian_coefficient<T>(max_width * std::pow(ratio, w));
    Matrix<double> losses(query_rows.size(), width_count);
    const auto make_workspace = [&] {
      return Workspace{{kernels, distance_block_rows, width_count}, Matrix<T>(distance_block_rows, x.cols)};
    };
    const auto evaluate_block = [&](Index first, Index count, Workspace& workspace) {
      std::array<typename KernelSums<T>::ExcludedRowRange, distance_block_rows> excluded_rows{};
      for (Index i = 0; i < count; ++i) {
        const Index row = query_rows[first + i];
        workspace.queries.row(i) = x.map().row(row);
        excluded_rows[i] = find_excluded_rows<T>(structure, row, x.rows);
      }
      kernels.compute_sums(make_view(workspace.queries).middle_rows(0, count), gammas, workspace.kernel_scratch,
                           excluded_rows.data());
      for (Index i = 0; i < count; ++i) {
        const Index row = query_rows[first + i];
        const double weight = is_sampled_by_weight ? 1 : weights[row];
        for (Index w = 0; w < width_count; ++w)
          losses(first + i, w) = weight * compute_loss(row, workspace.kernel_scratch, i, w, gammas[w]);
      }
    };
    for_each_block(std::ssize(query_rows), distance_block_rows, kernels.get_flops_per_row() * width_count,
                   make_workspace, evaluate_block);
    Index best_index = 0;
    Vector<double>(losses.colwise().sum()).minCoeff(&best_index);
    return max_width * std::pow(ratio, best_index);
  };
  const double fine_ratio = std::pow(2, -0.25);
  const double coarse_width = search_widths(2 * radius, 0.5, coarse_width_count);
  return search_widths(coarse_width / std::pow(fine_ratio, fine_steps_per_side), fine_ratio,
                       2 * fine_steps_per_side + 1);
}

}  // namespace neurite::inline NEURITE_ABI::detail
