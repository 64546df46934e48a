// The models that learn by Hebb's rule: the Hebbian layer and the Hopfield memory.
#include <neurite/models/hebbian.hpp>
#include <neurite/models/hopfield.hpp>

#include "support/conformance.hpp"

namespace {

/// Orthonormal rows: a Householder reflection.
Matrix<double> make_orthonormal_axes() {
  const Eigen::VectorXd v = test::make_gaussian<double>(6, 1, 3).normalized();
  return Matrix<double>::Identity(6, 6) - 2 * v.lazyProduct(v.transpose());
}

/// Deviations of 5, 3, 2, 0.1, 0.1 and 0.1 along those axes, away from the origin.
Matrix<double> make_anisotropic_data() {
  const Matrix<double> scores =
      test::make_gaussian<double>(20'000, 6) * Eigen::VectorXd{{5, 3, 2, 0.1, 0.1, 0.1}}.asDiagonal();
  return scores.lazyProduct(make_orthonormal_axes()).array() + 50;
}

Matrix<float> make_random_patterns(Index count, Index neurons, std::uint64_t seed = 1) {
  return test::make_gaussian<float>(count, neurons, seed).array().sign();
}

double measure_recall_overlap(nr::HopfieldRule rule, const Matrix<float>& patterns) {
  const auto memory = nr::Hopfield{rule}.fit(patterns);
  Matrix<float> cues = patterns;
  cues.leftCols(patterns.cols() / 10) *= -1;
  for (Index i = 0; i < cues.rows(); ++i) {
    const nr::Recall<float> recall = memory.recall(cues.row(i));
    REQUIRE(recall.settled);
    REQUIRE(std::is_sorted(recall.energies.rbegin(), recall.energies.rend()));
    REQUIRE_THAT(recall.energies.back(),
                 WithinRel(-recall.state.dot(memory.weights().lazyProduct(recall.state)) / 2, 1e-4));
  }
  return memory.predict(cues).cwiseProduct(patterns).mean();
}

}  // namespace

TEMPLATE_TEST_CASE("HebbianLayer and Hopfield pass the conformance suite", "", float, double) {
  using T = TestType;
  const auto predict = [](const auto& model, const auto& x) { return model.predict(x); };
  test::check_model(
      test::make_gaussian<T>(300, 3),
      [](const auto& x) { return nr::HebbianLayer{.units = 2, .epochs = 5}.fit(x); }, predict);
  test::check_model(
      Matrix<T>(test::make_gaussian<T>(300, 3).array().sign()), [](const auto& x) { return nr::Hopfield{}.fit(x); },
      predict);
  test::check_unsupervised_weights<T>(nr::HebbianLayer{.units = 2, .epochs = 5},
                                      [](const auto& model) { return Matrix<T>(model.weights()); });
}

TEST_CASE("HebbianLayer converges to the principal components") {
  const Matrix<double> x = make_anisotropic_data();
  const auto fit = [&](nr::HebbianRule rule, Index units) {
    return nr::HebbianLayer{.units = units, .rule = rule, .scaling = nr::Scaling::none}.fit(x);
  };
  const auto project_on_axes = [](const auto& model) {
    return Matrix<double>(model.weights().lazyProduct(make_orthonormal_axes().transpose()));
  };
  CHECK(test::get_max_difference(project_on_axes(fit(nr::HebbianRule::oja, 1)).cwiseAbs(),
                                 Matrix<double>::Identity(1, 6)) < 0.03);
  CHECK(test::get_max_difference(project_on_axes(fit(nr::HebbianRule::sanger, 3)).cwiseAbs(),
                                 Matrix<double>::Identity(3, 6)) < 0.03);
  for (const nr::HebbianRule rule : {nr::HebbianRule::oja, nr::HebbianRule::sanger}) {
    const auto model = fit(rule, 3);
    CHECK_THAT((model.reconstruct(model.encode(x)) - x).squaredNorm() / 20'000, WithinRel(0.03, 0.03));
  }
  CHECK(std::abs(project_on_axes(fit(nr::HebbianRule::hebb, 1)).normalized()(0)) > 0.98);
}

TEST_CASE("HebbianRule::hebb with forgetting follows its formula until it diverges") {
  const Matrix<double> x{{2}, {-2}};
  nr::HebbianLayer learner{.rule = nr::HebbianRule::hebb,
                           .learning_rate = 0.1,
                           .forgetting = 1,
                           .epochs = 1,
                           .schedule = nr::ConstantRate{},
                           .scaling = nr::Scaling::none};
  CHECK_THAT(std::abs(learner.fit(x).weights()(0, 0)), WithinRel(1.3 * 1.3, 1e-6));
  learner.epochs = 10'000;
  test::check_error([&] { learner.fit(x); }, {"diverged", "learning rate"});
}

TEST_CASE("HopfieldRule::hebb stores 0.1 N patterns but not 0.2 N") {
  CHECK(measure_recall_overlap(nr::HopfieldRule::hebb, make_random_patterns(50, 500)) >= 0.97);
  CHECK(measure_recall_overlap(nr::HopfieldRule::hebb, make_random_patterns(100, 500)) <= 0.7);
}

TEST_CASE("HopfieldRule::projection stores correlated and repeated patterns") {
  Matrix<float> patterns = make_random_patterns(20, 200);
  patterns.rightCols(100).setOnes();
  patterns.row(1) = patterns.row(0);
  CHECK(measure_recall_overlap(nr::HopfieldRule::hebb, patterns) < 0.7);
  CHECK(measure_recall_overlap(nr::HopfieldRule::projection, patterns) == 1);
}

TEST_CASE("Hopfield::fit rejects patterns that it cannot store") {
  test::check_error([] { nr::Hopfield{nr::HopfieldRule::projection}.fit(make_random_patterns(30, 8)); },
                    {"span all 8"});
  test::check_error([] { nr::Hopfield{}.fit(Matrix<float>{{1, 0}}); }, {"column 1", "+1 and -1"});
}

TEST_CASE("HopfieldModel::recall fills in unknown bits") {
  const Matrix<float> patterns = make_random_patterns(3, 300);
  const auto memory = nr::Hopfield{}.fit(patterns);
  Eigen::VectorXf half = patterns.row(0);
  half.head(150).setZero();
  CHECK(memory.recall(half).state == patterns.row(0).transpose());
  CHECK_FALSE(memory.recall(half, {.max_sweeps = 1}).settled);
}

TEST_CASE("HopfieldModel::anneal escapes a spurious state") {
  const Matrix<float> patterns = make_random_patterns(3, 300);
  const auto memory = nr::Hopfield{}.fit(patterns);
  const Eigen::VectorXf mixture = patterns.colwise().sum().array().sign();
  CHECK(memory.recall(mixture).state == mixture);
  const nr::Recall<float> annealed = memory.anneal(mixture);
  CHECK(patterns.lazyProduct(annealed.state).cwiseAbs().maxCoeff() == 300);
  CHECK(annealed.energies.back() < memory.energy(mixture));
}
