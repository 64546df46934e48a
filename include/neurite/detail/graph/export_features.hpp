// A table model's input encoding as a list of features, each a function of one raw value. They mirror
// InputColumn::encode, and both exporters generate their code from them.
#pragma once

#include <numbers>
#include <ranges>
#include <variant>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/tabular/input_column.hpp"
#include "neurite/tabular/schema.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// soft_clip(clamp((x - center) factor, min_value, max_value), clip_threshold), or 0 if x is missing.
struct NumberFeature {
  double center;
  double factor;
  double min_value;
  double max_value;
  double clip_threshold;
};

/// 1 if x equals `category_index` and otherwise 0, or `frequency` if x is missing or unseen.
struct IndicatorFeature {
  Index category_index;
  double frequency;
};

/// values[x], or 0 if x is missing or unseen.
struct LookupFeature {
  std::vector<double> values;
};

/// sin(x angular_frequency + phase), or 0 if x is missing.
struct PeriodicFeature {
  double angular_frequency;
  double phase;
};

/// 1 if the date x is on `weekday`, where Monday is 0; 0 otherwise, or if x is missing.
struct WeekdayFeature {
  int weekday;
};

/// 1 if x is missing, and otherwise 0.
struct MissingFlagFeature {};

using FeatureFunction = std::variant<NumberFeature, IndicatorFeature, LookupFeature, PeriodicFeature,
                                     WeekdayFeature, MissingFlagFeature>;

/// One input of the inner model: `function` applied to the raw value x of the column `input_index`.
struct EncodedFeature {
  Index input_index;
  FeatureFunction function;
};

/// Returns the features in the order in which the inner model expects them.
inline std::vector<EncodedFeature> list_features(const Schema& schema) {
  constexpr int weekday_count = 7;
  std::vector<EncodedFeature> features;
  for (const auto& [index, input] : std::views::enumerate(schema.inputs)) {
    if (input.is_categorical()) {
      for (Index k = 0; k < input.count_encodings(); ++k) {
        features.emplace_back(index,
                              LookupFeature{{std::from_range, input.target_encodings | std::views::drop(k) |
                                                                  std::views::stride(input.count_encodings())}});
      }
      for (Index k = 0; k < input.count_indicators(); ++k) {
        const int category = input.get_indicator_category(k);
        features.emplace_back(index, IndicatorFeature{category, input.frequencies[category]});
      }
    } else {
      const auto [low, high] = input.get_scaled_limits();
      if (input.has_magnitude_feature)
        features.emplace_back(index, NumberFeature{input.center, input.factor, low, high, input.clip_threshold});
      for (const double period : input.periods) {
        for (const double phase : InputColumn::phases)
          features.emplace_back(index, PeriodicFeature{2 * std::numbers::pi / period, phase});
      }
      for (int weekday = 0; weekday < weekday_count && input.has_weekday_features; ++weekday)
        features.emplace_back(index, WeekdayFeature{weekday});
    }
    if (input.flags_missing) features.emplace_back(index, MissingFlagFeature{});
  }
  return features;
}

}  // namespace neurite::inline NEURITE_ABI::detail
