#include <neurite/detail/network/merge_networks.hpp>
#include <neurite/models/mlp.hpp>

#include "support/reference_network.hpp"

namespace {

/// Returns alternating runs of sparse and dense rows, with one column far from 0.
template <class T>
Matrix<T> make_sparse_rows(Index rows, Index cols) {
  Matrix<T> x = test::make_gaussian<T>(rows, cols);
  for (Index i = 0; i < rows; ++i) {
    if (i / 100 % 2 == 0) x.row(i) = (x.row(i).array() - 0.5).max(0);
  }
  x.col(3).array() += 1e5;
  return x;
}

}  // namespace

TEMPLATE_TEST_CASE("MlpRegressorModel::predict equals the reference in sparse and dense batches of any size", "",
                   float, double) {
  using T = TestType;
  using Shapes = std::vector<nr::LayerShape>;
  const Shapes shapes = GENERATE(Shapes{{150, nr::Relu{}}, {131, nr::Relu{}}, {3}},
                                 Shapes{{128, nr::Sigmoid{}}, {20, nr::Tanh{}}, {144, nr::Relu{}}, {140}},
                                 Shapes{{2, nr::Silu{}}, {1}});
  const Index member_count = GENERATE(1, 2);
  const nr::Scaling scaling = GENERATE(nr::Scaling::standard, nr::Scaling::clipped);
  const Matrix<T> x = make_sparse_rows<T>(258, 141);
  const auto scaler = nr::Scaler<T>::fit(x, scaling);
  const auto network =
      nr::detail::merge_block_diagonal(std::vector(member_count, test::make_random_network<T>(141, shapes)));
  const nr::MlpRegressorModel<T> model(network, scaler);

  const Matrix<T> batch_outputs = model.predict(x);
  const Matrix<double> expected =
      test::compute_reference_outputs(network, scaler.transform(x).template cast<double>());
  CHECK(test::get_max_difference(batch_outputs, expected) < 64 * test::epsilon<T>);
  for (const Index size : {1, 3, 7, 70}) {
    for (Index first = 0; first + size <= x.rows(); first += 23 + size)
      REQUIRE(test::get_max_difference(model.predict(x.middleRows(first, size)),
                                       batch_outputs.middleRows(first, size)) == 0);
  }
  auto predictor = model.predictor();
  for (const Index i : {0, 150})
    CHECK_THAT(predictor(x.row(i))[0], WithinAbs(expected(i, 0), 64 * test::epsilon<T>));
}

TEST_CASE("MlpRegressorModel::predict reports the row of a NaN or an overflow in a sparse batch") {
  Matrix<float> x = Matrix<float>::Zero(130, 200);
  auto network = test::make_random_network<float>(200, {{128, nr::Relu{}}, {128, nr::Relu{}}, {1}});
  network.weights(0).setConstant(100);
  const nr::MlpRegressorModel<float> model(network);
  for (const Index row : {70, 129}) {
    const std::string location = "row " + std::to_string(row);
    x(row, 199) = test::nan<float>;
    test::check_error([&] { return model.predict(x); }, {location.c_str(), "column 199"});
    x(row, 199) = 1e37F;
    test::check_error([&] { return model.predict(x); }, {location.c_str()});
    x(row, 199) = 0;
  }
}
