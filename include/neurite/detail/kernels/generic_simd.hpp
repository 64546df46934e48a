// Eigen's packet functions over 16-byte compiler vectors, for builds in which Eigen has no packets of its own, as
// under EIGEN_DONT_VECTORIZE. The compiler lowers the vectors to whatever the target has.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI::detail::generic_simd {

template <Real T>
struct packet_traits {  // NOLINT(readability-identifier-naming): Eigen's name
  using type __attribute__((vector_size(16))) = T;
  static constexpr Index size = 16 / sizeof(T);
};

template <class Native, Real T>
Native pset1(T value) {
  return value - Native{};
}

template <class Native>
Native plset(int first) {
  Native lanes{};
  for (int i = 0; i < int{sizeof lanes / sizeof lanes[0]}; ++i) lanes[i] = first + i;
  return lanes;
}

template <class Native, Real T>
Native ploadu(const T* source) {
  Native lanes;
  std::memcpy(&lanes, source, sizeof lanes);
  return lanes;
}

template <class Native, Real T>
Native pload(const T* source) {
  return ploadu<Native>(source);
}

void pstoreu(Real auto* destination, auto lanes) { std::memcpy(destination, &lanes, sizeof lanes); }

auto pfirst(auto a) { return a[0]; }
auto padd(auto a, auto b) { return a + b; }
auto psub(auto a, auto b) { return a - b; }
auto pmul(auto a, auto b) { return a * b; }
auto pdiv(auto a, auto b) { return a / b; }
auto pmadd(auto a, auto b, auto c) { return a * b + c; }
auto pmax(auto a, auto b) { return a < b ? b : a; }
auto pmin(auto a, auto b) { return b < a ? b : a; }

auto transform_lanes(auto lanes, const auto& function) {
  for (std::size_t i = 0; i < sizeof lanes / sizeof lanes[0]; ++i) lanes[i] = function(lanes[i]);
  return lanes;
}

auto pabs(auto a) {
  return transform_lanes(a, [](auto lane) { return std::abs(lane); });
}
auto psqrt(auto a) {
  return transform_lanes(a, [](auto lane) { return std::sqrt(lane); });
}

auto reduce_lanes(auto lanes, const auto& function) {
  auto result = lanes[0];
  for (std::size_t i = 1; i < sizeof lanes / sizeof lanes[0]; ++i) result = function(result, lanes[i]);
  return result;
}

auto predux(auto a) {
  return reduce_lanes(a, [](auto x, auto y) { return x + y; });
}
auto predux_max(auto a) {
  return reduce_lanes(a, [](auto x, auto y) { return std::max(x, y); });
}
auto predux_min(auto a) {
  return reduce_lanes(a, [](auto x, auto y) { return std::min(x, y); });
}

}  // namespace neurite::inline NEURITE_ABI::detail::generic_simd
