// nanoflann, told the number of columns at compile time.
#include "nanoflann_tree.hpp"
#include "workload.hpp"

namespace bench {
namespace {

template <int ColumnCount, Index RowCount>
void time_build_and_search(State& state) {
  const auto rows = make_uniform(RowCount, ColumnCount);
  const auto queries = make_uniform(100'000, ColumnCount, 2);
  measure(state, [&] { return NanoflannTree<ColumnCount>(rows).search(queries, 10); });
}

const bool registered[] = {
    register_workload("K5/nanoflann", time_build_and_search<3, 1'000'000>),
    register_workload("K6/nanoflann", time_build_and_search<8, 100'000>),
};

}  // namespace
}  // namespace bench
