// Counts heap allocations.
#pragma once

#include <cstddef>

namespace test {

/// Every byte requested so far through operator new and, on Linux, through Eigen's malloc.
std::size_t get_allocated_bytes();

template <class Call>
std::size_t measure_allocated_bytes(const Call& call) {
  const std::size_t before = get_allocated_bytes();
  call();
  return get_allocated_bytes() - before;
}

}  // namespace test
