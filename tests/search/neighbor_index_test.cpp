#include <neurite/detail/search/searcher.hpp>
#include <neurite/search/neighbor_index.hpp>

#include "support/allocations.hpp"
#include "support/helpers.hpp"

namespace {

using nr::Metric;
using nr::SearchMethod;

enum class Shape { normal, offset, unequal_scales, duplicates, lattice, tight_clusters, low_rank, tiny, huge };

/// Rows, followed by queries: some like the rows, some equal to one, some far outside.
template <class T>
Matrix<T> make_rows_and_queries(Shape shape, Index rows, Index cols, nr::Random& random) {
  Matrix<double> x = test::make_gaussian<double>(rows, cols, random.next());
  const Matrix<double> centers = test::make_gaussian<double>(5, cols, random.next());
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) {
      double& value = x(i, j);
      switch (shape) {
        case Shape::normal: break;
        case Shape::offset: value += 1e5; break;
        case Shape::unequal_scales: value *= std::pow(10, 6 - 3 * (j % 5)); break;
        case Shape::duplicates: value = centers(i % 5, j); break;
        case Shape::lattice: value = static_cast<double>(1 + random.below(3)); break;
        case Shape::tight_clusters: value = 100 * centers(i % 5, j) + 1e-4 * value; break;
        case Shape::low_rank:
          value = j < 2 ? value : x(i, 0) * centers(0, j) + x(i, 1) * centers(1, j) + 0.01 * value;
          break;
        case Shape::tiny: value *= sizeof(T) == 4 ? 1e-30 : 1e-160; break;
        case Shape::huge: value *= sizeof(T) == 4 ? 1e30 : 1e140; break;
      }
    }
  }
  x.row(rows - 1) *= -1e6;
  x.row(rows - 2).array() += 1e25;
  x.row(rows - 3) = x.row(0);
  return x.cast<T>();
}

/// Every row in order of (key, row number), for each query.
template <class T>
Matrix<Index> rank_by_brute_force(Metric metric, const Matrix<T>& x, const Matrix<T>& queries) {
  Matrix<Index> ranking(queries.rows(), x.rows());
  std::vector<std::pair<double, Index>> keys(x.rows());
  for (Index q = 0; q < queries.rows(); ++q) {
    for (Index i = 0; i < x.rows(); ++i)
      keys[i] = {nr::compute_ranking_key<T>(metric, queries.row(q), x.row(i)), i};
    std::sort(keys.begin(), keys.end());
    for (Index i = 0; i < x.rows(); ++i) ranking(q, i) = keys[i].second;
  }
  return ranking;
}

std::vector<SearchMethod> get_applicable_methods(Metric metric, Index cols) {
  std::vector<SearchMethod> methods{SearchMethod::automatic, SearchMethod::scan};
  if (cols <= 32) methods.push_back(SearchMethod::tree);
  if (metric == Metric::euclidean || metric == Metric::cosine) methods.push_back(SearchMethod::projection);
  return methods;
}

template <class T>
void check_exact(const nr::NeighborIndex<T>& index, const Matrix<T>& queries, const Matrix<Index>& ranking,
                 Index k) {
  const nr::Neighbors<T> batch_result = test::run_with_threads(3, [&] { return index.search(queries, k); });
  REQUIRE(test::get_max_difference(batch_result.indices, ranking.leftCols(k)) == 0);
  for (const Index count : {1, 3}) {
    for (Index first = queries.rows() - 6; first < queries.rows(); first += count) {
      const nr::Neighbors<T> partial_result = index.search(queries.middleRows(first, count), k);
      REQUIRE(test::get_max_difference(partial_result.indices, batch_result.indices.middleRows(first, count)) == 0);
      REQUIRE(test::get_max_difference(partial_result.distances, batch_result.distances.middleRows(first, count)) ==
              0);
    }
  }
  const T radius = batch_result.distances(0, k - 1);
  const nr::Neighbors<T> full_ranking = index.search(queries, index.row_count());
  const auto in_radius = index.search_radius(queries, radius);
  for (Index q = 0; q < queries.rows(); ++q) {
    REQUIRE(std::ssize(in_radius[q]) == (full_ranking.distances.row(q).array() <= radius).count());
    if (!in_radius[q].empty()) REQUIRE(in_radius[q].back().index == ranking(q, std::ssize(in_radius[q]) - 1));
  }
}

}  // namespace

TEMPLATE_TEST_CASE("NeighborIndex::search equals brute force with every method, batch size and thread count", "",
                   float, double) {
  using T = TestType;
  nr::Random random(sizeof(T));
  const auto choose = [&](std::initializer_list<Index> choices) {
    return choices.begin()[random.below(std::ssize(choices))];
  };
  for (int trial = 0; trial < 144; ++trial) {
    const auto shape = static_cast<Shape>(trial % 9);
    const auto metric = static_cast<Metric>(trial / 9 % 4);
    const Index cols = choose({1, 2, 3, 8, 17, 32, 33, 70, 200});
    const Index rows = choose({1, 7, 100, 700, cols < 9 ? 5000 : 1300});
    const Index queries = rows > 1000 ? 19 : choose({6, 19, 70});
    const Index k = std::min(rows, choose({1, 2, 10, 16, 40, 150}));
    const Matrix<T> points = make_rows_and_queries<T>(shape, rows + queries, cols, random);
    const Matrix<Index> ranking = rank_by_brute_force<T>(metric, points.topRows(rows), points.bottomRows(queries));
    for (const SearchMethod method : get_applicable_methods(metric, cols)) {
      CAPTURE(trial, shape, metric, method, rows, cols, queries, k);
      check_exact<T>(nr::NeighborIndex<T>(points.topRows(rows), {metric, method}), points.bottomRows(queries),
                     ranking, k);
    }
  }
}

TEST_CASE("NeighborIndex::search gives the same neighbors in a reordered batch as for single queries") {
  nr::Random random;
  const Index cols = GENERATE(6, 60);
  const Index rows = 300'000 / cols;
  const Matrix<float> points = make_rows_and_queries<float>(Shape::low_rank, rows + 600, cols, random);
  const nr::NeighborIndex<float> index(points.topRows(rows));
  Matrix<float> queries = points.bottomRows(600);
  REQUIRE(
      nr::detail::order_queries_by_locality<float>(index.get_store(), nr::Scaler<float>(cols), queries).size() ==
      600);
  const Matrix<Index> found = index.search(queries, 3).indices;
  for (Index q = 0; q < 597; ++q) REQUIRE(found.row(q) == index.search(queries.row(q), 3).indices);
  CHECK(found.bottomRows(3) ==
        rank_by_brute_force<float>(Metric::euclidean, points.topRows(rows), queries.bottomRows(3)).leftCols(3));
  queries(77, 1) = queries(500, 0) = test::nan<float>;
  test::check_error([&] { index.search(queries, 3); }, {"row 77", "column 1"});
}

TEMPLATE_TEST_CASE("compute_ranking_key agrees with long double for each metric", "", float, double) {
  using T = TestType;
  for (const Index cols : {1, 5, 32, 33, 100, 785}) {
    const Matrix<T> x = test::make_gaussian<T>(2, cols, cols);
    const Matrix<long double> wide = x.template cast<long double>();
    const Matrix<long double> difference = wide.row(0) - wide.row(1);
    const auto key = [&](Metric metric) { return nr::compute_ranking_key<T>(metric, x.row(0), x.row(1)); };
    CHECK_THAT(key(Metric::euclidean), WithinRel(static_cast<double>(difference.squaredNorm()), 1e-14));
    CHECK_THAT(key(Metric::manhattan), WithinRel(static_cast<double>(difference.cwiseAbs().sum()), 1e-14));
    CHECK_THAT(key(Metric::chebyshev), WithinRel(static_cast<double>(difference.cwiseAbs().maxCoeff()), 1e-15));
    const long double cosine = wide.row(0).dot(wide.row(1)) / wide.row(0).norm() / wide.row(1).norm();
    CHECK_THAT(key(Metric::cosine) / 2, WithinAbs(static_cast<double>(1 - cosine), 8 * test::epsilon<T>));
  }
}

TEST_CASE("NeighborIndex::search is exact in float far from the origin") {
  const auto [indices, distances] =
      nr::NeighborIndex<float>(Matrix<float>{{10001}, {10000.5}}).search(Matrix<float>{{10000}}, 2);
  CHECK(indices == Matrix<Index>{{1, 0}});
  CHECK(distances == Matrix<float>{{0.5, 1}});
}

TEST_CASE("NeighborIndex::search orders identical rows by index") {
  const Matrix<float> few{{1, 1}, {1, 1}, {2, 2}, {2, 2}, {2, 2}};
  CHECK(nr::NeighborIndex(few, {.method = SearchMethod::tree}).search(few.row(4), 4).indices ==
        Matrix<Index>{{2, 3, 4, 0}});
  const nr::NeighborIndex<float> million(Matrix<float>::Ones(1'000'000, 2));
  CHECK(million.search(few, 3).indices == Matrix<Index>{{0, 1, 2}}.replicate(5, 1));
}

TEST_CASE("NeighborIndex::search_stored excludes the row itself but not its duplicates") {
  const Matrix<float> x{{0}, {5}, {0}, {0}, {6}};
  for (const SearchMethod method : get_applicable_methods(Metric::euclidean, 1)) {
    const nr::NeighborIndex index(x, {.method = method});
    CHECK(index.search_stored(1).indices == Matrix<Index>{{2}, {4}, {0}, {0}, {1}});
    CHECK(index.get_stored_rows() == x);
  }
}

TEST_CASE("NeighborIndex selects its method from the data within its memory bound") {
  nr::Random random;
  const auto check = [&](Shape shape, Index cols, SearchMethod expected) {
    const Matrix<float> x = make_rows_and_queries<float>(shape, 6003, cols, random).topRows(6000);
    const nr::NeighborIndex index(x);
    CAPTURE(shape, cols);
    CHECK(index.method() == expected);
    CHECK(index.get_byte_count() <= x.rows() * std::max(6 * cols, 4 * cols + 16));
    const auto search = [&] { return test::measure_allocated_bytes([&] { index.search(x, 1); }); };
    CHECK(test::run_with_threads(1, search) < 6000 * std::size_t{6000} / 4);
  };
  check(Shape::normal, 2, SearchMethod::tree);
  check(Shape::duplicates, 8, SearchMethod::tree);
  check(Shape::low_rank, 32, SearchMethod::tree);
  check(Shape::normal, 32, SearchMethod::scan);
  check(Shape::normal, 100, SearchMethod::scan);
  check(Shape::low_rank, 50, SearchMethod::projection);
  check(Shape::low_rank, 300, SearchMethod::projection);
}

TEST_CASE("NeighborIndex names an invalid argument") {
  const Matrix<float> x{{1, 2}, {0, 0}, {3, 4}};
  const nr::NeighborIndex index(x);
  test::check_error([&] { index.search(x, 5); }, {"k is 5", "3 rows"});
  test::check_error([&] { index.search_stored(3); }, {"k is 3", "2 rows"});
  test::check_error([&] { index.search_radius(x, -1); }, {"radius", "-1"});
  test::check_error([&] { return nr::NeighborIndex(x, {.metric = Metric::cosine}); }, {"row 1", "zeros"});
  test::check_error([&] { return nr::NeighborIndex(x, {Metric::manhattan, SearchMethod::projection}); },
                    {"projection"});
  test::check_error([] { return nr::NeighborIndex(Matrix<double>{{1e200}}); }, {"row 0", "1e150"});
}
