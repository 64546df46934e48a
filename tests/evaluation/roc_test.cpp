#include <neurite/data/split.hpp>
#include <neurite/evaluation/cuts.hpp>
#include <neurite/evaluation/importance.hpp>
#include <neurite/evaluation/overtraining.hpp>
#include <neurite/models/knn.hpp>
#include <neurite/models/mlp.hpp>

#include "support/helpers.hpp"
#include "support/real_data.hpp"

using Eigen::VectorXd;

namespace {

nr::RocCurve make_reference_curve() {
  return nr::roc_curve(Eigen::VectorXi{{1, 1, 0, 1, 0, 0}}, VectorXd{{6, 5, 4, 4, 2, 1}},
                       VectorXd{{1, 1, 1, 2, 1, 2}});
}

}  // namespace

TEST_CASE("roc_auc is the weighted fraction of correctly ordered pairs") {
  const auto data = test::make_blobs<double>(200, 2, 2, 1);
  const VectorXd scores = (2 * data.x.col(1)).array().round();
  const VectorXd weights = data.x.col(0).array() + 1;  // some are negative
  double ordered_weight = 0;
  double pair_weight = 0;
  for (Index s = 1; s < 200; s += 2) {
    for (Index b = 0; b < 200; b += 2) {
      pair_weight += weights[s] * weights[b];
      ordered_weight += weights[s] * weights[b] * (scores[s] > scores[b] ? 1 : scores[s] == scores[b] ? 0.5 : 0);
    }
  }
  CHECK_THAT(nr::roc_auc(data.y, scores, weights), WithinRel(ordered_weight / pair_weight, 1e-12));
  CHECK_THAT(nr::roc_auc(data.y, scores, weights, 0), WithinRel(1 - ordered_weight / pair_weight, 1e-12));
  CHECK(nr::roc_auc(data.y, VectorXd::Ones(200)) == 0.5);
}

TEST_CASE("roc_auc rejects a single class and NaN scores") {
  test::check_error([&] { nr::roc_auc(Eigen::Vector2i(1, 1), Eigen::Vector2d(1, 2)); }, {"1 classes"});
  test::check_error([&] { nr::roc_auc(Eigen::Vector2i(0, 1), Eigen::Vector2d(1, test::nan<double>)); },
                    {"NaN", "row 1"});
}

TEST_CASE("RocCurve::signal_efficiency_at interpolates between points") {
  const nr::RocCurve curve = make_reference_curve();
  CHECK(curve.signal_efficiency_at(0) == 0.5);
  CHECK(curve.signal_efficiency_at(0.125) == 0.75);
  CHECK(curve.signal_efficiency_at(1) == 1);
}

TEST_CASE("most_significant_cut maximizes s / sqrt(s + b)") {
  const nr::RocCurve curve = make_reference_curve();
  const nr::Cut rare = nr::most_significant_cut(curve, {.signal = 8, .background = 4000}, 0);
  CHECK(rare.threshold == 5);
  CHECK_THAT(rare.value, WithinRel(2, 1e-6));
  const nr::Cut common = nr::most_significant_cut(curve, {.signal = 90, .background = 40}, 0);
  CHECK(common.threshold == 4);
  CHECK_THAT(common.value, WithinRel(9, 1e-6));
}

TEST_CASE("cheapest_cut minimizes the expected cost") {
  const nr::RocCurve curve = make_reference_curve();
  CHECK(nr::cheapest_cut(curve, {.false_positive = 5}).threshold == 5);
  CHECK_THAT(nr::cheapest_cut(curve, {.false_positive = 5}).value, WithinRel(0.25, 1e-6));
  CHECK(nr::cheapest_cut(curve, {.false_negative = 5}).threshold == 4);
}

TEST_CASE("run_kolmogorov_smirnov_test gives the largest difference between weighted distributions") {
  CHECK(nr::run_kolmogorov_smirnov_test(VectorXd{{1, 2, 3, 4}}, VectorXd{{3, 4, 5, 6}}).statistic == 0.5);
  CHECK(nr::run_kolmogorov_smirnov_test(VectorXd{{1, 2}}, VectorXd{{1, 1, 1, 2}}, VectorXd{{3, 1}}).statistic == 0);
}

TEST_CASE("run_kolmogorov_smirnov_test has the nominal false positive rate") {
  int rejection_count = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    rejection_count += nr::run_kolmogorov_smirnov_test(test::make_gaussian<double>(150, 1, seed),
                                                       test::make_gaussian<double>(211, 1, 1000 + seed))
                                   .p_value < 0.1
                           ? 1
                           : 0;
  }
  CHECK_THAT(rejection_count, WithinAbs(100, 30));
}

TEST_CASE("check_overtraining detects an overfitted model") {
  const auto training = test::make_blobs<float>(1000, 3, 2, 1, 1);
  const auto test_data = test::make_blobs<float>(1000, 3, 2, 1, 2);
  const auto smooth_model = nr::KnnClassifier{.k = 101}.fit(training);
  for (const nr::KsTest& ks : nr::check_overtraining(nr::KnnClassifier{.k = 1}.fit(training), training, test_data))
    CHECK(ks.p_value < 1e-6);
  for (const nr::KsTest& ks : nr::check_overtraining(smooth_model, training, test_data)) CHECK(ks.p_value > 0.01);
}

TEST_CASE("permutation_importance is near 0 only for an irrelevant input") {
  const auto smooth_model = nr::KnnClassifier{.k = 101}.fit(test::make_blobs<float>(1000, 3, 2, 1, 1));
  const auto test_data = test::make_blobs<float>(1000, 3, 2, 1, 2);
  const auto importance = nr::permutation_importance(smooth_model, test_data);
  CHECK(importance[0].mean() > 0.08);
  CHECK(importance[1].mean() > 0.08);
  CHECK(std::abs(importance[2].mean()) < 0.02);
}

TEST_CASE("most_significant_cut needs enough effective background events") {
  // Unit Gaussians two deviations apart.
  const nr::Yields yields{.signal = 200, .background = 100'000};
  double expected = 0;
  for (int step = 0; step < 500; ++step) {
    const double s = yields.signal * std::erfc((step / 100.0 - 2) / std::numbers::sqrt2) / 2;
    const double b = yields.background * std::erfc(step / 100.0 / std::numbers::sqrt2) / 2;
    expected = std::max(expected, s / std::sqrt(s + b));
  }
  double max_unconstrained = 0;
  for (const std::uint64_t seed : {1, 2, 3, 4, 5}) {
    const auto events = test::make_blobs<double>(3000, 2, 2, 2, seed);
    const VectorXd weights = 1e-200 * test::make_gaussian<double>(3000, 1, ~seed).array().abs();
    const nr::RocCurve curve = nr::roc_curve(events.y, events.x.col(1), weights);
    // The best cut passes about 4 of these events, so the supported one is looser and less significant.
    CHECK(nr::most_significant_cut(curve, yields).value < 1.05 * expected);
    CHECK(nr::most_significant_cut(curve, yields).value > 0.7 * expected);
    max_unconstrained = std::max(max_unconstrained, nr::most_significant_cut(curve, yields, 0).value);
  }
  CHECK(max_unconstrained > 1.5 * expected);

  const nr::RocCurve tiny =
      nr::roc_curve(Eigen::Vector3i(1, 0, 0), Eigen::Vector3d(3, 2, 1), Eigen::Vector3d(1, 1, 3));
  CHECK_THAT(tiny.points.back().effective_background_count, WithinRel(1.6, 1e-12));
  CHECK(nr::most_significant_cut(tiny, yields).threshold == 1);
}

TEST_CASE("most_significant_cut on halves of the Higgs test set stays near the whole set's value", "[long]") {
  if (!test::has_real_data()) return;
  const nr::LabeledData<float> events = test::read_higgs_events();
  const double signal = events.weights.dot(events.y.cast<float>());
  const nr::Yields yields{signal, events.weights.sum() - signal};
  const nr::Split split = nr::split_rows(events, {.test_fraction = 0.5});
  const auto model = nr::MlpClassifier{}.fit(events.subset(split.training));
  const auto get_significance = [&](const nr::LabeledData<float>& sample) {
    return nr::most_significant_cut(nr::roc_curve(sample.y, model.decision_function(sample.x), sample.weights),
                                    yields)
        .value;
  };
  const auto full = events.subset(split.test);
  for (const std::uint64_t seed : {1, 2, 3, 4, 5}) {
    const auto half = full.subset(nr::split_rows(full, {.test_fraction = 0.5, .seed = seed}).test);
    CHECK_THAT(get_significance(half), WithinRel(get_significance(full), 0.2));
  }
}
