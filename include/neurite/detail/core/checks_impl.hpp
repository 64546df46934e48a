// Definitions for detail/core/checks.hpp.
#pragma once

#include <bit>
#include <string>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

[[noreturn, gnu::cold]] NEURITE_API void throw_constraint_violation(const char* parameter, double value,
                                                                    const char* constraint) {
  throw_detailed_error({.parameter = parameter, .value = format_text("{}", value)}, "{} is {}; expected {}",
                       parameter, value, constraint);
}

/// Returns the details of an error whose rejected value is a matrix shape.
NEURITE_API ErrorDetails make_shape_error_details(const char* parameter, Index row_count, Index column_count) {
  return {.parameter = parameter, .value = format_text("{} x {}", row_count, column_count)};
}

NEURITE_API void throw_below_minimum(const char* parameter, Index value, Index minimum) {
  throw_detailed_error({.parameter = parameter, .value = std::to_string(value)}, "{} is {}; expected at least {}",
                       parameter, value, minimum);
}

NEURITE_API void throw_empty_matrix(const char* parameter, Index row_count, Index column_count) {
  throw_detailed_error(make_shape_error_details(parameter, row_count, column_count),
                       "{} is {} x {}; expected at least one row and one column", parameter, row_count,
                       column_count);
}

NEURITE_API void throw_not_vector(const char* parameter, Index row_count, Index column_count) {
  throw_detailed_error(make_shape_error_details(parameter, row_count, column_count),
                       "{} is {} x {}; expected one row or one column", parameter, row_count, column_count);
}

NEURITE_API void throw_sample_size_mismatch(Index size, Index expected_size) {
  throw_detailed_error({.parameter = "sample", .value = std::to_string(size)}, "sample has {} values; expected {}",
                       size, expected_size);
}

NEURITE_API void throw_row_count_mismatch(const char* parameter, Index row_count, const char* other_parameter,
                                          Index other_row_count) {
  throw_detailed_error({.parameter = parameter, .value = std::to_string(row_count)},
                       "{} has {} rows, but {} has {}", parameter, row_count, other_parameter, other_row_count);
}

NEURITE_API void throw_column_count_mismatch(const char* parameter, Index row_count, Index column_count,
                                             Index expected_column_count) {
  throw_detailed_error(make_shape_error_details(parameter, row_count, column_count),
                       "{} is {} x {}; expected {} x {}, with one sample per row", parameter, row_count,
                       column_count, row_count, expected_column_count);
}

NEURITE_API void check_finite(const char* parameter, double value) {
  if (!is_finite(value)) throw_constraint_violation(parameter, value, "a finite value");
}

NEURITE_API void check_positive(const char* parameter, double value) {
  if (!is_finite(value) || value <= 0) throw_constraint_violation(parameter, value, "a finite value above 0");
}

NEURITE_API void check_non_negative(const char* parameter, double value) {
  if (!is_finite(value) || value < 0) throw_constraint_violation(parameter, value, "a finite value of at least 0");
}

NEURITE_API void check_fraction(const char* parameter, double value) {
  if (!is_finite(value) || value < 0 || value >= 1)
    throw_constraint_violation(parameter, value, "a value in [0, 1)");
}

template <Real T>
void check_finite_values(const char* parameter, MatrixView<const T> values, Index first_row) {
  for (Index i = 0; i < values.rows; ++i) {
    for (Index j = 0; j < values.cols; ++j) {
      if (is_finite(values(i, j))) continue;
      const auto bits = std::bit_cast<BitsOf<T>>(values(i, j));
      const bool is_nan = (bits << 1U) > (exponent_mask<T> << 1U);  // the shift discards the sign
      const char* infinity_text = bits == exponent_mask<T> ? "inf" : "-inf";
      const char* value_text = is_nan ? "NaN" : infinity_text;
      throw_detailed_error(
          {.parameter = parameter, .value = value_text, .row = first_row + i, .column = std::to_string(j)},
          "{} has {} at row {}, column {} (0-based); expected finite values", parameter,
          is_nan ? "NaN" : "an infinity", first_row + i, j);
    }
  }
}

template <Real T>
void throw_non_finite_row(const T* values, Index column_count, Index row) {
  check_finite_values<T>("x", {values, 1, column_count, column_count}, row);
  throw_detailed_error(
      {.parameter = "x", .row = row},
      "the output for row {} (0-based) of x overflows; its values are far outside the range of the "
      "training data",
      row);
}

#ifdef NEURITE_COMPILED
template void check_finite_values<float>(const char*, MatrixView<const float>, Index);
template void check_finite_values<double>(const char*, MatrixView<const double>, Index);
template void throw_non_finite_row<float>(const float*, Index, Index);
template void throw_non_finite_row<double>(const double*, Index, Index);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
