// The benchmarks' inputs.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include <neurite/core/random.hpp>
#include <neurite/data/scaler.hpp>
#include <neurite/io/csv.hpp>

namespace bench {

namespace nr = neurite;
using nr::Index;

template <class T = float>
nr::Matrix<T> make_gaussian(Index row_count, Index column_count, std::uint64_t seed = 1) {
  nr::Random random(seed);
  return nr::Matrix<T>::NullaryExpr(row_count, column_count, [&] { return static_cast<T>(random.normal()); });
}

template <class T = float>
nr::Matrix<T> make_uniform(Index row_count, Index column_count, std::uint64_t seed = 1) {
  nr::Random random(seed);
  return nr::Matrix<T>::NullaryExpr(row_count, column_count, [&] { return static_cast<T>(random.uniform()); });
}

/// Gaussian inputs in two classes, by the sign of x0 x1 + x2.
inline nr::LabeledData<float> make_two_classes(Index row_count, Index column_count) {
  nr::LabeledData<float> data{make_gaussian(row_count, column_count)};
  data.y = (data.x.col(0).array() * data.x.col(1).array() + data.x.col(2).array() > 0).cast<int>();
  return data;
}

/// Returns the directory named by an environment variable, which bench/run sets.
inline std::string get_directory(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) throw nr::Error(std::string(variable) + " is not set");
  return std::string(value) + "/";
}

/// A table of the suite, with its inputs standardized.
template <class T>
nr::LabeledData<T> read_suite_table(const std::string& name) {
  const nr::Table table = nr::read_csv(get_directory("NEURITE_DATA_DIR") + "suite/" + name + ".train.csv");
  auto data = table.labeled<T>("target", table.column("target").categories);
  data.x = nr::Scaler<T>::fit(data.x).transform(data.x);
  return data;
}

inline std::vector<unsigned char> read_idx_bytes(const std::string& name, std::streamoff header_size,
                                                 Index byte_count) {
  const std::string path = get_directory("NEURITE_FASHION_DIR") + name;
  std::vector<unsigned char> bytes(byte_count);
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(header_size).read(reinterpret_cast<char*>(bytes.data()), byte_count))
    throw nr::Error("cannot read " + path);
  return bytes;
}

/// Fashion-MNIST, with pixels from 0 to 1.
inline nr::LabeledData<float> read_fashion(const std::string& part, Index row_count) {
  using Bytes = Eigen::Map<const nr::Matrix<unsigned char>>;
  return {
      Bytes(read_idx_bytes(part + "-images-idx3-ubyte", 16, row_count * 784).data(), row_count, 784).cast<float>() /
          255,
      Bytes(read_idx_bytes(part + "-labels-idx1-ubyte", 8, row_count).data(), row_count, 1).cast<int>()};
}

inline const nr::LabeledData<float>& get_fashion_training_set() {
  static const auto data = read_fashion("train", 60'000);
  return data;
}

inline const nr::LabeledData<float>& get_fashion_test_set() {
  static const auto data = read_fashion("t10k", 10'000);
  return data;
}

}  // namespace bench
