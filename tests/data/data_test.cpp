#include <neurite/data/scaler.hpp>
#include <neurite/data/split.hpp>
#include <neurite/detail/data/classes.hpp>
#include <neurite/detail/data/column_statistics.hpp>

#include "support/helpers.hpp"

namespace {

template <class T>
Matrix<T> fit_transform(const Matrix<T>& x, nr::Scaling scaling = nr::Scaling::standard) {
  return nr::Scaler<T>::fit(x, scaling).transform(x);
}

}  // namespace

TEMPLATE_TEST_CASE("Scaler standardizes constant columns and values of any magnitude", "", float, double) {
  using T = TestType;
  CHECK(fit_transform(Matrix<T>{{5, 0}, {5, 2}}) == Matrix<T>{{0, -1}, {0, 1}});
  for (const double unit : {1e-20, 1e20, sizeof(T) == 4 ? 1e-30 : 1e-200, sizeof(T) == 4 ? 1e37 : 1e200}) {
    const Matrix<T> x{{static_cast<T>(unit)}, {static_cast<T>(3 * unit)}};
    CHECK(test::get_max_difference(fit_transform(x), Eigen::Vector2d(-1, 1)) <= 4 * test::epsilon<T>);
  }
}

TEMPLATE_TEST_CASE("Scaler follows the formulas of Scaling::unit, robust and none", "", float, double) {
  using T = TestType;
  const Matrix<T> x{{1}, {2}, {3}, {5}, {101}};
  CHECK(test::get_max_difference(fit_transform(x, nr::Scaling::unit), (x.array() - 1) / 100) <= test::epsilon<T>);
  CHECK(test::get_max_difference(fit_transform(x, nr::Scaling::robust), (x.array() - 3) / 3) <=
        64 * test::epsilon<T>);
  CHECK_THAT(fit_transform(Matrix<T>{{0}, {0}, {0}, {0}, {10}}, nr::Scaling::robust)(4, 0), WithinRel(2.5, 1e-6));
  CHECK(fit_transform(x, nr::Scaling::none) == x);
}

TEMPLATE_TEST_CASE("Scaler::fit equals the two-pass formula far from the origin", "", float, double) {
  using T = TestType;
  const Matrix<T> x = test::make_gaussian<T>(3000, 19).array() + 1e4;
  const auto scaler = nr::Scaler<T>::fit(x);
  for (Index j = 0; j < x.cols(); ++j) {
    const Eigen::ArrayXd column = x.col(j).template cast<double>();
    CHECK_THAT(scaler.offset()[j], WithinRel(column.mean(), 1e-7));
    CHECK_THAT(1 / scaler.factor()[j], WithinRel(std::sqrt((column - column.mean()).square().mean()), 1e-6));
  }
}

TEMPLATE_TEST_CASE("Scaler::inverse_transform inverts transform", "", float, double) {
  using T = TestType;
  const Matrix<T> x = test::make_gaussian<T>(3000, 19).array() + 1e4;
  const auto scaler = nr::Scaler<T>::fit(x);
  CHECK(test::get_max_difference(scaler.inverse_transform(scaler.transform(x)), x) <= 2e4 * test::epsilon<T>);
  test::check_error([&] { scaler.transform(x.leftCols(2)); }, {"3000 x 2", "3000 x 19"});
}

TEMPLATE_TEST_CASE("Scaler's panel kernel is bitwise identical to transform", "", float, double) {
  using T = TestType;
  for (const Index cols : {1, 7, 16, 37, 64, 65, 150}) {
    const Matrix<T> x = test::make_gaussian<T>(300, cols).array().cube();  // many values exceed the clip threshold
    const auto scaler = nr::Scaler<T>::fit(x, nr::Scaling::clipped);
    for (const Index count : {1, 5, 16, 29}) {
      CAPTURE(cols, count);
      const std::vector<Index> row_indices = nr::detail::subsample_rows(nr::detail::make_index_range(300), count);
      nr::detail::PaddedMatrix<T> panel(160, count);
      nr::detail::PaddedMatrix<T> rows(32, cols);
      REQUIRE(scaler.scale_to_panel(nr::detail::make_view(x), row_indices.data(), panel.view(), rows.view()));
      const Matrix<T> expected = scaler.transform(nr::detail::gather_rows(nr::detail::make_view(x), row_indices));
      CHECK(rows.view().map().topRows(count) == expected);
      CHECK(panel.view().map().topRows(cols) == expected.transpose());
    }
  }
}

TEST_CASE("the quantile function equals interpolation of the sorted values") {
  nr::Random random(3);
  for (const Index count : {1, 2, 3, 10, 257}) {
    for (const Index levels : {1, 2, 5, 1'000'000}) {
      std::vector<double> values(count);
      for (double& value : values) value = static_cast<double>(random.below(levels));
      std::vector<double> sorted = values;
      std::sort(sorted.begin(), sorted.end());
      for (const double probability : {0.0, 0.25, 0.5, 0.75, 1.0}) {
        CAPTURE(count, levels, probability);
        const double position = probability * static_cast<double>(count - 1);
        const double below = sorted[static_cast<Index>(position)];
        const double above = sorted[static_cast<Index>(std::ceil(position))];
        for (std::vector<double> input : {values, sorted, std::vector<double>(sorted.rbegin(), sorted.rend())})
          CHECK(nr::detail::compute_quantile(input, probability) ==
                below + (position - std::floor(position)) * (above - below));
      }
    }
  }
}

TEST_CASE("split_rows partitions the rows in the requested fractions") {
  Eigen::VectorXi labels = Eigen::VectorXi::Zero(200);
  labels.tail(20).setConstant(9);
  const auto kind = GENERATE(nr::SplitKind::random, nr::SplitKind::stratified, nr::SplitKind::time_order);
  const nr::Split split = nr::split_rows(labels, {.validation_fraction = 0.1, .test_fraction = 0.3, .kind = kind});
  CHECK(split.validation.size() == 20);
  CHECK(split.test.size() == 60);
  std::vector<Index> all_rows = split.training;
  all_rows.insert(all_rows.end(), split.validation.begin(), split.validation.end());
  all_rows.insert(all_rows.end(), split.test.begin(), split.test.end());
  CHECK(std::is_sorted(all_rows.begin(), all_rows.end()) == (kind == nr::SplitKind::time_order));
  std::sort(all_rows.begin(), all_rows.end());
  CHECK(all_rows == nr::detail::make_index_range(200));
  if (kind == nr::SplitKind::stratified) CHECK(labels(split.test).sum() == 6 * 9);
}

TEST_CASE("split_rows leaves every class a training row") {
  const Eigen::VectorXi labels{{0, 0, 0, 0, 0, 0, 1, 2, 2}};
  const nr::Split split = nr::split_rows(labels, {.test_fraction = 0.8});
  CHECK(nr::detail::Classes::from_labels(labels(split.training)).size() == 3);
}

TEST_CASE("split_rows rejects fractions that leave no training rows") {
  test::check_error([] { nr::split_rows(1); }, {"too few"});
  test::check_error([] { nr::split_rows(9, {.validation_fraction = 0.5, .test_fraction = 0.5}); }, {"[0, 1)"});
}

TEST_CASE("Dataset::subset keeps features, targets and weights aligned") {
  const nr::LabeledData<float> data{Matrix<float>{{1}, {2}, {3}}, Eigen::Vector3i(4, 5, 6),
                                    Eigen::Vector3f(7, 8, 9)};
  const auto subset = data.subset(std::vector<Index>{2, 0});
  CHECK(subset.x == Matrix<float>{{3}, {1}});
  CHECK(subset.y == Eigen::Vector2i(6, 4));
  CHECK(subset.weights == Eigen::Vector2f(9, 7));
  test::check_error([&] { data.subset(std::vector<Index>{3}); }, {"row 3", "3 rows"});
}
