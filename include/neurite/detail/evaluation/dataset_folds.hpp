// The folds of cross_validate.
#pragma once

#include <concepts>
#include <vector>

#include "neurite/data/dataset.hpp"
#include "neurite/data/split_options.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/splitting.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the folds of `data`, respecting its labels, time order and groups.
/// @throws Error if a value is not finite. It is checked here so that the message has the row's index in `data`
/// instead of its index in a fold.
template <Real T, class Targets>
std::vector<Split> make_dataset_folds(const Dataset<T, Targets>& data, FoldOptions options) {
  check_finite_values("x", make_view(data.x));
  std::vector<int> class_indices;
  if constexpr (std::same_as<Targets, Eigen::VectorXi>) {
    class_indices = Classes::from_labels(data.y).get_class_indices(data.y);
  } else {
    check_finite_values("y", make_view(data.y));
  }
  if (data.time_ordered) options.kind = SplitKind::time_order;
  const bool is_forward_chaining = options.kind == SplitKind::time_order;
  return make_k_folds(data.rows(), class_indices, options, is_forward_chaining, resolve_groups(data));
}

}  // namespace neurite::inline NEURITE_ABI::detail
