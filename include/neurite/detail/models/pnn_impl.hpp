// Definitions for models/pnn.hpp and detail/models/pnn_state.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/floating_point.hpp"
#include "neurite/detail/core/matrix_checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/data/resolve_scaler.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/models/kernel_width.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/models/pnn.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

template <Real T>
double PnnState<T>::convert_to_log_scores(Scratch& workspace, Index query_index, Index width_index, T gamma) const {
  constexpr double log_of_zero = -1e300;
  constexpr double min_log_score =
      -static_cast<double>(max_finite<T>) / 4;  // keeps differences of scores finite in T
  double min_squared_distance = max_finite<double>;
  for (Index k = 0; k < output_count(); ++k)
    min_squared_distance = std::min(min_squared_distance, workspace.get_min_squared_distance(query_index, k));
  double max_log_score = -max_finite<double>;
  for (Index k = 0; k < output_count(); ++k) {
    double& score = *workspace.get_sums(query_index, k, width_index);
    score = score > 0 ? log_priors[k] + std::log(score) +
                            static_cast<double>(gamma) *
                                (workspace.get_min_squared_distance(query_index, k) - min_squared_distance)
                      : log_of_zero;
    score = std::max(score, min_log_score);
    max_log_score = std::max(max_log_score, score);
  }
  return min_squared_distance < max_finite<double> ? max_log_score : make_nan<double>();
}

template <Real T>
void PnnState<T>::convert_to_probabilities(Scratch& workspace, Index query_index, Index width_index,
                                           T gamma) const {
  const double max_log_score = convert_to_log_scores(workspace, query_index, width_index, gamma);
  double total = 0;
  for (Index k = 0; k < output_count(); ++k) {
    double& score = *workspace.get_sums(query_index, k, width_index);
    score = std::exp(score - max_log_score);
    total += score;
  }
  for (Index k = 0; k < output_count(); ++k) *workspace.get_sums(query_index, k, width_index) /= total;
}

template <Real T>
void PnnState<T>::predict_block(MatrixView<const T> scaled_rows, Scratch& workspace,
                                MatrixView<T> probabilities) const {
  const T gamma = get_gaussian_coefficient<T>(width);
  kernels->compute_sums(scaled_rows, {&gamma, 1}, workspace);
  for (Index i = 0; i < scaled_rows.rows; ++i) {
    convert_to_probabilities(workspace, i, 0, gamma);
    for (Index k = 0; k < output_count(); ++k) probabilities(i, k) = static_cast<T>(*workspace.get_sums(i, k));
  }
}

template <Real T>
void PnnState<T>::predict_log_ratios(MatrixView<const T> scaled_rows, Scratch& workspace,
                                     MatrixView<T> log_ratios) const {
  const T gamma = get_gaussian_coefficient<T>(width);
  kernels->compute_sums(scaled_rows, {&gamma, 1}, workspace);
  for (Index i = 0; i < scaled_rows.rows; ++i) {
    const double max_log_score = convert_to_log_scores(workspace, i, 0, gamma);
    for (Index k = 0; k < output_count(); ++k)
      log_ratios(i, k) = static_cast<T>(*workspace.get_sums(i, k) - max_log_score);
  }
}

/// The parameters are those of the PnnModel constructor.
template <Real T>
PnnState<T> make_pnn_state(const MatrixRef<T>& rows, const Labels& labels, std::optional<double> width,
                           const std::optional<Scaler<T>>& scaler, const Weights& weights,
                           const std::vector<double>& priors, const Matrix<double>& losses,
                           const RowStructure& structure) {
  check_training_shapes(rows, labels.size(), weights);
  check_positive("width", width.value_or(1));
  const auto classes = Classes::from_labels(labels);
  classes.check_at_least_two_classes();
  PnnState<T> state{.scaler = resolve_scaler(scaler, rows.cols()),
                    .classes = classes,
                    .row_classes = classes.get_class_indices(labels),
                    .row_weights = weights.get_positive_values(rows.rows()),
                    .priors = priors,
                    .losses = {}};
  if (losses.size() > 0) {
    check_row_count("losses", losses.rows(), "classes", classes.size());
    check_column_count("losses", losses.rows(), losses.cols(), classes.size());
    state.losses = copy_finite_matrix<double>("losses", losses);
  }

  std::vector<std::vector<Index>> rows_by_class(classes.size());
  std::vector<double> class_totals(classes.size());
  for (Index row = 0; row < rows.rows(); ++row) {
    rows_by_class[state.row_classes[row]].push_back(row);
    class_totals[state.row_classes[row]] += weights[row];
  }
  if (priors.empty()) state.priors = class_totals;
  check_row_count("priors", std::ssize(state.priors), "classes", classes.size());
  for (const double prior : state.priors) {
    check_positive("priors", prior);
    state.log_priors.push_back(std::log(prior));
  }
  AlignedVector<T> x_copy;
  const MatrixView<const T> x = read_finite_matrix("x", rows, x_copy);
  const auto get_weight_within_class = [&](Index row, Index /*value_index*/) {
    return weights[row] / class_totals[state.row_classes[row]];
  };
  state.kernels.emplace(x, rows_by_class, 1, get_weight_within_class);
  if (width) {
    state.width = *width;
    return state;
  }

  std::vector<double> query_weights(x.rows);
  for (Index row = 0; row < x.rows; ++row)
    query_weights[row] = get_weight_within_class(row, 0) * state.priors[state.row_classes[row]];
  const auto compute_brier_score = [&](Index row, auto& workspace, Index query_index, Index width_index, T gamma) {
    state.convert_to_probabilities(workspace, query_index, width_index, gamma);
    double squared_error = 0;
    for (Index k = 0; k < classes.size(); ++k) {
      const double probability = *workspace.get_sums(query_index, k, width_index);
      squared_error += std::pow(probability - (k == state.row_classes[row] ? 1 : 0), 2);
    }
    return squared_error;
  };
  state.width = select_kernel_width(*state.kernels, x, query_weights, structure, compute_brier_score);
  return state;
}

}  // namespace detail

template <Real T>
PnnModel<T>::PnnModel(const MatrixRef<T>& rows, const Labels& labels, std::optional<double> width,
                      const std::optional<Scaler<T>>& scaler, const Weights& weights,
                      const std::vector<double>& priors, const Matrix<double>& losses,
                      const detail::RowStructure& structure)
    : PnnModel::ModelBase(detail::make_pnn_state(rows, labels, width, scaler, weights, priors, losses, structure)) {
}

template <Real T>
Matrix<double> PnnModel<T>::losses() const {
  return this->get_implementation().losses.view().map();
}

template <Real T>
Matrix<T> PnnModel<T>::get_stored_rows() const {
  return this->get_implementation().kernels->get_stored_rows();
}

template <Real T>
Eigen::VectorXi PnnModel<T>::labels() const {
  return classes()(this->get_implementation().row_classes);
}

template <Real T>
Eigen::VectorXi PnnModel<T>::predict(const MatrixRef<T>& x) const {
  const detail::PnnState<T>& state = this->get_implementation();
  const Matrix<T> probabilities = predict_proba(x);
  if (state.losses.rows() == 0) return state.classes.get_argmax_labels(probabilities);
  return state.classes.get_argmax_labels(
      Matrix<double>(-probabilities.template cast<double>().lazyProduct(losses())));
}

template <Real T>
Matrix<T> PnnModel<T>::predict_proba(const MatrixRef<T>& x) const {
  return this->predict_outputs(x);
}

template <Real T>
Matrix<T> PnnModel<T>::decision_function(const MatrixRef<T>& x) const {
  const detail::PnnState<T>& state = this->get_implementation();
  const auto predict_rows = [&](auto scaled_rows, auto& workspace, auto log_ratios) {
    state.predict_log_ratios(scaled_rows, workspace, log_ratios);
  };
  return detail::to_decision_scores(this->predict_outputs(x, classes().size(), predict_rows));
}

template <Real T>
PnnModel<T> Pnn::fit(const LabeledData<T>& data) const {
  const detail::EffectiveDataset effective(data);
  return fit_rows<T>(effective->x, effective->y, effective.get_weights(), detail::get_row_structure(*effective));
}

template <Real T>
PnnModel<T> Pnn::fit_rows(const MatrixRef<T>& x, const Labels& y, const Weights& weights,
                          const detail::RowStructure& structure) const {
  detail::check_training_shapes(x, y.size(), weights);
  const detail::ScaledRows<T> data(x, weights, scaling);
  std::vector<double> priors_by_class;
  if (!priors.empty()) {
    const auto classes = detail::Classes::from_labels(y);
    priors_by_class = classes.get_class_weights("priors", priors);
    detail::check_row_count("priors", std::ssize(priors), "classes", classes.size());
  }
  const auto get_target = [&](Index row) { return static_cast<double>(y[row]); };
  const detail::RowGroups groups = width ? detail::RowGroups() : structure.resolve_groups(data.view(), get_target);
  const detail::GroupedRowOrder order(groups, data.get_row_count(), structure.time_ordered);
  return {detail::gather_rows(data.view(), order.get_rows()),
          order.reorder_values(y),
          width,
          data.scaler,
          order.reorder_values(data.weights),
          priors_by_class,
          losses,
          order.get_structure()};
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                           \
  template struct detail::PnnState<T>;                                                   \
  template class PnnModel<T>;                                                            \
  template PnnModel<T> Pnn::fit(const LabeledData<T>&) const;                            \
  template PnnModel<T> Pnn::fit_rows(const MatrixRef<T>&, const Labels&, const Weights&, \
                                     const detail::RowStructure&) const;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
