// Definitions for models/knn.hpp.
#pragma once

#include <utility>
#include <vector>

#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/models/knn_state.hpp"
#include "neurite/detail/models/neighbor_accumulator.hpp"
#include "neurite/models/knn.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// Scales and indexes `x`. The weights are not normalized, because those passed to `with_rows` have the same unit.
template <Real T, class Learner, class Targets>
KnnState<T, Targets> make_knn_state(const Learner& learner, const MatrixRef<T>& x, const Weights& weights,
                                    Targets targets) {
  NeighborIndex<T>::check_k(learner.k.value_or(1), x.rows());
  Scaler<T> scaler = Scaler<T>::fit(x, learner.scaling);
  NeighborIndex<T> index(x, {}, scaler, {learner.metric, learner.method});
  return {std::move(scaler), std::move(index), std::move(targets), weights, learner.weights};
}

template <Real T>
StoredTargets<T> concatenate_targets(StoredTargets<T> targets, const MatrixRef<T>& y) {
  targets.append_rows(y);
  return targets;
}

}  // namespace detail

template <Real T>
KnnClassifierModel<T>::KnnClassifierModel(const NeighborIndex<T>& index, const Labels& labels,
                                          std::optional<Index> k, NeighborWeights weighting,
                                          const std::optional<Scaler<T>>& scaler, const Weights& row_weights)
    : KnnClassifierModel({scaler.value_or(Scaler<T>(index.column_count())), index, detail::StoredLabels(labels),
                          row_weights, weighting},
                         k) {}

template <Real T>
Eigen::VectorXi KnnClassifierModel<T>::labels() const {
  return classes()(this->get_state().targets.row_classes);
}

template <Real T>
Eigen::VectorXi KnnClassifierModel<T>::predict(const MatrixRef<T>& x) const {
  const detail::StoredLabels& stored_labels = this->get_state().targets;
  Eigen::VectorXi result(x.rows());
  const auto write_label = [&](Index query_index, const auto& accumulator, auto neighbors) {
    result[query_index] = stored_labels.classes[detail::find_majority_class(stored_labels, accumulator, neighbors)];
  };
  detail::for_each_neighborhood(this->get_state(), this->k(), x, write_label);
  return result;
}

template <Real T>
Matrix<T> KnnClassifierModel<T>::decision_function(const MatrixRef<T>& x) const {
  return detail::to_decision_scores(predict_proba(x));
}

template <Real T>
KnnClassifierModel<T> KnnClassifierModel<T>::with_rows(const MatrixRef<T>& x, const Labels& y,
                                                       const Weights& weights) const {
  detail::check_training_shapes(x, y.size(), weights);
  const std::vector<Index> row_indices = detail::find_nonzero_weight_rows(x.rows(), weights);
  std::vector<int> all_labels = Labels(labels()).values();
  for (const Index row : row_indices) all_labels.push_back(y[row]);
  return {this->make_extended_state(x, row_indices, weights, detail::StoredLabels(all_labels)), this->k()};
}

template <Real T>
KnnRegressorModel<T>::KnnRegressorModel(const NeighborIndex<T>& index, const MatrixRef<T>& targets,
                                        std::optional<Index> k, NeighborWeights weighting,
                                        const std::optional<Scaler<T>>& scaler, const Weights& row_weights)
    : KnnRegressorModel({scaler.value_or(Scaler<T>(index.column_count())), index,
                         detail::concatenate_targets<T>({}, targets), row_weights, weighting},
                        k) {}

template <Real T>
KnnRegressorModel<T> KnnRegressorModel<T>::with_rows(const MatrixRef<T>& x, const MatrixRef<T>& y,
                                                     const Weights& weights) const {
  detail::check_training_shapes(x, y.rows(), weights);
  const std::vector<Index> row_indices = detail::find_nonzero_weight_rows(x.rows(), weights);
  const Matrix<T> added_targets = detail::gather_finite_rows("y", y, row_indices);
  detail::StoredTargets<T> all_targets = detail::concatenate_targets<T>(this->get_state().targets, added_targets);
  return {this->make_extended_state(x, row_indices, weights, std::move(all_targets)), this->k()};
}

template <Real T>
KnnClassifierModel<T> KnnClassifier::fit(const LabeledData<T>& data) const {
  const detail::EffectiveDataset effective(data);
  return fit_rows<T>(effective->x, effective->y, effective->weights, detail::get_row_structure(*effective));
}

template <Real T>
KnnClassifierModel<T> KnnClassifier::fit_rows(const MatrixRef<T>& x, const Labels& y, const Weights& row_weights,
                                              const detail::RowStructure& structure) const {
  detail::check_training_shapes(x, y.size(), row_weights);
  return {detail::make_knn_state(*this, x, row_weights, detail::StoredLabels(y)), k, structure};
}

template <Real T>
KnnRegressorModel<T> KnnRegressor::fit(const RegressionData<T>& data) const {
  const detail::EffectiveDataset effective(data);
  return fit_rows<T>(effective->x, effective->y, effective->weights, detail::get_row_structure(*effective));
}

template <Real T>
KnnRegressorModel<T> KnnRegressor::fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y,
                                            const Weights& row_weights,
                                            const detail::RowStructure& structure) const {
  detail::check_training_shapes(x, y.rows(), row_weights);
  return {detail::make_knn_state(*this, x, row_weights, detail::concatenate_targets<T>({}, y)), k, structure};
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                                   \
  template class KnnClassifierModel<T>;                                                                          \
  template class KnnRegressorModel<T>;                                                                           \
  template KnnClassifierModel<T> KnnClassifier::fit(const LabeledData<T>&) const;                                \
  template KnnClassifierModel<T> KnnClassifier::fit_rows(const MatrixRef<T>&, const Labels&, const Weights&,     \
                                                         const detail::RowStructure&) const;                     \
  template KnnRegressorModel<T> KnnRegressor::fit(const RegressionData<T>&) const;                               \
  template KnnRegressorModel<T> KnnRegressor::fit_rows(const MatrixRef<T>&, const MatrixRef<T>&, const Weights&, \
                                                       const detail::RowStructure&) const;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
