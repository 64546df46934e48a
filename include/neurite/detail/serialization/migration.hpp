// Upgrades the entries of an older model file to the current format, so that the codecs read only that one.
#pragma once

#include <algorithm>
#include <string>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/serialization/safetensors.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Only table models differ. Each entry that version 2 added gets the value that reproduces version 1's
/// predictions.
inline void migrate_from_version_1(SafetensorsFile& file) {
  constexpr double version_1_clip_threshold = 3;
  // Version 1 did not store the training range, which is used to count out-of-range values. This many standard
  // deviations on each side of the center replace it.
  constexpr double range_deviation_count = 5;
  for (Index index = 0; file.metadata.contains(format_text("inputs.{}.name", index)); ++index) {
    const std::string prefix = format_text("inputs.{}.", index);
    file.add_number(prefix + "clip_threshold", version_1_clip_threshold);
    file.metadata[prefix + "format.type"] = "number";
    file.metadata[prefix + "format.decimal"] = "";
    const double center = file.read_matrix<double>(prefix + "center")(0, 0);
    const double half_range = range_deviation_count / file.read_matrix<double>(prefix + "factor")(0, 0);
    file.add_number(prefix + "min_value", std::max(center - half_range, -max_finite<double>));
    file.add_number(prefix + "max_value", std::min(center + half_range, max_finite<double>));
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
