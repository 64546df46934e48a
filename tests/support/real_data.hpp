// The public tables in the directory that NEURITE_DATA_DIR names.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include <neurite/io/csv.hpp>

#include "support/helpers.hpp"

namespace test {

/// If false, it has printed the line by which CTest reports the test as skipped.
inline bool has_real_data() {
  if (const char* directory = std::getenv("NEURITE_DATA_DIR"); directory != nullptr && *directory != 0) return true;
  WARN("NEURITE_DATA_DIR is unset");
  return false;
}

inline std::filesystem::path get_data_path(const std::string& name) {
  return std::filesystem::path(std::getenv("NEURITE_DATA_DIR")) / name;
}

/// ATLAS's simulated events, with label 1 for the signal.
inline nr::LabeledData<float> read_higgs_events() {
  const nr::Table signal = nr::read_csv(get_data_path("raw/higgs_signal.csv"));
  const nr::Table background = nr::read_csv(get_data_path("raw/higgs_background.csv"));
  std::vector<std::string> names;  // the inputs, then the weight
  for (Index j = 1; j <= 31; ++j) names.push_back(signal.columns()[j].name);
  Matrix<float> all(signal.rows() + background.rows(), 31);
  all << signal.numbers<float>(names), background.numbers<float>(names);
  nr::LabeledData<float> events{all.leftCols(30), Eigen::VectorXi::Zero(all.rows()), all.col(30)};
  events.y.head(signal.rows()).setOnes();
  return events;
}

template <class T>
struct SuiteTable {
  explicit SuiteTable(const std::string& name) {
    const nr::Table training_table = nr::read_csv(get_data_path("suite/" + name + ".train.csv"));
    const std::vector<std::string>& classes = training_table.column("target").categories;
    training = training_table.labeled<T>("target", classes);
    test = nr::read_csv(get_data_path("suite/" + name + ".test.csv")).labeled<T>("target", classes);
  }

  /// The number of test rows that the model gets right.
  template <class Model>
  Index count_correct(const Model& model) const {
    return (model.predict(test.x).array() == test.y.array()).count();
  }

  template <class Model>
  double accuracy(const Model& model) const {
    return static_cast<double>(count_correct(model)) / static_cast<double>(test.rows());
  }

  nr::LabeledData<T> training;
  nr::LabeledData<T> test;
};

}  // namespace test
