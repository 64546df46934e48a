// One shape of the neighbor sweep. Prints a line for each library, k and batch: its name, k, the number of queries
// in a call, the seconds to build, and the seconds a query.
//
// Usage: neurite-sweep FILE ROWS QUERIES COLUMNS, where FILE holds the rows and then the queries as raw floats.
#include <chrono>
#include <print>

#include <neurite/core/platform.hpp>
#include <neurite/search/neighbor_index.hpp>

#include "nanoflann_tree.hpp"

namespace bench {
namespace {

double get_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Returns the minimum of three rounds, each of which searches batches for 20 ms. If `may_extrapolate`, a method
/// that would need over 0.5 s for a batch is timed on single queries.
template <class Searchable>
double measure_seconds_per_query(const Searchable& index, const nr::Matrix<float>& queries, Index batch_size,
                                 Index k, bool may_extrapolate) {
  const auto time_round = [&](Index size) {
    const double start = get_seconds();
    Index query_count = 0;
    for (; query_count == 0 || get_seconds() - start < 0.02; query_count += size)
      index.search(queries.middleRows(query_count % queries.rows(), size), k);
    return (get_seconds() - start) / static_cast<double>(query_count);
  };
  if (may_extrapolate) {
    if (const double single_query_seconds = time_round(1);
        single_query_seconds * static_cast<double>(batch_size) > 0.5)
      return single_query_seconds / nr::max_threads();
  }
  const double first_round_seconds = time_round(batch_size);
  return first_round_seconds * static_cast<double>(batch_size) > 0.3
             ? first_round_seconds
             : std::min({first_round_seconds, time_round(batch_size), time_round(batch_size)});
}

template <class Build>
void print_times(const char* name, const nr::Matrix<float>& queries, bool searches_sequentially,
                 const Build& build) {
  const double start = get_seconds();
  const auto index = build();
  const double build_seconds = get_seconds() - start;
  for (const Index k : {1, 10, 100}) {
    for (const Index batch_size : {1, 512}) {
      std::println(
          "{} {} {} {:g} {:g}", name, k, batch_size, build_seconds,
          measure_seconds_per_query(index, queries, batch_size, k, searches_sequentially && batch_size > 1));
    }
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  namespace nr = neurite;
  if (argc != 5) return 2;
  nr::Matrix<float> rows(std::stol(argv[2]), std::stol(argv[4]));
  nr::Matrix<float> queries(std::stol(argv[3]), rows.cols());
  std::ifstream file(argv[1], std::ios::binary);
  for (auto* part : {&rows, &queries}) file.read(reinterpret_cast<char*>(part->data()), part->size() * 4);
  if (!file) return 1;

  const auto time_method = [&](const char* name, nr::SearchMethod method, bool searches_sequentially) {
    bench::print_times(name, queries, searches_sequentially,
                       [&] { return nr::NeighborIndex<float>(rows, {.method = method}); });
  };
  time_method("automatic", nr::SearchMethod::automatic, false);
  time_method("scan", nr::SearchMethod::scan, false);
  if (rows.cols() <= 32) time_method("tree", nr::SearchMethod::tree, true);
  time_method("projection", nr::SearchMethod::projection, true);
  const auto time_nanoflann = [&]<int ColumnCount>() {
    bench::print_times("nanoflann", queries, true, [&] { return bench::NanoflannTree<ColumnCount>(rows); });
  };
  switch (rows.cols()) {
    case 2: time_nanoflann.operator()<2>(); break;
    case 3: time_nanoflann.operator()<3>(); break;
    default: time_nanoflann.operator()<-1>();
  }
}
