// k-means and the Kohonen map.
#include <fstream>

#include <neurite/detail/models/kohonen_trainer.hpp>
#include <neurite/models/kmeans.hpp>
#include <neurite/models/kohonen.hpp>

#include "support/conformance.hpp"
#include "support/real_data.hpp"

namespace {

template <class T, class Learner>
void check_codebook(const Learner& learner) {
  test::check_model(
      test::make_gaussian<T>(300, 3), [&](const auto& x) { return learner.fit(x); },
      [](const auto& model, const auto& x) {
        Matrix<T> outputs(x.rows(), 2);
        outputs.col(0) = model.predict(x).template cast<T>();
        outputs.col(1) = model.distances(x);
        return outputs;
      });
  test::check_unsupervised_weights<T>(learner, [](const auto& model) { return model.centers(); });
}

}  // namespace

TEMPLATE_TEST_CASE("KMeans and KohonenMap pass the conformance suite", "", float, double) {
  check_codebook<TestType>(nr::KMeans{.clusters = 19});
  check_codebook<TestType>(nr::KohonenMap{.grid = {5, 7}});
  check_codebook<TestType>(nr::KohonenMap{.grid = {4, 3, nr::GridShape::hexagonal},
                                          .training = nr::MapTraining::online,
                                          .start = nr::MapInitialization::sampled});
  const auto data = test::make_blobs<TestType>(300, 3, 3);
  test::check_model(
      data.x, [&](const auto& x) { return nr::KohonenMap{}.fit(x).label_units(x, data.y); },
      [](const auto& model, const auto& x) { return model.predict_proba(x); });
}

TEST_CASE("KohonenModel::label_units ignores rows of weight 0 and the unit of the weights") {
  struct Labeler {
    auto fit(const nr::LabeledData<float>& data) const { return map.label_units(data.x, data.y, data.weights); }
    nr::KohonenModel<float> map;
  };
  const auto data = test::make_blobs<float>(300, 3, 3, 1);
  test::check_supervised_weights(Labeler{nr::KohonenMap{}.fit(data.x)}, data);
}

TEST_CASE("KMeans::fit equals the reference weighted Lloyd iterations") {
  const Index clusters = GENERATE(1, 5, 37);
  const Matrix<double> x = test::make_gaussian<double>(2000, 4);
  const Eigen::VectorXd weights = test::make_gaussian<double>(2000, 1, 2).cwiseAbs();
  nr::KMeans learner{.clusters = clusters, .max_iterations = 0, .tolerance = 0, .scaling = nr::Scaling::none};
  Matrix<double> means = learner.fit(x, weights).centers();
  for (learner.max_iterations = 0; learner.max_iterations < 25; ++learner.max_iterations) {
    Matrix<double> sums = Matrix<double>::Zero(clusters, 4);
    Eigen::ArrayXd totals = Eigen::ArrayXd::Zero(clusters);
    for (Index i = 0; i < x.rows(); ++i) {
      Index nearest = 0;
      (means.rowwise() - x.row(i)).rowwise().squaredNorm().minCoeff(&nearest);
      sums.row(nearest) += weights[i] * x.row(i);
      totals[nearest] += weights[i];
    }
    means = sums.array().colwise() / totals;
  }
  CHECK(test::get_max_difference(learner.fit(x, weights).centers(), means) < 1e-10);
}

TEST_CASE("KMeans::fit finds well-separated clusters") {
  const auto data = test::make_blobs<float>(20'000, 12, 12, 30);
  const auto model = nr::KMeans{.clusters = 12}.fit(data.x);
  CHECK(model.report().stop_reason == nr::StopReason::converged);
  CHECK(model.hits(data.x).minCoeff() == 1666);
}

TEST_CASE("KMeans::fit accepts identical rows") {
  const Matrix<float> copies = Matrix<float>::Constant(50, 2, 7);
  CHECK(nr::KMeans{}.fit(copies).centers() == copies.topRows(8));
}

TEST_CASE("KMeans::fit rejects too many clusters and values that overflow") {
  const Matrix<float> copies = Matrix<float>::Constant(50, 2, 7);
  const auto data = test::make_blobs<float>(100, 12, 12, 30);
  test::check_error([&] { nr::KMeans{.clusters = 51}.fit(copies); }, {"clusters is 51", "50 rows"});
  test::check_error([&] { nr::KMeans{.scaling = nr::Scaling::none}.fit(1e20F * data.x); }, {"Scaling::standard"});
}

TEST_CASE("MapGrid::get_neighbors returns the units at distance 1") {
  const nr::MapGrid grid{3, 3, nr::GridShape::hexagonal};
  REQUIRE(grid.get_neighbors(4).size() == 6);
  for (const Index unit : grid.get_neighbors(4)) CHECK_THAT(grid.distance(4, unit), WithinRel(1, 1e-6));
  CHECK(nr::MapGrid{3, 3}.get_neighbors(4) == std::vector<Index>{1, 3, 5, 7});
}

TEST_CASE("KohonenMap is initialized in the principal plane") {
  const Matrix<double> x{{3, 3, 3}, {-3, -3, -3}, {1, -1, 0}, {-1, 1, 0}};
  const Matrix<double> units = nr::KohonenMap{.epochs = 0, .scaling = nr::Scaling::none}.fit(x).centers();
  CHECK((units.col(0) + units.col(1) - 2 * units.col(2)).cwiseAbs().maxCoeff() < 1e-12);
  CHECK((units.col(0) - units.col(1)).maxCoeff() > 1);
}

TEST_CASE("KohonenMap::fit stays finite on tiny data and grids") {
  const Matrix<double> x{{3, 3, 3}, {-3, -3, -3}, {1, -1, 0}, {-1, 1, 0}};
  for (const nr::MapTraining training : {nr::MapTraining::batch, nr::MapTraining::online}) {
    CHECK(nr::KohonenMap{.training = training, .epochs = 1}.fit(x).centers().allFinite());
    CHECK(nr::KohonenMap{.grid = {1, 1}, .training = training}.fit(x.col(0)).centers().allFinite());
  }
}

TEST_CASE("KohonenMap's batch and online updates follow their formulas") {
  const Matrix<double> x = test::make_gaussian<double>(100, 3);
  nr::KohonenMap learner{.grid = {5, 6, nr::GridShape::hexagonal},
                         .epochs = 0,
                         .radius = 1.5,
                         .final_radius = 1.5,
                         .scaling = nr::Scaling::none};
  const auto start = learner.fit(x);
  const Eigen::VectorXi winners = start.predict(x);
  const Matrix<double> h = Matrix<double>::NullaryExpr(30, 100, [&](Index j, Index i) {
    return std::exp(-std::pow(learner.grid.distance(j, winners[i]), 2) / 4.5);
  });
  learner.epochs = 1;
  CHECK(test::get_max_difference(learner.fit(x).centers(),
                                 h.lazyProduct(x).array().colwise() / h.rowwise().sum().array()) < 1e-12);

  const nr::detail::ScaledRows<double> rows(x, {}, nr::Scaling::none);
  nr::detail::KohonenTrainer<double> trainer(rows, learner.grid, start.centers());
  trainer.update_online(7, 0.3, -1 / 4.5);
  const Matrix<double> differences = (-start.centers()).rowwise() + x.row(7);
  CHECK(test::get_max_difference(trainer.get_units().to_matrix(),
                                 start.centers() + Matrix<double>(0.3 * h.col(7).asDiagonal() * differences)) <
        1e-12);
}

TEST_CASE("KohonenModel's diagnostics match reference values") {
  const nr::KohonenModel<float> map({1, 3}, Matrix<float>{{0}, {10}, {1}});
  const Matrix<float> x{{-1}, {0}, {9}, {12}};
  CHECK(map.hits(x) == Eigen::Vector3i(2, 2, 0));
  CHECK(map.quantization_error(x) == 1);
  CHECK(map.topographic_error(x) == 0.5);
  CHECK(map.u_matrix() == Matrix<float>{{10, 9.5, 9}});
  CHECK(map.label_units(x, Eigen::Vector4i(7, 7, -1, -1)).unit_labels() == Eigen::Vector3i(7, -1, 7));
}

TEST_CASE("KohonenMap::fit covers a uniform square from either initialization") {
  nr::Random random(1);
  const Matrix<float> x = Matrix<double>::NullaryExpr(3000, 2, [&] { return random.uniform(); }).cast<float>();
  const nr::MapTraining training = GENERATE(nr::MapTraining::batch, nr::MapTraining::online);
  const nr::MapInitialization start =
      GENERATE(nr::MapInitialization::principal_components, nr::MapInitialization::sampled);
  const auto map = nr::KohonenMap{.training = training, .start = start}.fit(x);
  CHECK(map.topographic_error(x) < 0.03);
  CHECK(map.quantization_error(x) < 0.16);
  CHECK(map.distances(Matrix<float>{{1.3F, 0.5F}})[0] > 2 * map.distances(x).maxCoeff());
}

TEST_CASE("KohonenModel::label_units classifies the hydraulic cooler's state") {
  if (!test::has_real_data()) return;
  nr::LabeledData<float> data{Matrix<float>(2205, 60), Eigen::VectorXi(2205)};
  std::ifstream temperatures(test::get_data_path("raw/hydraulic_temperature.txt"));
  std::ifstream conditions(test::get_data_path("raw/hydraulic_condition.txt"));
  for (float& value : data.x.reshaped<Eigen::RowMajor>()) temperatures >> value;
  for (int& label : data.y) (conditions >> label).ignore(100, '\n');
  REQUIRE((temperatures && conditions));
  const nr::Split split = nr::split_rows(data, {.test_fraction = 0.3});
  const auto training = data.subset(split.training);
  const auto model = nr::KohonenMap{.grid = {10, 10}}.fit(training.x).label_units(training.x, training.y);
  CHECK(nr::DefaultScore{}(model, data.subset(split.test)) >= 0.93);
}
