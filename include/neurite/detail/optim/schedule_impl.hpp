// Definitions for optim/schedule.hpp.
#pragma once

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/optim/schedule.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API void StepDecay::validate() const {
  if (!detail::is_finite(ratio) || ratio <= 0 || ratio > 1) {
    detail::throw_detailed_error({.parameter = "StepDecay::ratio", .value = detail::format_text("{}", ratio)},
                                 "StepDecay::ratio is {}; expected a value in (0, 1]", ratio);
  }
  detail::check_at_least("StepDecay::epoch_interval", epoch_interval, 1);
}

NEURITE_API void InverseTimeDecay::validate() const {
  detail::check_non_negative("InverseTimeDecay::decay", decay);
}

NEURITE_API void CosineDecay::validate() const {
  detail::check_fraction("CosineDecay::warmup_fraction", warmup_fraction);
}

}  // namespace neurite::inline NEURITE_ABI
