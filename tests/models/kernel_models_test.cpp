// The RBF network, the PNN and the GRNN.
#include <neurite/models/grnn.hpp>
#include <neurite/models/knn.hpp>
#include <neurite/models/pnn.hpp>
#include <neurite/models/rbf.hpp>

#include "support/conformance.hpp"
#include "support/real_data.hpp"

namespace {

/// e^(-|a_i - b_j|^2 / 2 width^2).
Matrix<double> compute_reference_kernels(const Matrix<double>& a, const Matrix<double>& b, double width) {
  return Matrix<double>::NullaryExpr(a.rows(), b.rows(), [&](Index i, Index j) {
    return std::exp(-(a.row(i) - b.row(j)).squaredNorm() / (2 * width * width));
  });
}

}  // namespace

TEMPLATE_TEST_CASE("RbfClassifier, RbfRegressor, Pnn and Grnn pass the conformance suite", "", float, double) {
  test::check_classifier<TestType>(nr::RbfClassifier{});
  test::check_regressor<TestType>(
      nr::RbfRegressor{.placement = nr::RbfCenters::sampled, .width_rule = nr::RbfWidths::nearest_centers});
  test::check_classifier<TestType>(nr::Pnn{});
  test::check_regressor<TestType>(nr::Grnn{});
}

TEST_CASE("RbfRegressor interpolates with a center on each row") {
  const Matrix<double> x = test::make_gaussian<double>(90, 4);
  const Matrix<double> y = test::make_gaussian<double>(90, 2, 2);
  for (const nr::RbfCenters placement : {nr::RbfCenters::kmeans, nr::RbfCenters::sampled}) {
    const auto model = nr::RbfRegressor{.centers = 90, .placement = placement, .width = 0.6, .ridge = 0}.fit(x, y);
    CHECK(test::get_max_difference(model.predict(x), y) < 1e-6);
  }
  test::check_error([&] { nr::RbfRegressor{.centers = 91}.fit(x, y); }, {"91", "90 rows"});
}

TEST_CASE("RbfRegressor minimizes the weighted ridge loss of its formula") {
  const nr::RegressionData<double> data{test::make_gaussian<double>(150, 3), test::make_gaussian<double>(150, 1, 2),
                                        test::make_gaussian<double>(150, 1, 3).cwiseAbs()};
  const auto model =
      nr::RbfRegressor{.centers = 21, .width = 1.5, .ridge = 0.01, .scaling = nr::Scaling::none}.fit(data);
  const Matrix<double> features = compute_reference_kernels(data.x, model.front().centers(), 1.5);
  const Eigen::VectorXd v = model.network().weights(0).row(0);
  const Matrix<double> scaled = features.lazyProduct(v).array() + model.network().bias(0)[0];
  CHECK(test::get_max_difference(model.predict(data.x), model.target_scaler().inverse_transform(scaled)) < 1e-12);
  const Eigen::VectorXd errors =
      (scaled - model.target_scaler().transform(data.y)).cwiseProduct(data.weights) / data.weights.sum();
  CHECK(std::abs(errors.sum()) < 1e-12);
  CHECK((features.transpose().lazyProduct(errors) + 0.01 * v).norm() < 1e-12);
}

TEST_CASE("Pnn and Grnn follow their formulas with priors, losses and weights") {
  nr::LabeledData<double> data = test::make_blobs<double>(900, 3, 2, 1);
  data.weights = test::make_gaussian<double>(900, 1, 3).cwiseAbs();
  const Matrix<double> queries = test::make_gaussian<double>(40, 3, 4);
  const Matrix<double> kernels = compute_reference_kernels(queries, data.x, 0.4);
  const Eigen::VectorXd positive_weights = data.weights.cwiseProduct(data.y.cast<double>());
  const Eigen::VectorXd negative_weights = data.weights - positive_weights;
  const Eigen::ArrayXd odds = (0.2 * kernels.lazyProduct(positive_weights) / positive_weights.sum()).array() /
                              (0.8 * kernels.lazyProduct(negative_weights) / negative_weights.sum()).array();

  const nr::Pnn learner{.width = 0.4,
                        .priors = {{0, 0.8}, {1, 0.2}},
                        .losses = Matrix<double>{{0, 1}, {5, 0}},
                        .scaling = nr::Scaling::none};
  const auto model = learner.fit(data);
  CHECK(test::get_max_difference(model.decision_function(queries), odds.log()) < 1e-12);
  CHECK(test::get_max_difference(model.predict_proba(queries).col(1), odds / (1 + odds)) < 1e-12);
  CHECK(test::get_max_difference(model.predict(queries), (5 * odds > 1).cast<int>()) == 0);
  test::check_error([&] { nr::Pnn{.priors = {{0, 1}}}.fit(data); }, {"priors", "1", "2"});

  const nr::RegressionData<double> values{data.x, data.y.cast<double>(), data.weights};
  const Eigen::ArrayXd mean =
      kernels.lazyProduct(positive_weights).array() / kernels.lazyProduct(data.weights).array();
  CHECK(test::get_max_difference(nr::Grnn{.width = 0.4, .scaling = nr::Scaling::none}.fit(values).predict(queries),
                                 mean) < 1e-12);
}

TEST_CASE("Pnn with a small width equals 1-NN, even far from every row") {
  const auto data = test::make_blobs<float>(700, 3, 3, 1);
  Matrix<float> queries = test::make_gaussian<float>(200, 3, 5);
  queries.topRows(20) *= 100;
  const auto model = nr::Pnn{.width = 1e-3, .scaling = nr::Scaling::none}.fit(data);
  CHECK(model.predict(queries) == nr::KnnClassifier{.k = 1}.fit(data).predict(queries));
  CHECK(test::get_max_difference(model.predict_proba(queries).rowwise().sum(), Eigen::VectorXf::Ones(200)) < 1e-6);
  CHECK(model.decision_function(queries).allFinite());
  test::check_error([&] { model.predict(Matrix<float>::Constant(1, 3, 1e30F)); }, {"row 0", "overflows"});
}

TEST_CASE("Grnn selects the width with the lowest held-out error") {
  nr::RegressionData<double> data{test::make_gaussian<double>(400, 1),
                                  0.3 * test::make_gaussian<double>(400, 1, 2)};
  data.y.array() += (3 * data.x.array()).sin();
  const auto error = [&](double width) {
    Matrix<double> kernels = compute_reference_kernels(data.x, data.x, width);
    kernels.diagonal().setZero();
    if (data.time_ordered) kernels.triangularView<Eigen::Upper>().setZero();
    const Eigen::ArrayXd errors =
        kernels.lazyProduct(data.y).array() / kernels.rowwise().sum().array() - data.y.array();
    return errors.tail(data.time_ordered ? 200 : 400).square().sum();
  };
  for (const bool time_ordered : {false, true}) {
    data.time_ordered = time_ordered;
    const double width = nr::Grnn{.scaling = nr::Scaling::none}.fit(data).width();
    CHECK(error(width) <= error(width * std::pow(2, 0.25)));
    CHECK(error(width) <= error(width / std::pow(2, 0.25)));
  }
}

TEST_CASE("RbfClassifier and Pnn learn XOR from four rows") {
  const Matrix<float> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const Eigen::VectorXi y{{0, 1, 1, 0}};
  CHECK(nr::RbfClassifier{}.fit(x, y).predict(x) == y);
  CHECK(nr::Pnn{}.fit(x, y).predict(x) == y);
}

TEST_CASE("RbfRegressor and Grnn fit the weighted mean to constant inputs") {
  const nr::RegressionData<float> constant{Matrix<float>::Zero(2, 1), Matrix<float>{{0}, {10}},
                                           Eigen::VectorXf{{3, 1}}};
  CHECK_THAT(nr::RbfRegressor{}.fit(constant).predict(constant.x)(0), WithinRel(2.5, 1e-6));
  CHECK_THAT(nr::Grnn{}.fit(constant).predict(constant.x)(0), WithinRel(2.5, 1e-6));
}

TEST_CASE("the default RbfClassifier and Pnn reach 97% on pendigits") {
  if (!test::has_real_data()) return;
  const test::SuiteTable<float> table("pendigits");
  CHECK(table.accuracy(nr::RbfClassifier{}.fit(table.training)) >= 0.97);
  CHECK(table.accuracy(nr::Pnn{}.fit(table.training)) >= 0.97);
}
