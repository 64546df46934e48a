// Definitions for models/rbf.hpp.
#pragma once

#include <vector>

#include "neurite/detail/core/matrix_checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/models/rbf_fit.hpp"
#include "neurite/detail/network/sample_workspace.hpp"
#include "neurite/detail/training/calibration.hpp"
#include "neurite/detail/training/dataset_view.hpp"
#include "neurite/models/rbf.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
RbfClassifierModel<T> RbfClassifier::fit(const LabeledData<T>& data) const {
  const detail::EffectiveDataset effective(data);
  return fit_rows<T>(effective->x, effective->y, effective.get_weights(), detail::get_row_structure(*effective));
}

template <Real T>
RbfClassifierModel<T> RbfClassifier::fit_rows(const MatrixRef<T>& x, const Labels& y, const Weights& weights,
                                              const detail::RowStructure& structure) const {
  detail::check_training_shapes(x, y.size(), weights);
  const auto classes = detail::Classes::from_labels(y);
  classes.check_at_least_two_classes();
  const std::vector<int> row_classes = classes.get_class_indices(y);
  const detail::ScaledRows<T> data(x, weights, scaling);
  const Index target_count = classes.size() == 2 ? 1 : classes.size();
  const auto get_target = [&](Index row, Index k) {
    return detail::get_one_hot_target<T>(row_classes[row], k, target_count);
  };
  detail::RbfSolution<T> solution = detail::RbfFitter(data, target_count, get_target).fit(*this, structure);
  if (target_count == 1)
    solution.coefficients(0, solution.layer.center_count()) -= 0.5;  // moves the decision boundary to 0

  const auto load_sample = [&](Index row, detail::SampleWorkspace<T>& workspace) {
    solution.layer.compute_activations(data.view().middle_rows(row, 1),
                                       {workspace.get_inputs(), 1, solution.layer.center_count(), 0});
    for (Index k = 0; k < target_count; ++k) workspace.get_output_panels().targets(k, 0) = get_target(row, k);
    workspace.get_output_panels().sample_weights[0] = static_cast<T>(data.weights[row]);
  };
  const Activation output_activation =
      detail::fit_output_activation(solution.make_output_network(Linear{}), data.get_row_count(), load_sample);
  return {solution.make_output_network(output_activation),
          classes.get_labels(),
          data.scaler,
          {},
          solution.report,
          solution.layer};
}

template <Real T>
RbfRegressorModel<T> RbfRegressor::fit(const RegressionData<T>& data) const {
  const detail::EffectiveDataset effective(data);
  return fit_rows<T>(effective->x, effective->y, effective.get_weights(), detail::get_row_structure(*effective));
}

template <Real T>
RbfRegressorModel<T> RbfRegressor::fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Weights& weights,
                                            const detail::RowStructure& structure) const {
  detail::check_training_shapes(x, y.rows(), weights);
  const detail::ScaledRows<T> data(x, weights, scaling);
  detail::AlignedVector<T> y_copy;
  const detail::MatrixView<const T> targets = detail::read_finite_matrix("y", y, y_copy);
  const auto target_scaler =
      Scaler<T>::fit("y", targets, detail::make_index_range(targets.rows), Scaling::standard);
  const auto get_target = [&](Index row, Index k) { return target_scaler.scale(targets(row, k), k); };
  const detail::RbfSolution<T> solution = detail::RbfFitter(data, y.cols(), get_target).fit(*this, structure);
  return RbfRegressorModel<T>(solution.make_output_network(Linear{}), data.scaler, target_scaler, solution.report,
                              solution.layer);
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                                   \
  template RbfClassifierModel<T> RbfClassifier::fit(const LabeledData<T>&) const;                                \
  template RbfClassifierModel<T> RbfClassifier::fit_rows(const MatrixRef<T>&, const Labels&, const Weights&,     \
                                                         const detail::RowStructure&) const;                     \
  template RbfRegressorModel<T> RbfRegressor::fit(const RegressionData<T>&) const;                               \
  template RbfRegressorModel<T> RbfRegressor::fit_rows(const MatrixRef<T>&, const MatrixRef<T>&, const Weights&, \
                                                       const detail::RowStructure&) const;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
