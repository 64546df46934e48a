// Registers a benchmark as WORKLOAD/LIBRARY, the name by which the comparison pairs them.
#pragma once

#include <benchmark/benchmark.h>

#include <exception>

#include "data.hpp"

namespace bench {

using benchmark::State;

/// Times `call`, and keeps the compiler from dropping its result.
template <class Call>
void measure(State& state, const Call& call) {
  while (state.KeepRunning()) {
    const auto result = call();
    benchmark::DoNotOptimize(&result);
  }
}

/// Missing data skips the workload, with the reason.
template <class Body>
auto skip_on_error(const Body& body) {
  return [body](State& state) {
    try {
      body(state);
    } catch (const nr::Error& error) {
      state.SkipWithError(error.what());
    }
  };
}

template <class Body>
bool register_workload(const char* name, const Body& body, benchmark::TimeUnit unit = benchmark::kMillisecond) {
  benchmark::RegisterBenchmark(name, skip_on_error(body))->UseRealTime()->Unit(unit);
  return true;
}

}  // namespace bench
