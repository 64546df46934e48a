// Validation of options, shapes and values. Each check throws an Error whose message and details name `parameter`.
// The messages are formatted in checks_impl.hpp, so that the compiled mode does not need <format> here.
#pragma once

#include "neurite/core/error.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/floating_point.hpp"
#include "neurite/detail/core/storage.hpp"

namespace neurite::inline NEURITE_ABI::detail {

[[noreturn, gnu::cold]] NEURITE_API void throw_below_minimum(const char* parameter, Index value, Index minimum);
[[noreturn, gnu::cold]] NEURITE_API void throw_empty_matrix(const char* parameter, Index row_count,
                                                            Index column_count);
[[noreturn, gnu::cold]] NEURITE_API void throw_not_vector(const char* parameter, Index row_count,
                                                          Index column_count);
[[noreturn, gnu::cold]] NEURITE_API void throw_sample_size_mismatch(Index size, Index expected_size);
[[noreturn, gnu::cold]] NEURITE_API void throw_row_count_mismatch(const char* parameter, Index row_count,
                                                                  const char* other_parameter,
                                                                  Index other_row_count);
[[noreturn, gnu::cold]] NEURITE_API void throw_column_count_mismatch(const char* parameter, Index row_count,
                                                                     Index column_count,
                                                                     Index expected_column_count);

NEURITE_API void check_finite(const char* parameter, double value);

/// Requires a finite value above 0.
NEURITE_API void check_positive(const char* parameter, double value);

/// Requires a finite value of at least 0.
NEURITE_API void check_non_negative(const char* parameter, double value);

/// Requires a value in [0, 1).
NEURITE_API void check_fraction(const char* parameter, double value);

inline void check_at_least(const char* parameter, Index value, Index minimum) {
  if (value < minimum) throw_below_minimum(parameter, value, minimum);
}

inline void check_not_empty(const char* parameter, Index row_count, Index column_count) {
  if (row_count == 0 || column_count == 0) throw_empty_matrix(parameter, row_count, column_count);
}

inline void check_row_count(const char* parameter, Index row_count, const char* other_parameter,
                            Index other_row_count) {
  if (row_count != other_row_count)
    throw_row_count_mismatch(parameter, row_count, other_parameter, other_row_count);
}

inline void check_column_count(const char* parameter, Index row_count, Index column_count,
                               Index expected_column_count) {
  if (column_count == expected_column_count) return;
  throw_column_count_mismatch(parameter, row_count, column_count, expected_column_count);
}

/// Throws for the first element that is not finite. `first_row` is the index of the view's row 0 in the argument.
template <Real T>
NEURITE_OUTLINE void check_finite_values(const char* parameter, MatrixView<const T> values, Index first_row = 0);

/// Throws for a row of x whose output is not finite. Reports its first non-finite value if any, else an overflow.
template <Real T>
[[noreturn]] NEURITE_OUTLINE void throw_non_finite_row(const T* values, Index column_count, Index row);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/core/checks_impl.hpp"
#endif
