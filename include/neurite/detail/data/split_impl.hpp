// Definitions for data/split.hpp.
#pragma once

#include <concepts>
#include <vector>

#include "neurite/data/split.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/splitting.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API Split split_rows(Index row_count, const SplitOptions& options) {
  detail::check_at_least("row_count", row_count, 1);
  return detail::make_holdout_split(detail::make_index_range(row_count), {}, options);
}

NEURITE_API Split split_rows(const Labels& labels, const SplitOptions& options) {
  detail::check_at_least("labels.size()", labels.size(), 1);
  const std::vector<int> class_indices = detail::Classes::from_labels(labels).get_class_indices(labels);
  return detail::make_holdout_split(detail::make_index_range(labels.size()), class_indices, options);
}

template <Real T, class Targets>
Split split_rows(const Dataset<T, Targets>& data, SplitOptions options) {
  detail::check_at_least("data.rows()", data.rows(), 1);
  if (data.time_ordered) options.kind = SplitKind::time_order;
  std::vector<int> class_indices;
  if constexpr (std::same_as<Targets, Eigen::VectorXi>) {
    class_indices = detail::Classes::from_labels(data.y).get_class_indices(data.y);
  }
  return detail::make_holdout_split(detail::make_index_range(data.rows()), class_indices, options,
                                    detail::resolve_groups(data));
}

#ifdef NEURITE_COMPILED
template Split split_rows(const LabeledData<float>&, SplitOptions);
template Split split_rows(const LabeledData<double>&, SplitOptions);
template Split split_rows(const RegressionData<float>&, SplitOptions);
template Split split_rows(const RegressionData<double>&, SplitOptions);
#endif

}  // namespace neurite::inline NEURITE_ABI
