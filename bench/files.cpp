// Reading a table, and saving and loading a model.
#include <neurite/io/model_file.hpp>

#include "workload.hpp"

namespace bench {
namespace {

/// A million rows of 21 numbers with six decimals: 200 MB. It stays in the cache directory, where the peer reads it
/// too.
std::string ensure_numeric_csv() {
  std::string path = get_directory("NEURITE_BENCH_CACHE") + "numbers.csv";
  if (std::filesystem::exists(path)) return path;
  std::string text;
  for (int j = 0; j < 21; ++j) text += std::format("x{}{}", j, j < 20 ? "," : "\n");
  nr::Random random(1);
  for (int cell = 0; cell < 21'000'000; ++cell)
    text.append(std::to_string(random.normal())) += cell % 21 < 20 ? ',' : '\n';
  nr::replace_file(path, text);
  return path;
}

void time_csv_read(State& state) {
  const std::string path = ensure_numeric_csv();
  measure(state, [&] { return nr::read_csv(path); });
}

nr::MlpRegressorModel<float> make_large_network() {
  nr::Network<float> network(1000, {{2000, nr::Relu{}}, {2000, nr::Relu{}}, {10}});
  nr::Random random(1);
  network.randomize(random);
  return nr::MlpRegressorModel<float>(network);
}

void time_model_save(State& state) {
  const auto model = make_large_network();
  measure(state, [&] { return nr::save(model, get_directory("NEURITE_BENCH_CACHE") + "large.safetensors"), 0; });
}

void time_model_load(State& state) {
  const std::string path = get_directory("NEURITE_BENCH_CACHE") + "large.safetensors";
  nr::save(make_large_network(), path);
  measure(state, [&] { return nr::load<nr::MlpRegressorModel<float>>(path); });
}

const bool registered[] = {
    register_workload("C1/neurite", time_csv_read),
    register_workload("save_24MB/neurite", time_model_save),
    register_workload("load_24MB/neurite", time_model_load),
};

}  // namespace
}  // namespace bench
