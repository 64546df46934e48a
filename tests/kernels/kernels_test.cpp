#include <neurite/core/matrix_ref.hpp>
#include <neurite/detail/kernels/gemm.hpp>
#include <neurite/detail/kernels/gemv.hpp>
#include <neurite/detail/kernels/math.hpp>
#include <neurite/detail/kernels/range_check.hpp>
#include <neurite/detail/kernels/sparse_gemm.hpp>
#include <neurite/detail/kernels/transpose.hpp>

#include "support/helpers.hpp"

namespace {

using namespace nr::detail;

/// The matrix in kernel storage, with spare rows.
template <class T>
struct KernelMatrix {
  explicit KernelMatrix(const Matrix<T>& values)
      : grid(get_padded_size<T>(values.rows()), values.cols()), rows(values.rows()) {
    view().map() = values;
  }
  MatrixView<T> view() { return grid.view().middle_rows(0, rows); }

  PaddedMatrix<T> grid;
  Index rows;
};

template <class T>
Matrix<double> compute_reference_product(const Matrix<T>& a, const Matrix<T>& b) {
  Matrix<double> c = Matrix<double>::Zero(a.rows(), b.cols());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < b.cols(); ++j) {
      for (Index k = 0; k < a.cols(); ++k) c(i, j) += static_cast<double>(a(i, k)) * static_cast<double>(b(k, j));
    }
  }
  return c;
}

}  // namespace

TEMPLATE_TEST_CASE("the GEMM kernel equals the reference product with every epilogue", "", float, double) {
  using T = TestType;
  for (Index rows = 1; rows <= 101; rows = rows == 19 ? 101 : rows + 1) {
    for (const Index cols : {1, 3, 8, 16, 17, 33, 48, 64, 65, 115}) {
      const Index depth =
          rows > 19 && cols == 33 ? 700 : 1 + (rows * 7 + cols) % 23;  // 700 spans several depth blocks
      CAPTURE(rows, cols, depth);
      const Matrix<T> a = test::make_gaussian<T>(rows, depth, 1);
      const Matrix<T> transposed_matrix = a.transpose();
      const Matrix<T> bias = test::make_gaussian<T>(rows, 1, 2);
      const Matrix<T> b_values = test::make_gaussian<T>(depth, cols, 3);
      const Matrix<double> product = compute_reference_product(a, b_values);
      const Matrix<double> biased = product + bias.template cast<double>().replicate(1, cols);
      const double tolerance = 16 * static_cast<double>(depth + 1) * test::epsilon<T>;
      KernelMatrix<T> b(b_values);
      KernelMatrix<T> c(Matrix<T>::Constant(rows, cols, 2));

      multiply_matrices<T>(make_operand(make_view(a)), b.view(), c.view(), Epilogue::multiply);
      REQUIRE(test::get_max_difference(c.view().map(), 2 * product) <= 2 * tolerance);
      multiply_matrices<T>(make_transposed_operand(make_view(transposed_matrix)), b.view(), c.view(),
                           Epilogue::add);
      REQUIRE(test::get_max_difference(c.view().map(), 3 * product) <= 3 * tolerance);
      multiply_matrices<T>(make_operand(make_view(a)), b.view(), c.view(), Epilogue::assign, bias.data());
      REQUIRE(test::get_max_difference(c.view().map(), biased) <= tolerance);
      multiply_matrices<T>(make_operand(make_view(a)), b.view(), c.view(), Epilogue::bias_relu, bias.data());
      REQUIRE(test::get_max_difference(c.view().map(), biased.cwiseMax(0)) <= tolerance);
    }
  }
}

TEMPLATE_TEST_CASE("the GEMV and transpose kernels equal their references", "", float, double) {
  using T = TestType;
  for (Index rows = 1; rows <= 130; rows += rows < 35 ? 1 : 29) {
    for (const Index cols : {1, 5, 16, 31, 50, 113, 200}) {
      CAPTURE(rows, cols);
      const Matrix<T> values = test::make_gaussian<T>(rows, cols);
      const Matrix<T> right = test::make_gaussian<T>(cols, 1, 2);
      const Matrix<T> left = test::make_gaussian<T>(1, rows, 3);
      const double tolerance = 16 * static_cast<double>(rows + cols) * test::epsilon<T>;
      KernelMatrix<T> a(values);
      KernelMatrix<T> x(right.transpose());
      PaddedMatrix<T> y(1, rows);
      multiply_matrix_vector<T>(a.view(), x.view().data, nullptr, y.row(0));
      REQUIRE(test::get_max_difference(y.view().map().transpose(), compute_reference_product(values, right)) <=
              tolerance);
      REQUIRE(std::count(y.row(0) + rows, y.row(0) + get_padded_size<T>(rows), T{0}) ==
              get_padded_size<T>(rows) - rows);

      for (const bool sparse : {false, true}) {
        const Matrix<T> factors = sparse ? Matrix<T>(left.cwiseMax(0)) : left;
        KernelMatrix<T> stored(factors);
        multiply_vector_matrix<8, T>(a.view(), stored.view().data, sparse,
                                     [&](Index j, Packet<T> sum) { sum.store(x.view().data + j); });
        REQUIRE(test::get_max_difference(x.view().map(), compute_reference_product(factors, values)) <= tolerance);
      }

      KernelMatrix<T> transposed_matrix(Matrix<T>::Zero(cols, rows));
      transpose<T>(a.view(), transposed_matrix.view());
      REQUIRE(test::get_max_difference(transposed_matrix.view().map(), values.transpose()) == 0);
    }
  }
}

TEMPLATE_TEST_CASE("the sparse GEMM kernel is bitwise identical to the dense one", "", float, double) {
  using T = TestType;
  for (Index unit_count = 1; unit_count <= max_panel_packets * Packet<T>::size; unit_count += 3) {
    for (const Index depth : {1, 63, 64, 130}) {
      const Index sample_count = 1 + (unit_count + depth) % samples_per_block<T>;
      CAPTURE(unit_count, depth, sample_count);
      Matrix<T> x = test::make_gaussian<T>(sample_count, depth).cwiseMax(0);
      x.row(0).setZero();
      x(0, 0) = std::numeric_limits<T>::min() / 2;
      const Matrix<T> weights = test::make_gaussian<T>(depth, unit_count, 2);
      KernelMatrix<T> bias(Matrix<T>(test::make_gaussian<T>(1, unit_count, 3).cwiseMax(0)));
      KernelMatrix<T> rows(x);
      KernelMatrix<T> panel(x.transpose());
      PaddedMatrix<T> weight_panel(depth, unit_count);
      weight_panel.view().map() = weights;
      PaddedMatrix<T> sparse_result(sample_count, unit_count);
      PaddedMatrix<T> dense_result(unit_count, sample_count);
      multiply_sparse<T>(rows.view(), weight_panel.view(), bias.view().data, sparse_result.view());
      multiply_matrices<T>(make_transposed_operand(make_view(weights)), panel.view(), dense_result.view(),
                           Epilogue::assign, bias.view().data);
      REQUIRE(test::get_max_difference(sparse_result.view().map(), dense_result.view().map().transpose()) == 0);
    }
  }
}

TEST_CASE("MatrixRef reads any Eigen object as the same values") {
  const Matrix<float> x = test::make_gaussian<float>(70, 5);
  const auto read = [](const nr::MatrixRef<float>& rows) {
    nr::detail::AlignedVector<float> scratch;
    return Matrix<float>(rows.read_all(scratch).map());
  };
  CHECK(read(Eigen::MatrixXd(x.cast<double>())) == x);
  CHECK(read(x.array()) == x);
  CHECK(read(x.transpose()) == x.transpose());
  CHECK(read(x.block(3, 1, 40, 2)) == x.block(3, 1, 40, 2));
  CHECK(read(x.col(2)) == x.col(2));
  CHECK(read(x.row(2)) == x.row(2));
  CHECK(read(Eigen::MatrixXf(x).row(2)) == x.row(2));
  CHECK(read(x + x) == x + x);
}

TEMPLATE_TEST_CASE("MatrixRef converts any block of a column-major matrix", "", float, double) {
  using T = TestType;
  const Eigen::MatrixX<T> full = test::make_gaussian<T>(150, 40);
  for (const Index rows : {2, 15, 16, 64, 147}) {
    for (const Index cols : {2, 7, 16, 19, 39}) {
      CAPTURE(rows, cols);
      const auto block = full.bottomRightCorner(rows, cols);
      AlignedVector<T> scratch;
      REQUIRE(nr::MatrixRef<T>(block).read_all(scratch).map() == block);
      REQUIRE(nr::MatrixRef<T>(block).read(1, rows - 1, scratch).map() == block.bottomRows(rows - 1));
    }
  }
}

TEMPLATE_TEST_CASE("packet exp, logistic, tanh, log and sqrt are accurate to 4 ULP", "", float, double) {
  using T = TestType;
  nr::Random random;
  const auto count_ulps = [](Packet<T> computed, long double exact) {
    return std::abs(computed.get_first_lane() / exact - 1) / test::epsilon<T>;
  };
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto x = static_cast<T>(random.uniform(-80, 80) * std::pow(10, -random.below(12)));
    const long double exact_x = x;
    CAPTURE(x);
    REQUIRE(count_ulps(exp(Packet<T>(x)), std::exp(exact_x)) < 3);
    REQUIRE(count_ulps(logistic(Packet<T>(x)), 1 / (1 + std::exp(-exact_x))) < 4);
    REQUIRE(count_ulps(tanh(Packet<T>(x)), std::tanh(exact_x)) < 4);
    const T above_one = 1 + std::exp(x) + std::numeric_limits<T>::epsilon();
    REQUIRE(count_ulps(log(Packet<T>(above_one)), std::log(static_cast<long double>(above_one))) < 4);
    REQUIRE(count_ulps(sqrt(Packet<T>(std::exp(x))), std::sqrt(static_cast<long double>(std::exp(x)))) < 4);
  }
  CHECK(log(Packet<T>(1.0)).get_first_lane() == 0);
  CHECK(sqrt(Packet<T>(0.0)).get_first_lane() == 0);
}

TEMPLATE_TEST_CASE("all_finite detects a non-finite value at any index", "", float, double) {
  using T = TestType;
  Matrix<T> x = Matrix<T>::Constant(3, 13, -max_finite<T>);
  CHECK(all_finite<T>(make_view(x)));
  for (Index index = 0; index < x.size(); ++index) {
    x.data()[index] = index % 2 == 0 ? test::nan<T> : -std::numeric_limits<T>::infinity();
    CHECK_FALSE(all_finite<T>(make_view(x)));
    CHECK(all_finite<T>(make_view(x).left_cols(12)) == (index % 13 == 12));
    x.data()[index] = 0;
  }
}
