// Scores a stream in a real-time loop. predictor() never allocates or locks, so its time for a sample is short and
// steady.
#include <print>

#include <neurite/models/mlp.hpp>

#include "common/example.hpp"

namespace {

constexpr int window_size = 32;

/// Fills a window of a detector's trace with noise, and with a decaying pulse if there is one.
void simulate_trace(std::span<float> trace, bool has_pulse, nr::Random& random) {
  const double start = random.uniform(2, 16);
  for (int t = 0; t < window_size; ++t)
    trace[t] = static_cast<float>(random.normal() + (has_pulse && t > start ? 4 * std::exp((start - t) / 6) : 0));
}

}  // namespace

int main() {
  nr::Random random(1);
  nr::LabeledData<float> recorded{nr::Matrix<float>(20'000, window_size), Eigen::VectorXi(20'000)};
  for (nr::Index i = 0; i < recorded.rows(); ++i) {
    recorded.y[i] = random.uniform() < 0.1 ? 1 : 0;
    simulate_trace({&recorded.x(i, 0), window_size}, recorded.y[i] == 1, random);
  }
  // All allocation happens here, before the loop.
  auto predictor = nr::MlpClassifier{.hidden = {32, 16}}.fit(recorded).predictor();
  std::array<float, window_size> trace{};
  std::vector<double> nanoseconds(200'000);

  std::array<std::array<int, 2>, 2> counts{};  // by pulse, then by trigger
  for (double& time : nanoseconds) {
    const bool has_pulse = random.uniform() < 0.1;
    simulate_trace(trace, has_pulse, random);
    example::Stopwatch stopwatch;
    const bool trigger = predictor(trace)[1] > 0.5F;
    time = 1e6 * stopwatch.restart();
    ++counts[has_pulse ? 1 : 0][trigger ? 1 : 0];
  }

  std::sort(nanoseconds.begin(), nanoseconds.end());
  std::println("{} pulses caught, {} missed, and {} false triggers in {} windows.", counts[1][1], counts[1][0],
               counts[0][1], nanoseconds.size());
  std::println("Time for one, with the clock's own: median {:.0f} ns, 99.9% within {:.0f} ns.",
               nanoseconds[nanoseconds.size() / 2], nanoseconds[nanoseconds.size() * 999 / 1000]);
}
