// Target encoding: a category of a column with many values is represented by its mean effect on the target.
//
// The effect is measured on the residuals of the numeric inputs, and is shrunk toward 0 by empirical Bayes. A
// training row gets the effects that were fitted without its fold, so that its target cannot leak into its
// features.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/split.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/splitting.hpp"

namespace neurite::inline NEURITE_ABI::detail {

class TargetEncoder {
 public:
  /// `categories` has an index for each row, or is negative. `targets` has a column for each effect. `covariates`
  /// has the rows' scaled numeric inputs, and `weights` is positive with mean 1.
  TargetEncoder(std::vector<int> categories, Index category_count, Matrix<double> targets,
                const Matrix<double>& covariates, Vector<double> weights)
      : categories_(std::move(categories)),
        category_count_(category_count),
        weights_(std::move(weights)),
        residuals_(std::move(targets)),
        all_rows_(make_index_range(residuals_.rows())) {
    remove_linear_effects(covariates);
    for (auto column : residuals_.colwise()) {
      column.array() -= column.dot(weights_) / weights_.sum();
      const double standard_deviation = std::sqrt(column.cwiseAbs2().dot(weights_) / weights_.sum());
      if (standard_deviation > 0) column /= standard_deviation;
    }
    category_sums_ = sum_by_category(residuals_, all_rows_);
    estimate_prior_weights();
  }

  /// Returns a row of effects for each category, fitted to all rows.
  Matrix<double> fit() const { return compute_effects(category_sums_); }

  /// Returns a row of effects for each row, fitted to the rows outside its fold.
  Matrix<double> encode_out_of_fold(const RowGroups& groups, std::uint64_t seed) const {
    // Many folds keep the training encodings almost as precise as the final ones.
    constexpr Index max_fold_count = 20;
    Matrix<double> encodings = Matrix<double>::Zero(residuals_.rows(), residuals_.cols());
    const auto fold_count = static_cast<int>(std::min(max_fold_count, groups.count_groups(residuals_.rows())));
    if (fold_count < 2) return encodings;
    for (const Split& fold :
         make_k_folds(residuals_.rows(), {}, {fold_count, SplitKind::random, seed}, false, groups)) {
      const Matrix<double> effects = compute_effects(category_sums_ - sum_by_category(residuals_, fold.test));
      for (const Index row : fold.test) {
        if (categories_[row] >= 0) encodings.row(row) = effects.row(categories_[row]);
      }
    }
    return encodings;
  }

 private:
  /// Returns each category's weighted sums of the values, and then its total weight.
  Matrix<double> sum_by_category(const Matrix<double>& values, std::span<const Index> rows) const {
    Matrix<double> sums = Matrix<double>::Zero(category_count_, values.cols() + 1);
    for (const Index row : rows) {
      if (categories_[row] < 0) continue;
      sums.row(categories_[row]).head(values.cols()) += weights_[row] * values.row(row);
      sums(categories_[row], values.cols()) += weights_[row];
    }
    return sums;
  }

  /// Returns the shrunk means sum / (total weight + prior weight), from the result of sum_by_category.
  Matrix<double> compute_effects(const Matrix<double>& sums) const {
    const Index effect_count = residuals_.cols();
    return Matrix<double>::NullaryExpr(category_count_, effect_count, [&](Index category, Index k) {
      return sums(category, k) / (sums(category, effect_count) + prior_weights_[k]);
    });
  }

  /// Subtracts a ridge regression on the covariates. It is fitted within categories, so it removes none of their
  /// effect.
  void remove_linear_effects(const Matrix<double>& covariates) {
    const Index covariate_count = covariates.cols();
    if (covariate_count == 0) return;
    const Matrix<double> sums = sum_by_category(covariates, all_rows_);
    Matrix<double> gram =
        Matrix<double>::Identity(covariate_count, covariate_count) * static_cast<double>(covariate_count);
    Matrix<double> cross_products = Matrix<double>::Zero(covariate_count, residuals_.cols());
    Eigen::RowVectorXd deviation(covariate_count);
    for (const auto [row, category] : std::views::enumerate(categories_)) {
      if (category < 0) continue;
      deviation = covariates.row(row) - sums.row(category).head(covariate_count) / sums(category, covariate_count);
      for (Index j = 0; j < covariate_count; ++j) {
        gram.row(j) += weights_[row] * deviation[j] * deviation;
        cross_products.row(j) += weights_[row] * deviation[j] * residuals_.row(row);
      }
    }
    const Eigen::LLT<Eigen::Ref<Matrix<double>>> cholesky(gram);
    for (Index k = 0; k < residuals_.cols(); ++k)
      residuals_.col(k) -=
          covariates.lazyProduct(Vector<double>(cholesky.solve(Vector<double>(cross_products.col(k)))));
  }

  /// The prior's weight is the variance within categories over the variance between them. The total variance is 1.
  void estimate_prior_weights() {
    constexpr double min_variance = 1e-3;
    const Index effect_count = residuals_.cols();
    const auto known_count =
        static_cast<double>(std::ranges::count_if(categories_, [](int category) { return category >= 0; }));
    const double degrees_of_freedom =
        known_count - static_cast<double>((category_sums_.col(effect_count).array() > 0).count());
    for (Index k = 0; k < effect_count; ++k) {
      double squared_error = 0;
      for (const auto [row, category] : std::views::enumerate(categories_)) {
        if (category >= 0)
          squared_error += weights_[row] * std::pow(residuals_(row, k) - category_sums_(category, k) /
                                                                             category_sums_(category, effect_count),
                                                    2);
      }
      const double within_variance = degrees_of_freedom > 0 ? squared_error / degrees_of_freedom : 1;
      prior_weights_.push_back(std::max(within_variance, min_variance) /
                               std::max(1 - within_variance, min_variance));
    }
  }

  std::vector<int> categories_;
  Index category_count_;
  Vector<double> weights_;
  Matrix<double> residuals_;  // with mean 0 and variance 1
  std::vector<Index> all_rows_;
  Matrix<double> category_sums_;  // sum_by_category of the residuals
  std::vector<double> prior_weights_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
