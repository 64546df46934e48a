// The Kohonen map, k-means, the PNN and the RBF network.
#include <neurite/models/kmeans.hpp>
#include <neurite/models/kohonen.hpp>
#include <neurite/models/pnn.hpp>
#include <neurite/models/rbf.hpp>

#include "workload.hpp"

namespace bench {
namespace {

/// The time is reported only if the quantization and topographic errors are within these limits.
void time_kohonen_fit(State& state, nr::MapTraining training) {
  const nr::Matrix<float> x = read_suite_table<float>("magic").x;
  const nr::KohonenMap learner{.grid = {20, 20}, .training = training, .epochs = 10, .final_radius = 1.4};
  const auto map = learner.fit(x);
  state.counters["quantization"] = map.quantization_error(x);
  state.counters["topographic"] = map.topographic_error(x);
  constexpr double max_quantization_error = 1.29;
  constexpr double max_topographic_error = 0.03;
  if (map.quantization_error(x) > max_quantization_error || map.topographic_error(x) > max_topographic_error)
    throw nr::Error("the map's quantization or topographic error is above its limit");
  measure(state, [&] { return learner.fit(x); });
}

void time_kmeans_fit(State& state, const nr::Matrix<float>& x, Index cluster_count) {
  const nr::KMeans learner{
      .clusters = cluster_count, .max_iterations = 20, .tolerance = 0, .scaling = nr::Scaling::none};
  measure(state, [&] { return learner.fit(x); });
}

void time_pnn(State& state) {
  const auto data = read_suite_table<float>("pendigits");
  measure(state, [&] { return nr::Pnn{.width = 0.5}.fit(data).predict_proba(data.x); });
}

template <class Learner>
void time_pendigits_fit(State& state, const Learner& learner) {
  const auto data = read_suite_table<float>("pendigits");
  measure(state, [&] { return learner.fit(data); });
}

const bool registered[] = {
    register_workload("T8/neurite", [](State& state) { time_kohonen_fit(state, nr::MapTraining::online); }),
    register_workload("kohonen_batch/neurite",
                      [](State& state) { time_kohonen_fit(state, nr::MapTraining::batch); }),
    register_workload("kmeans/neurite",
                      [](State& state) { time_kmeans_fit(state, make_gaussian(100'000, 16), 64); }),
    register_workload("kmeans_wide/neurite",
                      [](State& state) { time_kmeans_fit(state, get_fashion_test_set().x, 100); }),
    register_workload("pnn/neurite", time_pnn),
    register_workload("pnn_default_fit/neurite", [](State& state) { time_pendigits_fit(state, nr::Pnn{}); }),
    register_workload("rbf/neurite",
                      [](State& state) {
                        time_pendigits_fit(state, nr::RbfClassifier{.centers = 300, .width = 2, .ridge = 1e-5});
                      }),
    register_workload("rbf_default_fit/neurite",
                      [](State& state) { time_pendigits_fit(state, nr::RbfClassifier{}); }),
};

}  // namespace
}  // namespace bench
