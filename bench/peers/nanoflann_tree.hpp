// nanoflann's k-d tree over an Eigen matrix, with the queries shared between threads.
#pragma once

#include <cstdint>  // nanoflann 1.4 uses it without including it

#include <nanoflann.hpp>

#include "data.hpp"

namespace bench {

/// `ColumnCount` is -1 where it is not known at compile time. The simple metric is the one advised for few columns.
template <int ColumnCount = -1>
class NanoflannTree {
 public:
  explicit NanoflannTree(const nr::Matrix<float>& rows) : tree_(static_cast<int>(rows.cols()), std::cref(rows)) {}

  nr::Matrix<Index> search(const Eigen::Ref<const nr::Matrix<float>>& queries, Index k) const {
    nr::Matrix<Index> indices(queries.rows(), k);
    nr::Matrix<float> squared_distances(queries.rows(), k);
#pragma omp parallel for schedule(dynamic, 64) if (queries.rows() > 64)
    for (Index i = 0; i < queries.rows(); ++i)
      tree_.query(queries.row(i).data(), k, &indices(i, 0), &squared_distances(i, 0));
    return indices;
  }

 private:
  using Metric =
      std::conditional_t<ColumnCount == 2 || ColumnCount == 3, nanoflann::metric_L2_Simple, nanoflann::metric_L2>;
  nanoflann::KDTreeEigenMatrixAdaptor<nr::Matrix<float>, ColumnCount, Metric> tree_;
};

}  // namespace bench
