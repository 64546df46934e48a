// Fits an RBF network: the centers from the features alone, then the output weights by ridge regression. An unset
// width or ridge is the one with the lowest error on held-out rows, which is computed from the Gram matrices
// without another pass over the data.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/data/split_options.hpp"
#include "neurite/detail/core/block_sum.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/floating_point.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/column_statistics.hpp"
#include "neurite/detail/data/row_groups.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/data/splitting.hpp"
#include "neurite/detail/kernels/transpose.hpp"
#include "neurite/detail/linalg/gram.hpp"
#include "neurite/detail/linalg/ridge.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/detail/search/weighted_sampling.hpp"
#include "neurite/models/kmeans.hpp"
#include "neurite/models/radial_layer.hpp"
#include "neurite/models/rbf_options.hpp"
#include "neurite/network/network.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
struct RbfSolution {
  RadialLayer<T> layer;
  Matrix<double> coefficients;  // [weights, bias], a row for each target
  TrainingReport report;

  Network<T> make_output_network(const Activation& activation) const {
    return Network<T>({{coefficients.leftCols(layer.center_count()).template cast<T>(),
                        coefficients.col(layer.center_count()).template cast<T>(), activation}});
  }
};

/// get_target(row, k) returns target k of that row of `data`.
template <Real T, class GetTarget>
class RbfFitter {
 public:
  RbfFitter(const ScaledRows<T>& data, Index target_count, const GetTarget& get_target)
      : data_(data), target_count_(target_count), get_target_(get_target) {}

  template <class Learner>
  RbfSolution<T> fit(const Learner& learner, const RowStructure& structure) const {
    constexpr double fallback_ridge = 1e-3;  // if there are too few rows to hold any out
    check_positive("width", learner.width.value_or(1));
    check_non_negative("ridge", learner.ridge.value_or(0));
    const double radius = compute_rms_radius(data_.view());
    Random random(learner.seed);
    const Matrix<T> centers = select_centers(learner, random);
    const Vector<T> relative_widths = learner.width_rule == RbfWidths::common ? Vector<T>::Ones(centers.rows())
                                                                              : compute_relative_spacing(centers);
    const auto make_layer = [&](double width) {
      return RadialLayer<T>(centers, Vector<T>(relative_widths * static_cast<T>(width)));
    };

    Hyperparameters best{learner.width.value_or(radius > 0 ? radius : 1), learner.ridge.value_or(fallback_ridge)};
    const std::vector<Split> folds =
        learner.width && learner.ridge ? std::vector<Split>() : make_validation_folds(structure, random.next());
    if (!folds.empty()) {
      const auto evaluate_width = [&](double width) {
        return select_ridge(make_layer(width), width, learner.ridge, folds, structure.time_ordered);
      };
      best = evaluate_width(best.width);
      if (!learner.width) best = search_width(best, evaluate_width);
    }
    RadialLayer<T> layer = make_layer(best.width);
    const NormalEquations<> equations(compute_gram_matrix(layer, make_index_range(data_.get_row_count())).data(),
                                      layer.center_count(), target_count_);
    Matrix<double> coefficients = equations.solve(best.ridge);
    const double loss = std::max(equations.compute_mean_squared_error(coefficients), 0.0) / 2;
    return {std::move(layer), std::move(coefficients), {StopReason::converged, 1, 1, {loss}}};
  }

 private:
  struct Hyperparameters {
    double width;
    double ridge;
    double validation_error = max_finite<double>;
  };

  /// Halves the width while that lowers the error. If the first halving does not, doubles it instead.
  template <class EvaluateWidth>
  static Hyperparameters search_width(Hyperparameters best, const EvaluateWidth& evaluate_width) {
    constexpr int max_halvings = 8;
    constexpr int max_doublings = 2;
    const double initial_width = best.width;
    for (const auto& [ratio, max_steps] : {std::pair(0.5, max_halvings), std::pair(2.0, max_doublings)}) {
      for (int step = 0; step < max_steps; ++step) {
        const Hyperparameters candidate = evaluate_width(best.width * ratio);
        if (candidate.validation_error >= best.validation_error) break;
        best = candidate;
      }
      if (best.width != initial_width) break;
    }
    return best;
  }

  template <class Learner>
  Matrix<T> select_centers(const Learner& learner, Random& random) const {
    constexpr Index max_center_count = 5000;  // each Gram matrix then takes 200 MB
    constexpr Index max_default_center_count = 1000;
    constexpr Index kmeans_iterations = 10;  // the output layer compensates for centers that have not converged
    const auto default_count = static_cast<Index>(4 * std::sqrt(static_cast<double>(data_.get_row_count())));
    const Index count =
        learner.centers.value_or(std::min({default_count, data_.get_row_count(), max_default_center_count}));
    check_at_least("centers", count, 1);
    if (count > std::min(data_.get_row_count(), max_center_count)) {
      throw_detailed_error({.parameter = "centers", .value = std::to_string(count)},
                           "centers is {}; expected at most {}, and no more than the {} rows", count,
                           max_center_count, data_.get_row_count());
    }
    if (learner.placement == RbfCenters::sampled)
      return gather_rows(data_.view(), sample_rows_by_weight(data_.weights, count, random));
    const KMeans kmeans{.clusters = count, .max_iterations = kmeans_iterations, .seed = random.next()};
    return kmeans.fit(data_).get_scaled_centers();
  }

  /// Returns each center's distance to its two nearest others, divided by the mean of those distances.
  static Vector<T> compute_relative_spacing(const Matrix<T>& center_rows) {
    constexpr T min_spacing = T{1} / 10;  // for centers that coincide
    const Index center_count = center_rows.rows();
    Vector<T> spacing = Vector<T>::Zero(center_count);
    const Centers<T> centers(make_view(center_rows));
    const auto add_nearest_distances = [&](Index row, T* squared_distances) {
      Index excluded_index = row;
      for (Index n = 0; n < std::min<Index>(2, center_count - 1); ++n) {
        const NearestCenter<T> nearest = centers.find_second_nearest(squared_distances, excluded_index);
        spacing[row] += std::sqrt(nearest.squared_distance);
        excluded_index = nearest.index;
      }
    };
    for_each_distance_row(centers, make_view(center_rows), make_index_range(center_count), add_nearest_distances);
    if (spacing.mean() == 0) return Vector<T>::Ones(center_count);
    return (spacing / spacing.mean()).cwiseMax(min_spacing);
  }

  /// Returns folds of a sample of the rows, the latest if they are time-ordered; or none if there are too few
  /// groups.
  std::vector<Split> make_validation_folds(const RowStructure& structure, std::uint64_t seed) const {
    constexpr int fold_count = 4;
    constexpr Index min_group_count = 8;
    constexpr Index max_row_count = 40'000;
    std::vector<Index> rows = make_index_range(data_.get_row_count());
    if (structure.time_ordered)
      rows.erase(rows.begin(), rows.end() - std::min(data_.get_row_count(), max_row_count));
    rows = subsample_rows(rows, max_row_count);
    const auto get_first_target = [&](Index row) { return static_cast<double>(get_target_(row, 0)); };
    const RowGroups groups = structure.resolve_groups(data_.view(), get_first_target).select_rows(rows);
    if (groups.count_groups(std::ssize(rows)) < min_group_count) return {};
    const SplitKind kind = structure.time_ordered ? SplitKind::time_order : SplitKind::random;
    std::vector<Split> folds = make_k_folds(std::ssize(rows), {}, {fold_count, kind, seed}, false, groups);
    for (Split& fold : folds) fold.remap_indices(rows);
    return folds;
  }

  /// Returns the ridge with the lowest validation error for `layer`, or evaluates `fixed_ridge` if it is set. With
  /// many rows, or time-ordered ones, only the last fold is held out.
  Hyperparameters select_ridge(const RadialLayer<T>& layer, double width, std::optional<double> fixed_ridge,
                               const std::vector<Split>& folds, bool time_ordered) const {
    constexpr Index min_rows_for_single_fold = 2000;
    std::vector<Vector<double>> gram_matrices;
    if (data_.get_row_count() < min_rows_for_single_fold && !time_ordered) {
      for (const Split& fold : folds) gram_matrices.push_back(compute_gram_matrix(layer, fold.test));
    } else {
      gram_matrices = {compute_gram_matrix(layer, folds.back().training),
                       compute_gram_matrix(layer, folds.back().test)};
    }
    // A smaller ridge would let the weights amplify the rounding error of the activations in T.
    std::vector<double> ridges{1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8};
    if (std::same_as<T, double>) ridges.insert(ridges.end(), {1e-10, 1e-12});
    if (fixed_ridge) ridges = {*fixed_ridge};
    Vector<double> errors = Vector<double>::Zero(std::ssize(ridges));
    for (std::size_t fold = gram_matrices.size() == 2 ? 1 : 0; fold < gram_matrices.size(); ++fold) {
      Vector<double> training_gram = Vector<double>::Zero(gram_matrices[0].size());
      for (std::size_t other = 0; other < gram_matrices.size(); ++other) {
        if (other != fold) training_gram += gram_matrices[other];
      }
      const NormalEquations<> training(training_gram.data(), layer.center_count(), target_count_);
      const NormalEquations<> held_out(gram_matrices[fold].data(), layer.center_count(), target_count_);
      parallel_for(
          errors.size(), choose_thread_count(errors.size(), training_gram.size() * layer.center_count()),
          [&](Index r, int) { errors[r] += held_out.compute_mean_squared_error(training.solve(ridges[r])); });
    }
    Index best_index = 0;
    const double min_error = errors.minCoeff(&best_index);
    return {width, ridges[best_index], min_error};
  }

  /// Returns the weighted Gram matrix of the constant 1, the activations and the targets, over `rows`.
  Vector<double> compute_gram_matrix(const RadialLayer<T>& layer, std::span<const Index> rows) const {
    constexpr Index block_size = 64;
    struct Workspace {
      PaddedMatrix<T> scaled_rows;
      PaddedMatrix<T> activations;
      PaddedMatrix<T> activation_panel;
      PaddedMatrix<T> targets_and_weights;  // a row for each target, then one of row weights
      GramBlock<double> gram_block;
    };
    const Index dimension = 1 + layer.center_count() + target_count_;
    const Index element_count = GramBlock<double>::get_sum_size(dimension);
    BlockSum<double, Workspace> block_sum(std::ssize(rows), block_size, element_count, element_count / 2,
                                          {{block_size, data_.get_column_count()},
                                           {block_size, layer.center_count()},
                                           {get_padded_size<T>(layer.center_count()), block_size},
                                           {target_count_ + 1, block_size},
                                           {dimension, block_size}});
    block_sum.run([&](Index first, Index count, Workspace& workspace, double* partial_gram) {
      T* row_weights = workspace.targets_and_weights.row(target_count_);
      for (Index i = 0; i < count; ++i) {
        const Index row = rows[first + i];
        std::copy_n(data_.view().row(row), data_.get_column_count(), workspace.scaled_rows.row(i));
        for (Index k = 0; k < target_count_; ++k) workspace.targets_and_weights.row(k)[i] = get_target_(row, k);
        row_weights[i] = static_cast<T>(data_.weights[row]);
      }
      layer.compute_activations(workspace.scaled_rows.view().middle_rows(0, count), workspace.activations.view());
      transpose<T>(workspace.activations.view(), workspace.activation_panel.view());
      add_to_normal_equations<T>(
          workspace.activation_panel.view().middle_rows(0, layer.center_count()).left_cols(count),
          workspace.targets_and_weights.view().middle_rows(0, target_count_), row_weights, workspace.gram_block,
          partial_gram);
      return 0.0;
    });
    return Eigen::Map<const Vector<double>>(block_sum.get_total(), element_count);
  }

  const ScaledRows<T>& data_;
  Index target_count_;
  const GetTarget& get_target_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
