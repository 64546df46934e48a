// The source of the helper functions that an exported C header can contain.
//
// The placeholders are @ for the model's name, REAL for its scalar type, and # for the suffix of the <math.h>
// functions of that type.
#pragma once

#include <string_view>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI::detail::c_helpers {

// The helpers stay correct under -Ofast, which lets the compiler assume finite values and reorder arithmetic.

inline constexpr std::string_view is_finite =
    R"(/* Tests the exponent bits, because -ffast-math removes isfinite. */
static inline int @_is_finite(const void* value, size_t size) {
  uint32_t bits_32;
  uint64_t bits_64;
  volatile uint32_t exponent_bits;
  if (size == sizeof bits_32) {
    memcpy(&bits_32, value, sizeof bits_32);
    exponent_bits = bits_32 >> 23 & 0xFF;
    return exponent_bits != 0xFF;
  }
  memcpy(&bits_64, value, sizeof bits_64);
  exponent_bits = (uint32_t)(bits_64 >> 52 & 0x7FF);
  return exponent_bits != 0x7FF;
}
)";

inline constexpr std::string_view scale_input =
    R"(/* Standardizes x. Beyond a positive threshold, the result grows logarithmically. */
static inline REAL @_scale_input(REAL x, REAL offset, REAL factor, REAL threshold) {
  volatile REAL centered = x - offset; /* keeps -ffast-math from distributing the product */
  const REAL z = centered * factor;
  return threshold > 0 && fabs#(z) > threshold ? copysign#(threshold + log1p#(fabs#(z) - threshold), z) : z;
}
)";

inline constexpr std::string_view unscale_output =
    R"(static inline REAL @_unscale_output(REAL z, REAL offset, REAL factor) {
  volatile REAL deviation = z / factor; /* keeps -ffast-math from adding the offset to a partial sum */
  return deviation + offset;
}
)";

inline constexpr std::string_view apply_logistic = R"(static inline REAL @_apply_logistic(REAL u) {
  /* The lower bound on u keeps the exponential finite. */
  return u < -80 ? 0 : 1 / (1 + exp#(-fmax#(u, -80)));
}
)";

inline constexpr std::string_view apply_dense =
    R"(static inline void @_apply_dense(const REAL* x, int input_count, const REAL* weights,
    const REAL* bias, REAL* y, int output_count) {
  for (int k = 0; k < output_count; ++k, weights += input_count) {
    REAL sum = bias[k];
    for (int j = 0; j < input_count; ++j) sum += weights[j] * x[j];
    y[k] = sum;
  }
}
)";

inline constexpr std::string_view apply_radial =
    R"(static inline void @_apply_radial(const REAL* x, int input_count, const REAL* centers,
    const REAL* exponent_scales, REAL* y, int output_count) {
  for (int k = 0; k < output_count; ++k, centers += input_count) {
    REAL squared_distance = 0;
    for (int j = 0; j < input_count; ++j) squared_distance += (x[j] - centers[j]) * (x[j] - centers[j]);
    y[k] = exp#(exponent_scales[k] * squared_distance);
  }
}
)";

inline constexpr std::string_view normalize_sum = R"(static inline void @_normalize_sum(REAL* y, int count) {
  REAL total = 0;
  for (int k = 0; k < count; ++k) total += y[k];
  for (int k = 0; k < count; ++k) y[k] /= total;
}
)";

inline constexpr std::string_view apply_softmax =
    R"(static inline void @_apply_softmax(REAL* y, int count, REAL slope) {
  REAL max_logit = y[0];
  for (int k = 1; k < count; ++k) max_logit = y[k] > max_logit ? y[k] : max_logit;
  for (int k = 0; k < count; ++k) y[k] = exp#(slope * (y[k] - max_logit));
  @_normalize_sum(y, count);
}
)";

inline constexpr std::string_view encode_number =
    R"(static inline double @_encode_number(double x, double center, double factor,
    double min_value, double max_value, double threshold) {
  volatile double centered = x - center; /* keeps -ffast-math from distributing the product */
  const double z = fmin(fmax(centered * factor, min_value), max_value);
  return threshold > 0 && fabs(z) > threshold ? copysign(threshold + log1p(fabs(z) - threshold), z) : z;
}
)";

inline constexpr std::string_view get_category_index =
    R"(/* Returns the category's index, or -1 if it is missing or unknown. */
static inline long @_get_category_index(const double* x, long count) {
  return @_is_finite(x, sizeof *x) && *x >= 0 && *x < (double)count && *x == floor(*x) ? (long)*x : -1;
}
)";

}  // namespace neurite::inline NEURITE_ABI::detail::c_helpers
