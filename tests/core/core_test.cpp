#include <map>

#include <neurite/core/inputs.hpp>
#include <neurite/detail/core/thread_tuner.hpp>
#include <neurite/detail/core/throw_error.hpp>

#include "support/helpers.hpp"

TEST_CASE("Random::next gives the SplitMix64 sequence") {
  nr::Random random(0);  // the published first outputs for state 0
  CHECK(random.next() == 0xE220A8397B1DCDAFU);
  CHECK(random.next() == 0x6E789E6AA1B965F4U);
}

TEST_CASE("Random::normal has the moments of a standard normal distribution") {
  const Eigen::ArrayXd z = test::make_gaussian<double>(100'000, 1).col(0);
  CHECK_THAT(z.mean(), WithinAbs(0, 0.01));
  CHECK_THAT(z.square().mean(), WithinAbs(1, 0.02));
  CHECK_THAT(z.square().square().mean(), WithinAbs(3, 0.1));
}

TEST_CASE("Random::shuffle gives every permutation with equal probability") {
  nr::Random random(3);
  std::map<std::vector<int>, int> counts;
  for (int trial = 0; trial < 6000; ++trial) {
    std::vector<int> order{0, 1, 2};
    random.shuffle(order);
    ++counts[order];
  }
  REQUIRE(counts.size() == 6);
  for (const auto& [order, count] : counts) CHECK_THAT(count, WithinAbs(1000, 120));
}

TEST_CASE("Labels accepts only a vector of integers that fit an int") {
  CHECK(nr::Labels(std::vector<std::uint8_t>{3, 200})[1] == 200);
  test::check_error([] { return nr::Labels(std::vector<std::int64_t>{0, 1LL << 40}); }, {"row 1", "1099511627776"});
  test::check_error([] { return nr::Labels(Eigen::MatrixXi::Zero(2, 3)); }, {"2 x 3"});
}

TEST_CASE("Weights requires finite values with a positive sum") {
  test::check_error([] { nr::Weights(Eigen::Vector2d(0, 0)).validate(2); }, {"sum of the weights"});
  test::check_error([] { nr::Weights(Eigen::Vector2d(1, test::nan<double>)).validate(2); }, {"NaN", "row 1"});
}

TEST_CASE("parallel_for runs each task once") {
  std::vector<int> run_counts(1000);
  nr::detail::parallel_for(1000, 3, [&](Index task, int) { ++run_counts[task]; });
  CHECK(run_counts == std::vector<int>(1000, 1));
}

TEST_CASE("parallel_for rethrows the exception of the first task that throws") {
  const auto throwing_task = [](Index task, int) {
    if (task >= 123) nr::detail::throw_error("task {} failed", task);
  };
  test::check_error([&] { nr::detail::parallel_for(1000, 3, throwing_task); }, {"task 123 failed"});
}

TEST_CASE("ThreadTuner runs each step once, with one of its two thread counts") {
  nr::detail::ThreadTuner tuner(4);
  std::map<int, int> step_counts;
  for (int step = 0; step < 500; ++step) tuner.run([&](int threads) { ++step_counts[threads]; });
  CHECK(step_counts.size() == 2);
  CHECK(step_counts[1] + step_counts[4] == 500);
}
