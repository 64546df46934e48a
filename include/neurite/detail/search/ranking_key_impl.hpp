// Definitions for search/compute_ranking_key.hpp.
#pragma once

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/search/distance_keys.hpp"
#include "neurite/detail/search/preprocessing.hpp"
#include "neurite/search/ranking_key.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
double compute_ranking_key(Metric metric, const VectorRef<T>& a, const VectorRef<T>& b) {
  const Index column_count = a.size();
  detail::check_not_empty("the sample", 1, column_count);
  b.check_size(column_count);
  Matrix<T> pair(2, column_count);
  for (Index j = 0; j < column_count; ++j) pair.col(j) << a[j], b[j];
  detail::check_finite_values<T>("the pair of samples", detail::make_view(pair));
  for (Index i = 0; i < 2; ++i) detail::prepare_row_for_metric(metric, &pair(i, 0), column_count, i);
  return detail::dispatch_norm(metric, [&]<class Norm>(Norm) {
    return detail::compute_exact_key<Norm>(&pair(0, 0), &pair(1, 0), column_count);
  });
}

#ifdef NEURITE_COMPILED
template double compute_ranking_key(Metric, const VectorRef<float>&, const VectorRef<float>&);
template double compute_ranking_key(Metric, const VectorRef<double>&, const VectorRef<double>&);
#endif

}  // namespace neurite::inline NEURITE_ABI
