// Definitions for evaluation/roc_curve.hpp.
#pragma once

#include <cstddef>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/evaluation/roc_curve.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API double RocCurve::auc() const {
  double area = 0;  // by the trapezoidal rule
  for (std::size_t i = 1; i < points.size(); ++i) {
    area += (points[i].background_efficiency - points[i - 1].background_efficiency) *
            (points[i].signal_efficiency + points[i - 1].signal_efficiency) / 2;
  }
  return area;
}

NEURITE_API double RocCurve::signal_efficiency_at(double background_efficiency) const {
  if (!detail::is_finite(background_efficiency) || background_efficiency < 0 || background_efficiency > 1) {
    detail::throw_detailed_error(
        {.parameter = "background_efficiency", .value = detail::format_text("{}", background_efficiency)},
        "background_efficiency is {}; expected a value in [0, 1]", background_efficiency);
  }
  for (std::size_t i = 1; i < points.size(); ++i) {
    const RocPoint& lower = points[i - 1];
    const RocPoint& upper = points[i];
    if (upper.background_efficiency <= background_efficiency) continue;
    const double fraction = (background_efficiency - lower.background_efficiency) /
                            (upper.background_efficiency - lower.background_efficiency);
    return lower.signal_efficiency + fraction * (upper.signal_efficiency - lower.signal_efficiency);
  }
  return 1;
}

}  // namespace neurite::inline NEURITE_ABI
