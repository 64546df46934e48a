// The default for the optional scaler argument of a model's constructor.
#pragma once

#include <optional>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
class Scaler;

namespace detail {

/// Returns `scaler`, which must have `feature_count` columns, or the identity if it is unset.
template <Real T>
Scaler<T> resolve_scaler(const std::optional<Scaler<T>>& scaler, Index feature_count) {
  if (!scaler) return Scaler<T>(feature_count);
  check_column_count("scaler", 1, scaler->column_count(), feature_count);
  return *scaler;
}

}  // namespace detail
}  // namespace neurite::inline NEURITE_ABI
