// Figures from the literature. docs/accuracy.md names the sources.
#include <neurite/evaluation/classification.hpp>
#include <neurite/models/knn.hpp>
#include <neurite/models/mlp.hpp>
#include <neurite/models/perceptron.hpp>

#include "support/real_data.hpp"

namespace {

/// N((0, 0), I) against N((2, 0), 4 I).
nr::LabeledData<float> make_two_gaussians(Index rows, std::uint64_t seed) {
  nr::LabeledData<float> data = test::make_blobs<float>(rows, 2, 2, 0, seed);
  for (Index i = 1; i < rows; i += 2) {
    data.x.row(i) *= 2;
    data.x(i, 0) += 2;
  }
  return data;
}

}  // namespace

TEST_CASE("KnnClassifier reproduces the published accuracy on pendigits") {
  if (!test::has_real_data()) return;
  const test::SuiteTable<float> table("pendigits");
  const auto count_correct = [&](Index k) {
    return table.count_correct(nr::KnnClassifier{.k = k}.fit(table.training));
  };
  CHECK(count_correct(1) == 3419);
  CHECK_THAT(static_cast<double>(count_correct(3)) / 3498, WithinAbs(0.9780, 0.0015));
  CHECK_THAT(static_cast<double>(count_correct(5)) / 3498, WithinAbs(0.9760, 0.0015));
}

TEST_CASE("KnnClassifier, Perceptron and MlpClassifier reach the published accuracy on ionosphere") {
  if (!test::has_real_data()) return;
  const test::SuiteTable<float> table("ionosphere");
  CHECK(table.count_correct(nr::KnnClassifier{.k = 1}.fit(table.training)) == 139);
  double perceptron = 0;
  double mlp = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    perceptron += table.accuracy(nr::Perceptron{.seed = seed}.fit(table.training)) / 5;
    mlp += table.accuracy(nr::MlpClassifier{.seed = seed}.fit(table.training)) / 5;
  }
  CHECK(perceptron >= 0.907 - 0.01);
  CHECK(mlp >= 0.96 - 0.01);
}

TEST_CASE("MlpClassifier reproduces Gorman and Sejnowski's accuracy on sonar") {
  if (!test::has_real_data()) return;
  const test::SuiteTable<float> table("sonar");
  const nr::Sgd sgd{
      .learning_rate = 2, .momentum = 0, .batch_size = 1, .epochs = 300, .schedule = nr::ConstantRate{}};
  for (const auto& [units, published] :
       std::map<int, double>{{0, 73.1}, {2, 85.7}, {3, 87.6}, {6, 89.3}, {12, 90.4}, {24, 89.2}}) {
    nr::MlpClassifier learner{.hidden = std::vector<int>(units > 0 ? 1 : 0, units),
                              .activation = nr::Sigmoid{},
                              .output_activation = nr::Sigmoid{},
                              .output_per_class = true,
                              .loss = nr::Loss::chi_squared,
                              .error_margin = 0.2,
                              .scaling = nr::Scaling::none,
                              .weight_decay = 0,
                              .dropout = 0,
                              .validation_fraction = 0};
    double percent = 0;
    for (; learner.seed < 10; ++learner.seed) percent += 10 * table.accuracy(learner.fit(table.training, sgd));
    CAPTURE(units);
    CHECK(percent >= published - 4);
    // Without hidden units, reshuffling each epoch does far better than the paper: see docs/accuracy.md.
    if (units > 0) CHECK(percent <= published + 4);
  }
  const auto all_rows = nr::KnnClassifier{.k = 1}.fit(table.training).with_rows(table.test.x, table.test.y);
  CHECK_THAT(208 * (1 - all_rows.compute_leave_one_out_errors(1)[0]), WithinRel(172, 1e-6));
}

TEST_CASE("MlpClassifier and 1-NN reach their theoretical errors on two Gaussians") {
  const auto training = make_two_gaussians(20'000, 1);
  const auto test_data = make_two_gaussians(200'000, 2);
  const auto error = [&](const auto& model) { return 1 - nr::accuracy(test_data.y, model.predict(test_data.x)); };
  CHECK_THAT(error(nr::MlpClassifier{.hidden = {16}}.fit(training, nr::Adam{.epochs = 30})),
             WithinAbs(0.1849, 0.005));
  // The asymptotic 1-NN error, which lies below Cover and Hart's bound of 2 e (1 - e) = 0.3014.
  CHECK_THAT(error(nr::KnnClassifier{.k = 1}.fit(training)), WithinAbs(0.2634, 0.006));
}
