/// @file
/// The encoding of one table column as features of a model.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/cells/cell_times.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/tabular/categories.hpp"
#include "neurite/tabular/cell_format.hpp"

namespace neurite::inline NEURITE_ABI {

/// The encoding of one column: either a categorical column, or a quantity (a number, date or duration).
///
/// A cell is first parsed into a raw value: its number, its seconds, its category index (-1 if unseen in training),
/// or NaN if it is missing. Exported models take raw values. `encode` converts a raw value to features.
struct InputColumn {
  /// A column with more categories is target-encoded, and only its frequent categories have an indicator feature.
  static constexpr Index max_categories = 100;

  std::string name;            ///< The column's name in the training table.
  Categories categories = {};  ///< Empty for a quantity.
  /// The training frequency of each category. These replace the indicators of an unseen or missing category.
  std::vector<double> frequencies = {};
  double center = 0;                       ///< The offset of a quantity; a missing value is imputed with it.
  double factor = 1;                       ///< The magnitude feature is soft_clip((raw - center) * factor).
  std::vector<double> missing_codes = {};  ///< Sentinel values that are read as missing.
  bool flags_missing = false;              ///< Whether a last feature is 1 for a missing cell and 0 otherwise.
  /// The scaled magnitude at which soft clipping starts; 0 disables clipping.
  double clip_threshold = detail::default_clip_threshold;
  CellFormat format = {};                          ///< How the training cells were written.
  double min_value = -detail::max_finite<double>;  ///< The minimum raw value in training.
  double max_value = detail::max_finite<double>;   ///< The maximum raw value in training.
  bool has_magnitude_feature = true;               ///< False for a date that has only calendar features.
  bool is_time_trend = false;                      ///< Whether the value is clamped; see `get_scaled_limits`.
  std::vector<double> periods = {};   ///< A date's periods in seconds; each gives a sine and a cosine feature.
  bool has_weekday_features = false;  ///< Whether a date has seven weekday indicators, Monday first.
  /// Each category's effects on the target, row-major, category_count x `count_encodings()`. Empty unless the
  /// column is target-encoded. An unseen category has effects of 0.
  std::vector<double> target_encodings = {};
  /// For a target-encoded column, the ascending indices of the categories that also have an indicator feature.
  std::vector<int> indicator_categories = {};

  /// Returns whether the column is categorical.
  bool is_categorical() const { return categories.size() > 0; }

  /// Returns whether the column is categorical and its categories are text rather than numbers.
  bool has_text_categories() const { return is_categorical() && !categories.is_numeric(); }

  /// Returns the number of target-encoding features.
  Index count_encodings() const { return is_categorical() ? std::ssize(target_encodings) / categories.size() : 0; }

  /// Returns the number of category indicator features.
  Index count_indicators() const {
    return target_encodings.empty() ? categories.size() : std::ssize(indicator_categories);
  }

  /// Returns the category index of an indicator feature; `indicator_index` must be below `count_indicators()`.
  int get_indicator_category(Index indicator_index) const {
    return target_encodings.empty() ? static_cast<int>(indicator_index) : indicator_categories[indicator_index];
  }

  /// Returns the number of features that `encode` writes.
  Index feature_count() const {
    const Index quantity_feature_count =
        (has_magnitude_feature ? 1 : 0) + 2 * std::ssize(periods) + (has_weekday_features ? days_per_week : 0);
    const Index value_feature_count =
        is_categorical() ? count_encodings() + count_indicators() : quantity_feature_count;
    return value_feature_count + (flags_missing ? 1 : 0);
  }

  /// Returns the lower and upper limit to which (raw - center) * factor is clamped. A time trend is extrapolated
  /// for a quarter of its training range; any other quantity is limited to a magnitude of 1e30.
  std::pair<double, double> get_scaled_limits() const {
    constexpr double max_magnitude = 1e30;
    if (!is_time_trend) return {-max_magnitude, max_magnitude};
    const double margin = (max_value - min_value) / 4;
    return {(min_value - margin - center) * factor, (max_value + margin - center) * factor};
  }

  /// Returns whether a quantity lies outside the training range by more than half of that range.
  bool is_out_of_range(double raw_value) const {
    const double margin = max_value / 2 - min_value / 2;
    return !is_categorical() && (has_magnitude_feature || is_time_trend) &&
           (raw_value - max_value > margin || min_value - raw_value > margin);
  }

  /// Returns whether `raw_value` is not finite, or is one of a quantity's `missing_codes`.
  bool is_missing(double raw_value) const {
    return !detail::is_finite(raw_value) || (!is_categorical() && std::ranges::contains(missing_codes, raw_value));
  }

  /// Validates the members, which a corrupt file can make inconsistent.
  /// @throws Error that names this column and the violated constraint.
  NEURITE_API void validate() const;

  /// Writes the `feature_count()` features of `raw_value` to `destination`. A categorical column gives its target
  /// encodings and then its indicators. A quantity gives its magnitude, its sines and cosines and then its weekday
  /// indicators, all 0 if it is missing. The missing-value flag comes last.
  template <Real T>
  void encode(double raw_value, T* destination) const {
    const bool is_present = !is_missing(raw_value);
    const auto emit = [&](double feature) { *destination++ = static_cast<T>(feature); };
    if (is_categorical()) {
      const bool is_known = is_present && raw_value >= 0 && raw_value < static_cast<double>(categories.size()) &&
                            raw_value == std::floor(raw_value);
      const Index category = is_known ? static_cast<Index>(raw_value) : -1;
      for (Index k = 0, count = count_encodings(); k < count; ++k)
        emit(is_known ? target_encodings[category * count + k] : 0);
      for (Index k = 0, count = count_indicators(); k < count; ++k) {
        const int indicator_category = get_indicator_category(k);
        emit(is_known ? static_cast<double>(indicator_category == category) : frequencies[indicator_category]);
      }
    } else {
      const auto [lower_limit, upper_limit] = get_scaled_limits();
      if (has_magnitude_feature) {
        const double scaled = std::min(std::max((raw_value - center) * factor, lower_limit), upper_limit);
        emit(is_present ? detail::soft_clip_value(scaled, clip_threshold) : 0);
      }
      const double seconds = is_present ? std::clamp(raw_value, -max_seconds, max_seconds) : 0;
      for (const double period : periods) {
        for (const double phase : phases)
          emit(is_present ? std::sin(seconds * (2 * std::numbers::pi / period) + phase) : 0);
      }
      if (has_weekday_features) {
        const auto day_number = static_cast<std::int64_t>((seconds + monday_offset) / detail::seconds_per_day);
        for (int weekday = 0; weekday < days_per_week; ++weekday)
          emit(is_present && day_number % days_per_week == weekday ? 1 : 0);
      }
    }
    if (flags_missing) emit(is_present ? 0 : 1);
  }

  /// @cond INTERNAL
  static constexpr int days_per_week = 7;
  /// Dates are clamped to about 30,000 years either side of 1970, so that their day numbers are small integers.
  static constexpr double max_seconds = 1e12;
  /// Added to a clamped date, it gives the positive seconds since a Monday. 1970-01-01 was a Thursday.
  static constexpr double monday_offset = (days_per_week * 2'000'000 + 3) * detail::seconds_per_day;
  /// The phase offsets that give a sine and a cosine.
  static constexpr std::array<double, 2> phases{0, std::numbers::pi / 2};
  /// @endcond
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/tabular/input_column_impl.hpp"
#endif
