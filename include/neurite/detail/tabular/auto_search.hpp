// AutoLearner's search: cross-validates each candidate, and selects the members of the average.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <optional>
#include <type_traits>
#include <variant>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/platform.hpp"
#include "neurite/data/dataset.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/data/split.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/splitting.hpp"
#include "neurite/detail/kernels/range_check.hpp"
#include "neurite/detail/tabular/auto_candidates.hpp"
#include "neurite/models/average.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns each candidate's weight by Caruana's forward selection with replacement: each round adds the candidate
/// that minimizes the squared error of the mean. `residual_gram` has the inner products of their residuals.
inline Vector<double> select_member_weights(const Matrix<double>& residual_gram) {
  constexpr int round_count = 20;
  Vector<double> counts = Vector<double>::Zero(residual_gram.rows());
  for (int round = 0; round < round_count; ++round) {
    // Adding candidate k increases the squared norm of the summed residuals by 2 (G counts)[k] + G(k, k).
    const Vector<double> error_increases = 2 * residual_gram.lazyProduct(counts) + residual_gram.diagonal();
    Index best_index = 0;
    error_increases.minCoeff(&best_index);
    ++counts[best_index];
  }
  return counts / round_count;
}

/// One run of the search. `Options` is an AutoLearner. It refers to all the arguments of its constructor.
template <Real T, class Targets, class Options>
class AutoSearch {
  using Candidate = AutoCandidate<T, Targets>;
  using Member = Candidate::Member;
  static constexpr bool is_classifier = Candidate::is_classifier;

 public:
  using Model = std::conditional_t<is_classifier, AverageClassifierModel<T>, AverageRegressorModel<T>>;

  AutoSearch(const Options& options, const Dataset<T, Targets>& data, const ProgressCallback& on_progress)
      : options_(options),
        data_(data),
        weights_(Weights(data.weights).get_normalized()),
        on_progress_(on_progress) {
    check_positive("time_budget", options.time_budget.value_or(1));
    check_at_least("folds", options.folds, 2);
    check_all_finite("x", make_view(data.x));
    if constexpr (is_classifier) {
      classes_.emplace(Classes::from_labels(data.y));
      classes_->check_at_least_two_classes();
      class_indices_ = classes_->get_class_indices(data.y);
    } else {
      check_not_empty("y", data.y.rows(), data.y.cols());
      const std::vector<Index> rows = make_index_range(data.rows());
      target_scaler_.emplace(Scaler<T>::fit("y", make_view(data.y), rows, Scaling::standard));
    }
    create_folds();
  }

  Model run_search() {
    const std::vector<Candidate> candidates = Candidate::make_candidates(
        data_.rows(), data_.x.cols(), options_.scaling, options_.exportable, options_.seed);
    progress_.epoch_limit = std::ssize(candidates);
    std::vector<Trial> trials;
    for (const Candidate& candidate : candidates) {
      // A candidate that cannot be interrupted starts only in the first half of the time budget.
      const double budget_fraction = candidate.is_interruptible ? 1 : 0.5;
      if (trials.empty() || (!is_stopped_ && is_within_budget(budget_fraction)))
        trials.push_back(evaluate_candidate(candidate));
      ++progress_.epoch;
      progress_.training_loss = trials.back().score.loss;
      report_progress();
    }
    return make_average(trials);
  }

 private:
  /// With more rows than this, one fold is enough to rank the candidates.
  static constexpr Index max_rows_for_all_folds = 30'000;

  struct Trial {
    RankedLearner score;
    std::optional<Member> model = {};  // fitted to all rows
    Vector<double> residuals = {};     // of the held-out rows, scaled so that their squares sum to the loss
  };

  /// Leaves `folds_` empty if there are too few rows or groups.
  void create_folds() {
    const RowGroups groups = resolve_groups(data_);
    const Index row_count = data_.rows();
    if (row_count < min_model_selection_row_count || groups.count_groups(row_count) < options_.folds) return;
    const SplitKind kind = data_.time_ordered ? SplitKind::time_order : SplitKind::stratified;
    folds_ = make_k_folds(row_count, class_indices_, {options_.folds, kind, options_.seed}, false, groups);
    if (row_count > max_rows_for_all_folds) folds_.erase(folds_.begin(), folds_.end() - 1);
    const auto has_one_class = [&](const Split& fold) {
      return is_classifier && std::ranges::all_of(fold.training, [&](Index row) {
               return class_indices_[row] == class_indices_[fold.training[0]];
             });
    };
    std::erase_if(folds_, has_one_class);
  }

  bool is_within_budget(double budget_fraction) const {
    if (!options_.time_budget) return true;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_time_;
    return elapsed.count() < budget_fraction * *options_.time_budget;
  }

  /// Calls the user's callback. Only the thread that called `fit` may do so.
  void report_progress() {
    if (on_progress_ && !is_stopped_ && !on_progress_(progress_)) is_stopped_ = true;
  }

  /// Fits the candidate to all rows and to each fold's training rows.
  Trial evaluate_candidate(const Candidate& candidate) {
    Trial trial{{candidate.name, 0, 0, 0}};
    std::vector<Matrix<double>> fold_predictions(folds_.size());
    const int thread_count = folds_.size() > 1 ? max_threads() : 1;
    // Task 0 is the fit to all rows, so that it runs before a short time budget expires.
    parallel_for(std::ssize(folds_) + 1, thread_count, [&](Index task_index, int thread_index) {
      const auto should_continue = [&](const Progress& /*candidate_progress*/) {
        if (thread_index == 0) report_progress();
        return !is_stopped_ && is_within_budget(1);
      };
      const FitOptions<Dataset<T, Targets>> fit_options{.on_progress = should_continue};
      if (task_index == 0) {
        trial.model = candidate.fit(data_, fit_options);
        return;
      }
      const Split& fold = folds_[task_index - 1];
      const Matrix<T> test_x = gather_rows(make_view(data_.x), fold.test);
      fold_predictions[task_index - 1] =
          std::visit([&](const auto& model) { return predict_normalized(model, test_x); },
                     candidate.fit(data_.subset(fold.training), fit_options));
    });
    score_trial(fold_predictions, trial);
    return trial;
  }

  /// Sets the residuals, loss and error of `trial`. They stay empty and 0 if there are no folds.
  void score_trial(const std::vector<Matrix<double>>& fold_predictions, Trial& trial) const {
    std::vector<double> residuals;
    double total_weight = 0;
    double misclassified_weight = 0;
    for (std::size_t fold_index = 0; fold_index < folds_.size(); ++fold_index) {
      const Matrix<double>& predictions = fold_predictions[fold_index];
      for (Index i = 0; i < predictions.rows(); ++i) {
        const Index row = folds_[fold_index].test[i];
        total_weight += weights_[row];
        for (Index k = 0; k < predictions.cols(); ++k)
          residuals.push_back(std::sqrt(weights_[row]) * (predictions(i, k) - get_normalized_target(row, k)));
        Index predicted_class = 0;
        predictions.row(i).maxCoeff(&predicted_class);
        if (is_classifier && predicted_class != class_indices_[row]) misclassified_weight += weights_[row];
      }
    }
    if (total_weight == 0) return;
    trial.residuals = Eigen::Map<const Vector<double>>(residuals.data(), std::ssize(residuals)) /
                      std::sqrt(total_weight * static_cast<double>(data_.y.cols()));
    trial.score.loss = trial.residuals.squaredNorm();
    trial.score.error = is_classifier ? misclassified_weight / total_weight : std::sqrt(trial.score.loss);
  }

  /// Returns the probabilities of all the classes, some of which a fold may lack, or standardized values.
  template <class FoldModel>
  Matrix<double> predict_normalized(const FoldModel& model, const Matrix<T>& x) const {
    if constexpr (is_classifier) {
      const Matrix<T> fold_probabilities = model.predict_proba(x);
      Matrix<double> probabilities = Matrix<double>::Zero(x.rows(), classes_->size());
      for (Index k = 0; k < fold_probabilities.cols(); ++k)
        probabilities.col(classes_->get_class_index(model.classes()[k], 0)) =
            fold_probabilities.col(k).template cast<double>();
      return probabilities;
    } else {
      return target_scaler_->transform(model.predict(x)).template cast<double>();
    }
  }

  /// Returns the one-hot or standardized target, which `predict_normalized` estimates.
  double get_normalized_target(Index row, Index output_index) const {
    if constexpr (is_classifier) {
      return class_indices_[row] == output_index ? 1 : 0;
    } else {
      return static_cast<double>(target_scaler_->scale(data_.y(row, output_index), output_index));
    }
  }

  static Model make_average(const std::vector<Trial>& trials) {
    const Index trial_count = std::ssize(trials);
    const Vector<double> trial_weights = select_member_weights(Matrix<double>::NullaryExpr(
        trial_count, trial_count, [&](Index i, Index j) { return trials[i].residuals.dot(trials[j].residuals); }));
    std::vector<Member> members;
    std::vector<double> member_weights;
    std::vector<RankedLearner> ranking;
    for (Index i = 0; i < trial_count; ++i) {
      ranking.push_back(trials[i].score);
      ranking.back().weight = trial_weights[i];
      if (trial_weights[i] == 0) continue;
      members.push_back(*trials[i].model);
      member_weights.push_back(trial_weights[i]);
    }
    std::ranges::stable_sort(ranking, {}, &RankedLearner::loss);
    return Model(members, member_weights, ranking);
  }

  const Options& options_;
  const Dataset<T, Targets>& data_;
  Weights weights_;
  const ProgressCallback& on_progress_;
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  std::optional<Classes> classes_;          // for classification
  std::vector<int> class_indices_;          // for classification
  std::optional<Scaler<T>> target_scaler_;  // for regression
  std::vector<Split> folds_;
  Progress progress_{};
  std::atomic<bool> is_stopped_ = false;  // by the user's callback
};

}  // namespace neurite::inline NEURITE_ABI::detail
