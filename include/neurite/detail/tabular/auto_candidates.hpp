// The learners that AutoLearner tries. The list depends only on the size of the data and on the options.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "neurite/data/dataset.hpp"
#include "neurite/detail/tabular/binned_mlp.hpp"
#include "neurite/models/average.hpp"
#include "neurite/models/grnn.hpp"
#include "neurite/models/knn.hpp"
#include "neurite/models/mlp.hpp"
#include "neurite/models/pnn.hpp"
#include "neurite/models/rbf.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// With fewer rows, cross-validation cannot rank the candidates, so only the default MLP is fitted.
inline constexpr Index min_model_selection_row_count = 20;

template <Real T, class Targets>
struct AutoCandidate {
  static constexpr bool is_classifier = std::same_as<Targets, Eigen::VectorXi>;
  using Data = Dataset<T, Targets>;
  using Member = std::conditional_t<is_classifier, AnyClassifier<T>, AnyRegressor<T>>;

  std::string name;
  bool is_interruptible;  // whether `fit` calls the progress callback, which can stop it
  std::function<Member(const Data&, const FitOptions<Data>&)> fit;

  /// Returns the candidates in order of priority, since the time budget can expire before the last.
  static std::vector<AutoCandidate> make_candidates(Index row_count, Index input_count, Scaling scaling,
                                                    bool is_exportable, std::uint64_t seed) {
    // These limit the time and memory of a candidate.
    constexpr Index max_binned_feature_count = 2000;
    constexpr Index max_binned_element_count = 50'000'000;
    constexpr Index max_rbf_row_count = 100'000;
    constexpr Index max_rbf_center_count = 600;
    constexpr Index max_instance_based_row_count = 30'000;

    using Mlp = std::conditional_t<is_classifier, MlpClassifier, MlpRegressor>;
    using Rbf = std::conditional_t<is_classifier, RbfClassifier, RbfRegressor>;
    using Knn = std::conditional_t<is_classifier, KnnClassifier, KnnRegressor>;
    using KernelLearner = std::conditional_t<is_classifier, Pnn, Grnn>;
    const Mlp default_mlp{.scaling = scaling, .seed = seed};
    // Cross-validation detects overfitting, so this one trains on every row without early stopping.
    const Mlp mlp_without_validation{.scaling = scaling, .validation_fraction = 0, .seed = seed + 1};

    std::vector<AutoCandidate> candidates;
    const auto add_binned_mlp = [&](const char* candidate_name, const Mlp& learner, Index bin_count) {
      const Index feature_count = input_count * bin_count;
      if (feature_count > max_binned_feature_count || row_count * feature_count > max_binned_element_count) return;
      candidates.push_back(
          {candidate_name, true, [=](const Data& data, const FitOptions<Data>& fit_options) -> Member {
             return fit_binned_mlp(learner, data, bin_count, fit_options);
           }});
    };
    const auto add_mlp = [&](const char* candidate_name, const Mlp& learner, const auto& trainer) {
      candidates.push_back(
          {candidate_name, true, [=](const Data& data, const FitOptions<Data>& fit_options) -> Member {
             return learner.fit(data, trainer, fit_options);
           }});
    };
    const auto add_uninterruptible = [&](const char* candidate_name, const auto& learner) {
      candidates.push_back(
          {candidate_name, false,
           [=](const Data& data, const FitOptions<Data>& /*fit_options*/) -> Member { return learner.fit(data); }});
    };

    add_mlp("MLP", default_mlp, Adam{});
    if (row_count < min_model_selection_row_count) return candidates;
    const Mlp linear_model{.hidden = {},
                           .scaling = scaling,
                           .weight_decay = 1 / static_cast<double>(row_count),
                           .validation_fraction = 0,
                           .seed = seed};
    add_mlp("linear", linear_model, Lbfgs{.max_iterations = 100});
    add_binned_mlp("MLP on 16 bins, all rows", mlp_without_validation, 16);
    if (row_count <= max_rbf_row_count) {
      const Index center_count = std::min(row_count / 2, max_rbf_center_count);
      add_uninterruptible("RBF", Rbf{.centers = center_count, .scaling = scaling, .seed = seed});
    }
    add_mlp("MLP, all rows", mlp_without_validation, Adam{});
    add_binned_mlp("MLP on 4 bins", default_mlp, 4);
    if (is_exportable || row_count > max_instance_based_row_count) return candidates;
    add_uninterruptible(is_classifier ? "PNN" : "GRNN", KernelLearner{.scaling = scaling});
    add_uninterruptible("k-NN", Knn{.k = std::nullopt,
                                    .metric = Metric::manhattan,
                                    .weights = NeighborWeights::distance,
                                    .scaling = scaling});
    return candidates;
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
