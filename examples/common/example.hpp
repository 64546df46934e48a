// What the examples share: the data and output directories, and a stopwatch.
#pragma once

#include <chrono>
#include <filesystem>
#include <print>

#include <neurite/core/random.hpp>

#include "common/svg.hpp"

namespace nr = neurite;

namespace example {

inline std::filesystem::path get_data_path(const char* name) {
  return std::filesystem::path(NEURITE_EXAMPLE_DATA) / name;
}

inline void save_svg(const std::string& name, const std::string& svg) {
  const std::filesystem::path output_directory(NEURITE_EXAMPLE_OUTPUT);
  std::filesystem::create_directories(output_directory);
  nr::replace_file(output_directory / (name + ".svg"), svg);
  std::println("Chart: {}.svg", (output_directory / name).string());
}

class Stopwatch {
 public:
  /// Returns the milliseconds since the last restart or since construction, and starts again.
  double restart() {
    const auto start_time = std::exchange(start_time_, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(start_time_ - start_time).count();
  }

 private:
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
};

}  // namespace example
