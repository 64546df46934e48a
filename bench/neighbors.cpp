// Building a neighbor index and searching it.
#include <neurite/search/neighbor_index.hpp>

#include "workload.hpp"

namespace bench {
namespace {

void time_build_and_search(State& state, const nr::Matrix<float>& rows, const nr::Matrix<float>& queries, Index k) {
  measure(state, [&] { return nr::NeighborIndex<float>(rows).search(queries, k); });
}

void time_single_query(State& state) {
  const nr::NeighborIndex<float> index(get_fashion_training_set().x);
  const nr::Matrix<float>& queries = get_fashion_test_set().x;
  Index row = 0;
  measure(state, [&] { return index.search(queries.row(row++ % queries.rows()), 5); });
}

const bool registered[] = {
    register_workload("K1/neurite",
                      [](State& state) {
                        time_build_and_search(state, get_fashion_training_set().x, get_fashion_test_set().x, 5);
                      }),
    register_workload("K2/neurite", time_single_query, benchmark::kMicrosecond),
    register_workload("K3/neurite",
                      [](State& state) {
                        time_build_and_search(state, make_gaussian(100'000, 16), make_gaussian(10'000, 16, 2), 10);
                      }),
    register_workload("K4/neurite",
                      [](State& state) {
                        time_build_and_search(state, make_gaussian(100'000, 64), make_gaussian(10'000, 64, 2), 10);
                      }),
    register_workload("K5/neurite",
                      [](State& state) {
                        time_build_and_search(state, make_uniform(1'000'000, 3), make_uniform(100'000, 3, 2), 10);
                      }),
    register_workload("K6/neurite",
                      [](State& state) {
                        time_build_and_search(state, make_uniform(100'000, 8), make_uniform(100'000, 8, 2), 10);
                      }),
};

}  // namespace
}  // namespace bench
