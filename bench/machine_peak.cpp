// One core's rate of fused multiply-adds with no memory traffic: the limit for every dense product.
#include <neurite/detail/kernels/packet.hpp>

#include "workload.hpp"

namespace bench {
namespace {

void time_multiply_adds(State& state) {
  using P = nr::detail::Packet<float>;
  constexpr int chain_count = 12;
  constexpr int step_count = 100'000;
  float seed = 0.5F;
  measure(state, [&] {
    benchmark::DoNotOptimize(seed);
    const P factor = seed;
    P accumulators[chain_count];
    for (int c = 0; c < chain_count; ++c) accumulators[c] = seed + static_cast<float>(c);
    for (int step = 0; step < step_count; ++step) {
      NEURITE_UNROLL
      for (P& accumulator : accumulators) accumulator = madd(accumulator, factor, factor);
    }
    return std::accumulate(accumulators, accumulators + chain_count, P(0.0)).reduce_sum();
  });
  state.counters["FLOP"] = {2.0 * chain_count * step_count * P::size,
                            benchmark::Counter::kIsIterationInvariantRate};
}

const bool registered = register_workload("peak", time_multiply_adds, benchmark::kMicrosecond);

}  // namespace
}  // namespace bench
