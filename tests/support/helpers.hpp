// Seeded inputs and small assertions that many tests share.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>

#include <neurite/core/error.hpp>
#include <neurite/core/random.hpp>
#include <neurite/data/dataset.hpp>
#include <neurite/detail/core/floating_point.hpp>
#include <neurite/detail/core/parallel.hpp>

#include "support/catch.hpp"

namespace nr = neurite;
using nr::Index;
using nr::Matrix;

namespace test {

template <class T>
inline const T nan = nr::detail::make_nan<T>();

template <class T>
inline constexpr double epsilon = std::numeric_limits<T>::epsilon();

template <class T>
Matrix<T> make_gaussian(Index rows, Index cols, std::uint64_t seed = 1) {
  nr::Random random(seed);
  Matrix<T> result(rows, cols);
  for (Index i = 0; i < result.size(); ++i) result.data()[i] = static_cast<T>(random.normal());
  return result;
}

/// Returns Gaussian blobs with labels 0, 1, ... in turn. Class k is shifted by `separation` along column k.
template <class T>
nr::LabeledData<T> make_blobs(Index rows, Index cols, int classes, T separation = 4, std::uint64_t seed = 1) {
  nr::LabeledData<T> data{make_gaussian<T>(rows, cols, seed), Eigen::VectorXi(rows)};
  for (Index i = 0; i < rows; ++i) {
    data.y[i] = static_cast<int>(i % classes);
    data.x(i, data.y[i]) += separation;
  }
  return data;
}

/// The largest difference between elements; infinite if the shapes differ or one is NaN.
template <class A, class B>
double get_max_difference(const A& a, const B& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols()) return std::numeric_limits<double>::infinity();
  const auto& left = a.eval();
  const auto& right = b.eval();
  double largest = 0;
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.cols(); ++j) {
      const double difference = std::abs(static_cast<double>(left(i, j)) - static_cast<double>(right(i, j)));
      largest = std::isnan(difference) ? std::numeric_limits<double>::infinity() : std::max(largest, difference);
    }
  }
  return largest;
}

inline void check_contains(const std::string& message, std::initializer_list<const char*> parts) {
  for (const char* part : parts) {
    CAPTURE(message, part);
    CHECK(message.find(part) != std::string::npos);
  }
}

/// Checks that `call` throws nr::Error with all of `parts` in its message.
template <class Call>
void check_error(const Call& call, std::initializer_list<const char*> parts) {
  std::string message = "(nothing was thrown)";
  try {
    call();
  } catch (const nr::Error& error) {
    message = error.what();
  }
  check_contains(message, parts);
}

/// The result of `call` with OpenMP set to that many threads.
template <class Call>
auto run_with_threads([[maybe_unused]] int threads, const Call& call) {
#ifdef _OPENMP
  const int before = omp_get_max_threads();
  omp_set_num_threads(threads);
  auto result = call();
  omp_set_num_threads(before);
  return result;
#else
  return call();
#endif
}

}  // namespace test
