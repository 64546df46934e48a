// Definitions for models/codebook.hpp.
#pragma once

#include <optional>
#include <utility>

#include "neurite/detail/core/checks.hpp"
#include "neurite/models/codebook.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
CodebookModel<T>::CodebookModel(const MatrixRef<T>& centers, const std::optional<Scaler<T>>& scaler,
                                TrainingReport report)
    : ModelBase<T, detail::Codebook<T>>({centers, scaler, std::move(report)}) {}

template <Real T>
Matrix<T> CodebookModel<T>::get_scaled_centers() const {
  return this->get_implementation().centers.to_matrix();
}

template <Real T>
Matrix<T> CodebookModel<T>::centers() const {
  return this->scaler().inverse_transform(get_scaled_centers());
}

template <Real T>
Eigen::VectorXi CodebookModel<T>::predict(const MatrixRef<T>& x) const {
  return this->predict_outputs(x).col(0).template cast<int>();
}

template <Real T>
Vector<T> CodebookModel<T>::distances(const MatrixRef<T>& x) const {
  return this->predict_outputs(x).col(1);
}

template <Real T>
double CodebookModel<T>::quantization_error(const MatrixRef<T>& x) const {
  detail::check_not_empty("x", x.rows(), x.cols());
  return distances(x).template cast<double>().mean();
}

template <Real T>
Eigen::VectorXi CodebookModel<T>::hits(const MatrixRef<T>& x) const {
  Eigen::VectorXi counts = Eigen::VectorXi::Zero(center_count());
  for (const int center : predict(x)) ++counts[center];
  return counts;
}

#ifdef NEURITE_COMPILED
template class CodebookModel<float>;
template class CodebookModel<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI
