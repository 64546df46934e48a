// Vectorized detection of NaN, infinity and large magnitudes. It uses integers, so -ffast-math cannot remove it.
#pragma once

#include <bit>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/kernels/packet.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Records, for each lane, whether every value passed to `update` was finite and at most a limit in magnitude.
template <Real T>
class RangeChecker {
  using P = Packet<T>;

 public:
  RangeChecker() : RangeChecker(max_finite<T>) {}
  explicit RangeChecker(T limit) : carry_offset_(sign_bit - 1 - std::bit_cast<BitsOf<T>>(limit)) {}

  /// Magnitudes are ordered like their bit patterns, with infinity and NaN highest, so adding the offset to one
  /// above the limit carries into the sign bit.
  NEURITE_INLINE void update(P values) { carries_ |= (values.bits() & ~sign_bit) + carry_offset_; }

  /// Returns a mask whose bit i is set if lane i has had a value out of range.
  NEURITE_INLINE unsigned get_out_of_range_mask() const {
    return get_not_greater_mask(P::from_bits((carries_ & sign_bit) | P(1.0).bits()), 0.0);
  }
  NEURITE_INLINE bool all_in_range() const { return get_out_of_range_mask() == 0; }

 private:
  static constexpr BitsOf<T> sign_bit = BitsOf<T>{1} << (8 * sizeof(T) - 1);

  BitsOf<T> carry_offset_;
  P::Bits carries_{};
};

template <Real T>
NEURITE_OUTLINE bool all_finite(MatrixView<const T> values) {
  if (values.stride == values.cols) values = {values.data, 1, values.rows * values.cols, 0};
  RangeChecker<T> range_checker;
  for (Index i = 0; i < values.rows; ++i) {
    for_each_packet<T>(values.cols, [&](Index, auto load) { range_checker.update(load(values.row(i))); });
  }
  return range_checker.all_in_range();
}

/// check_finite_values with a vectorized fast path, for large inputs.
template <Real T>
void check_all_finite(const char* parameter, MatrixView<const T> values, Index first_row = 0) {
  if (!all_finite(values)) check_finite_values(parameter, values, first_row);
}

}  // namespace neurite::inline NEURITE_ABI::detail
