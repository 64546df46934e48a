// Definitions for models/average.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/models/average.hpp"

namespace neurite::inline NEURITE_ABI {
namespace detail {

template <Real T>
Eigen::Map<const Eigen::VectorXi> get_member_classes(const AnyClassifier<T>& member) {
  return std::visit([](const auto& model) { return model.classes(); }, member);
}

template <Real T>
Classes merge_member_classes(const std::vector<AnyClassifier<T>>& members) {
  std::vector<int> labels;
  for (const AnyClassifier<T>& member : members) {
    const auto member_labels = get_member_classes<T>(member);
    labels.insert(labels.end(), member_labels.begin(), member_labels.end());
  }
  return Classes::from_labels(labels);
}

/// Returns, for each member, the index in `classes` of each of its classes.
template <Real T>
std::vector<std::vector<Index>> map_member_classes(const std::vector<AnyClassifier<T>>& members,
                                                   const Classes& classes) {
  std::vector<std::vector<Index>> member_columns;
  member_columns.reserve(members.size());
  for (const AnyClassifier<T>& member : members) {
    const std::vector<int> indices = classes.get_class_indices(get_member_classes<T>(member));
    member_columns.emplace_back(indices.begin(), indices.end());
  }
  return member_columns;
}

/// Returns, for each member, the indices of its targets.
template <Real T>
std::vector<std::vector<Index>> map_member_targets(const std::vector<AnyRegressor<T>>& members) {
  std::vector<std::vector<Index>> member_columns;
  member_columns.reserve(members.size());
  for (const AnyRegressor<T>& member : members)
    member_columns.push_back(
        make_index_range(std::visit([](const auto& model) { return model.output_count(); }, member)));
  return member_columns;
}

}  // namespace detail

template <Real T>
AveragePredictor<T>::AveragePredictor(std::vector<MemberPredictor> members,
                                      std::vector<detail::MemberOutputMap<T>> output_maps, Index column_count)
    : members_(std::move(members)), output_maps_(std::move(output_maps)), result_(column_count) {}

template <Real T>
std::span<const T> AveragePredictor<T>::predict_sample(const VectorRef<T>& sample) {
  std::fill(result_.begin(), result_.end(), T{0});
  for (std::size_t m = 0; m < members_.size(); ++m)
    output_maps_[m].accumulate(members_[m](sample).data(), result_.data());
  return result_;
}

template <Real T, class Member>
AverageModel<T, Member>::AverageModel(const std::vector<Member>& members, const Weights& weights,
                                      std::vector<RankedLearner> ranking,
                                      const std::vector<std::vector<Index>>& member_columns)
    : state_(make_state(members, weights, std::move(ranking), member_columns)) {}

template <Real T, class Member>
AveragePredictor<T> AverageModel<T, Member>::predictor() const {
  std::vector<typename AveragePredictor<T>::MemberPredictor> predictors;
  for (const Member& member : state_->members)
    std::visit([&](const auto& model) { predictors.emplace_back(model.predictor()); }, member);
  return {std::move(predictors), state_->output_maps, state_->column_count};
}

template <Real T, class Member>
Matrix<T> AverageModel<T, Member>::predict_mean(const MatrixRef<T>& x) const {
  Matrix<T> result = Matrix<T>::Zero(x.rows(), state_->column_count);
  for (std::size_t m = 0; m < state_->members.size(); ++m) {
    const Matrix<T> member_outputs =
        std::visit([&](const auto& model) { return detail::predict_outputs(model, x); }, state_->members[m]);
    for (Index i = 0; i < x.rows(); ++i) state_->output_maps[m].accumulate(&member_outputs(i, 0), &result(i, 0));
  }
  return result;
}

template <Real T, class Member>
Index AverageModel<T, Member>::get_feature_count(const Member& member) {
  return std::visit([](const auto& model) { return model.input_count(); }, member);
}

template <Real T, class Member>
AverageModel<T, Member>::State AverageModel<T, Member>::make_state(
    const std::vector<Member>& members, const Weights& weights, std::vector<RankedLearner> ranking,
    const std::vector<std::vector<Index>>& member_columns) {
  detail::check_at_least("members.size()", std::ssize(members), 1);
  State state{members, weights.get_positive_values(std::ssize(members)), std::move(ranking)};
  const double total_weight = std::accumulate(state.weights.begin(), state.weights.end(), 0.0);
  const Index feature_count = get_feature_count(members[0]);
  for (std::size_t m = 0; m < members.size(); ++m) {
    if (get_feature_count(members[m]) != feature_count) {
      detail::throw_detailed_error({.parameter = "members"}, "members[{}] has {} inputs, but members[0] has {}", m,
                                   get_feature_count(members[m]), feature_count);
    }
    state.output_maps.push_back({static_cast<T>(state.weights[m] / total_weight), member_columns[m]});
    state.column_count = std::max(state.column_count, member_columns[m].back() + 1);
  }
  return state;
}

template <Real T>
AverageClassifierModel<T>::AverageClassifierModel(const std::vector<AnyClassifier<T>>& members,
                                                  const Weights& weights, const std::vector<RankedLearner>& ranking)
    : AverageClassifierModel(members, weights, ranking, detail::merge_member_classes<T>(members)) {}

template <Real T>
AverageClassifierModel<T>::AverageClassifierModel(const std::vector<AnyClassifier<T>>& members,
                                                  const Weights& weights, const std::vector<RankedLearner>& ranking,
                                                  const detail::Classes& classes)
    : AverageClassifierModel::AverageModel(members, weights, ranking,
                                           detail::map_member_classes<T>(members, classes)),
      classes_(classes) {}

template <Real T>
Eigen::VectorXi AverageClassifierModel<T>::predict(const MatrixRef<T>& x) const {
  return classes_->get_argmax_labels(predict_proba(x));
}

template <Real T>
Matrix<T> AverageClassifierModel<T>::decision_function(const MatrixRef<T>& x) const {
  const auto compute_finite_log = [](T p) { return std::log(std::max(p, std::numeric_limits<T>::min())); };
  return detail::to_decision_scores<T>(predict_proba(x).unaryExpr(compute_finite_log));
}

template <Real T>
AverageRegressorModel<T>::AverageRegressorModel(const std::vector<AnyRegressor<T>>& members, const Weights& weights,
                                                const std::vector<RankedLearner>& ranking)
    : AverageRegressorModel::AverageModel(members, weights, ranking, detail::map_member_targets<T>(members)) {
  for (const detail::MemberOutputMap<T>& output_map : this->get_member_output_maps())
    detail::check_column_count("a member's output", 1, std::ssize(output_map.columns), this->output_count());
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                      \
  template class AveragePredictor<T>;               \
  template class AverageModel<T, AnyClassifier<T>>; \
  template class AverageModel<T, AnyRegressor<T>>;  \
  template class AverageClassifierModel<T>;         \
  template class AverageRegressorModel<T>;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
