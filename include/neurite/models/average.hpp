/// @file
/// The weighted mean of several models' probabilities or predictions, as one model.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/core/predictor_base.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/models/member_outputs.hpp"
#include "neurite/models/grnn.hpp"
#include "neurite/models/knn.hpp"
#include "neurite/models/mlp.hpp"
#include "neurite/models/perceptron.hpp"
#include "neurite/models/pnn.hpp"
#include "neurite/models/rbf.hpp"

namespace neurite::inline NEURITE_ABI {

/// A member of an AverageClassifierModel.
template <Real T>
using AnyClassifier = std::variant<MlpClassifierModel<T>, PerceptronModel<T>, KnnClassifierModel<T>,
                                   RbfClassifierModel<T>, PnnModel<T>>;

/// A member of an AverageRegressorModel.
template <Real T>
using AnyRegressor = std::variant<MlpRegressorModel<T>, KnnRegressorModel<T>, RbfRegressorModel<T>, GrnnModel<T>>;

/// The cross-validation result of one candidate in automatic model selection.
struct RankedLearner {
  std::string name;  ///< The name of the candidate.
  double loss;       ///< The Brier score, or the mean squared error divided by the targets' variance.
  double error;      ///< The misclassification rate, or for regression the square root of `loss`.
  double weight;     ///< The candidate's weight in the average.
};

/// Predicts one sample at a time without allocating: `predictor(sample)` returns the averaged probabilities or
/// target values. Each thread needs its own predictor. It keeps the members alive.
template <Real T>
class AveragePredictor : public detail::PredictorBase<T> {
 public:
  /// @cond INTERNAL
  using MemberPredictor = std::function<std::span<const T>(const VectorRef<T>&)>;

  AveragePredictor(std::vector<MemberPredictor> members, std::vector<detail::MemberOutputMap<T>> output_maps,
                   Index column_count);
  /// @endcond

 private:
  friend detail::PredictorBase<T>;

  std::span<const T> predict_sample(const VectorRef<T>& sample);

  std::vector<MemberPredictor> members_;
  std::vector<detail::MemberOutputMap<T>> output_maps_;
  std::vector<T> result_;
};

/// The base class of the averages. `Member` is AnyClassifier or AnyRegressor. A model is immutable, and its copies
/// share the members.
template <Real T, class Member>
class AverageModel {
 public:
  using Scalar = T;  ///< The type of the predictions.

  /// Returns the averaged models.
  auto members(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<Member>&> {
    return self.state_->members;
  }

  /// Returns each member's weight as passed to the constructor. The mean divides by their sum.
  auto weights(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<double>&> {
    return self.state_->weights;
  }

  /// @cond INTERNAL
  auto get_member_output_maps(this auto&& self)
      -> detail::ViewOrCopy<decltype(self), const std::vector<detail::MemberOutputMap<T>>&> {
    return self.state_->output_maps;
  }
  /// @endcond

  /// Returns the candidates of automatic model selection, best first; empty if the model was not made by it.
  auto ranking(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<RankedLearner>&> {
    return self.state_->ranking;
  }

  /// Returns the number of features in a sample.
  Index input_count() const { return get_feature_count(state_->members[0]); }

  /// Returns the number of classes or targets.
  Index output_count() const { return state_->column_count; }

  /// Returns a predictor for single samples.
  AveragePredictor<T> predictor() const;

 protected:
  // member_columns[m][k] is the column of the average to which output k of member m is added.
  AverageModel(const std::vector<Member>& members, const Weights& weights, std::vector<RankedLearner> ranking,
               const std::vector<std::vector<Index>>& member_columns);

  Matrix<T> predict_mean(const MatrixRef<T>& x) const;

 private:
  struct State {
    std::vector<Member> members;
    std::vector<double> weights;
    std::vector<RankedLearner> ranking;
    std::vector<detail::MemberOutputMap<T>> output_maps = {};
    Index column_count = 0;
  };

  static Index get_feature_count(const Member& member);
  static State make_state(const std::vector<Member>& members, const Weights& weights,
                          std::vector<RankedLearner> ranking,
                          const std::vector<std::vector<Index>>& member_columns);

  detail::SharedState<State> state_;
};

/// Averages the probabilities of several classifiers. Its classes are the union of theirs. The prediction functions
/// throw Error if those of a member do.
template <Real T>
class AverageClassifierModel : public AverageModel<T, AnyClassifier<T>> {
 public:
  /// Averages `members`, with equal weights if `weights` is empty. `ranking` is only stored.
  /// @throws Error if there is no member, the members' feature counts differ, or `weights` is invalid.
  explicit AverageClassifierModel(const std::vector<AnyClassifier<T>>& members, const Weights& weights = {},
                                  const std::vector<RankedLearner>& ranking = {});

  /// Returns the labels, in ascending order.
  auto classes(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Eigen::VectorXi>> {
    return self.classes_->get_labels();
  }

  /// Returns the label of the most probable class for each row.
  Eigen::VectorXi predict(const MatrixRef<T>& x) const;

  /// Returns the averaged probabilities, with a column for each of `classes()`.
  Matrix<T> predict_proba(const MatrixRef<T>& x) const { return this->predict_mean(x); }

  /// Returns the log of each probability; for two classes, one column with the log odds of the second.
  Matrix<T> decision_function(const MatrixRef<T>& x) const;

 private:
  AverageClassifierModel(const std::vector<AnyClassifier<T>>& members, const Weights& weights,
                         const std::vector<RankedLearner>& ranking, const detail::Classes& classes);

  detail::SharedState<detail::Classes> classes_;
};

/// Averages the predictions of several regressors.
template <Real T>
class AverageRegressorModel : public AverageModel<T, AnyRegressor<T>> {
 public:
  /// Averages `members`, with equal weights if `weights` is empty. `ranking` is only stored.
  /// @throws Error if there is no member, the members' feature or target counts differ, or `weights` is invalid.
  explicit AverageRegressorModel(const std::vector<AnyRegressor<T>>& members, const Weights& weights = {},
                                 const std::vector<RankedLearner>& ranking = {});

  /// Returns the averaged predictions, sample_count x `output_count()`.
  /// @throws Error if a member's `predict` does.
  Matrix<T> predict(const MatrixRef<T>& x) const { return this->predict_mean(x); }
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/average_impl.hpp"
#endif
