// Definitions for tabular/input_column.hpp.
#pragma once

#include <algorithm>
#include <vector>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/tabular/input_column.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API void InputColumn::validate() const {
  const auto require = [&](bool condition, const char* constraint) {
    if (!condition) detail::throw_detailed_error({.column = name}, "InputColumn {}: {}", quote(name), constraint);
  };
  const auto are_finite = [](const std::vector<double>& values) {
    return std::ranges::all_of(values, detail::is_finite<double>);
  };
  const auto is_frequency = [](double value) { return value >= 0 && value < 2; };  // rounding can exceed 1
  const auto is_category_index = [&](int index) { return index >= 0 && index < categories.size(); };

  require(std::ssize(frequencies) == categories.size(), "frequencies must have one value for each category");
  require(are_finite(frequencies) && std::ranges::all_of(frequencies, is_frequency),
          "frequencies must be in [0, 1]");
  require(are_finite({center, factor, clip_threshold, min_value, max_value}) && are_finite(missing_codes) &&
              are_finite(periods) && are_finite(target_encodings),
          "every number must be finite");
  require(factor > 0 && clip_threshold >= 0 && min_value <= max_value,
          "factor must be positive, clip_threshold not negative, and min_value at most max_value");
  require(std::ranges::all_of(periods, [](double period) { return period >= 1; }), "periods must be at least 1");
  require(count_encodings() * categories.size() == std::ssize(target_encodings),
          "target_encodings must have one row for each category");
  require(std::ranges::all_of(indicator_categories, is_category_index),
          "indicator_categories must be indices of categories");
  require(feature_count() > 0, "it must have at least one feature");
}

}  // namespace neurite::inline NEURITE_ABI
