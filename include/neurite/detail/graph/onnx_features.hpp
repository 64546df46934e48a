// The ONNX nodes of a table model's input encoding. They compute in double, with one set of nodes for all the
// features of a kind.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <ranges>
#include <variant>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/cells/cell_times.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/graph/export_features.hpp"
#include "neurite/detail/graph/onnx_graph.hpp"
#include "neurite/tabular/input_column.hpp"
#include "neurite/tabular/schema.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Adds the nodes that compute the features of list_features from the raw columns.
class OnnxFeatureEncoder {
 public:
  /// `raw_input` is the graph's input: a double for each of the schema's inputs.
  OnnxFeatureEncoder(OnnxGraph& graph, const Schema& schema, const OnnxValue& raw_input)
      : graph_(graph), features_(list_features(schema)) {
    is_present_ = add_node("LessOrEqual", {add_node("Abs", {raw_input}), add_scalar(max_finite<double>)});
    // Iteration n compares each numeric input with its nth missing-value code, if it has one.
    for (std::size_t n = 0;; ++n) {
      const auto has_code = [n](const InputColumn& input) {
        return !input.is_categorical() && n < input.missing_codes.size();
      };
      if (std::ranges::none_of(schema.inputs, has_code)) break;
      const OnnxValue codes = add_constants(
          schema.inputs, [&](const InputColumn& input) { return has_code(input) ? input.missing_codes[n] : 0; });
      const OnnxValue is_code =
          add_node("And", {add_node("Equal", {raw_input, codes}),
                           add_node("Greater", {add_constants(schema.inputs, has_code), add_scalar(0)})});
      is_present_ = add_node("And", {is_present_, add_node("Not", {is_code})});
    }
    values_ = add_node("Where", {is_present_, raw_input, add_scalar(0)});

    // A category's raw value is known if it is an integer below the category count.
    const OnnxValue category_counts =
        add_constants(schema.inputs, [](const InputColumn& input) { return input.categories.size(); });
    const OnnxValue clamped = add_node("Min", {add_node("Max", {values_, add_scalar(0)}), category_counts});
    const OnnxValue is_integer = add_node("Equal", {add_double_cast(add_int64_cast(clamped)), values_});
    is_known_category_ =
        add_node("And", {is_present_, add_node("And", {is_integer, add_node("Less", {values_, category_counts})})});
  }

  /// Returns the features, as row_count x feature_count values of `scalar_type`.
  OnnxValue encode(ElementType scalar_type) {
    source_columns_.resize(std::ssize(features_));
    append_kinds(features_.front().function);
    return graph_.add_cast(gather_columns(encoded_, source_columns_), scalar_type);
  }

 private:
  OnnxValue add_node(const char* operation, std::initializer_list<OnnxValue> inputs) {
    return graph_.add_node(operation, inputs);
  }
  OnnxValue add_scalar(double value) { return graph_.add_scalar(value, ElementType::float64); }
  OnnxValue add_double_cast(const OnnxValue& x) { return graph_.add_cast(x, ElementType::float64); }
  OnnxValue add_int64_cast(const OnnxValue& x) { return graph_.add_cast(x, ElementType::int64); }

  /// Adds the constant vector of projection(item) over `items`.
  template <class Item, class Projection>
  OnnxValue add_constants(const std::vector<Item>& items, const Projection& projection) {
    Vector<double> values(items.size());
    for (Index i = 0; i < values.size(); ++i) values[i] = static_cast<double>(std::invoke(projection, items[i]));
    return graph_.add_vector(values, ElementType::float64);
  }

  OnnxValue gather_columns(const OnnxValue& x, const std::vector<Index>& columns) {
    return graph_.add_node("Gather", {x, graph_.add_indices(columns)}, {{"axis", 1}});
  }

  /// Appends the features of every kind. The argument only deduces `Kinds`.
  template <class... Kinds>
  void append_kinds(const std::variant<Kinds...>& /*type_list*/) {
    (append_kind<Kinds>(), ...);
  }

  /// Appends the features of one kind to `encoded_`.
  template <class Kind>
  void append_kind() {
    std::vector<Kind> functions;
    std::vector<Index> input_indices;
    for (const auto& [feature_index, feature] : std::views::enumerate(features_)) {
      if (!std::holds_alternative<Kind>(feature.function)) continue;
      functions.push_back(std::get<Kind>(feature.function));
      input_indices.push_back(feature.input_index);
      source_columns_[feature_index] = column_count_;
      ++column_count_;
    }
    if (functions.empty()) return;
    const OnnxValue block = encode_features(functions, input_indices);
    encoded_ = encoded_.empty() ? block : graph_.add_node("Concat", {encoded_, block}, {{"axis", 1}});
  }

  // Each overload returns one column for each feature, whose input is at the same position in `input_indices`.

  OnnxValue encode_features(const std::vector<NumberFeature>& features, const std::vector<Index>& input_indices) {
    OnnxValue z =
        add_node("Sub", {gather_columns(values_, input_indices), add_constants(features, &NumberFeature::center)});
    z = add_node("Mul", {z, add_constants(features, &NumberFeature::factor)});
    z = add_node("Max", {z, add_constants(features, &NumberFeature::min_value)});
    z = add_node("Min", {z, add_constants(features, &NumberFeature::max_value)});
    const OnnxValue thresholds = add_constants(features, [](const NumberFeature& feature) {
      return feature.clip_threshold > 0 ? feature.clip_threshold : max_finite<double>;
    });
    return add_node("Where", {gather_columns(is_present_, input_indices),
                              graph_.add_soft_clip(z, thresholds, add_scalar(1)), add_scalar(0)});
  }

  OnnxValue encode_features(const std::vector<IndicatorFeature>& features,
                            const std::vector<Index>& input_indices) {
    const OnnxValue matches = add_node("Equal", {gather_columns(values_, input_indices),
                                                 add_constants(features, &IndicatorFeature::category_index)});
    return add_node("Where", {gather_columns(is_known_category_, input_indices), add_double_cast(matches),
                              add_constants(features, &IndicatorFeature::frequency)});
  }

  OnnxValue encode_features(const std::vector<LookupFeature>& features, const std::vector<Index>& input_indices) {
    std::vector<double> table;
    std::vector<Index> offsets;
    for (const LookupFeature& feature : features) {
      offsets.push_back(std::ssize(table));
      table.append_range(feature.values);
    }
    const OnnxValue is_known = gather_columns(is_known_category_, input_indices);
    const OnnxValue indices =
        add_node("Add", {add_node("Where", {is_known, gather_columns(values_, input_indices), add_scalar(0)}),
                         add_constants(offsets, std::identity())});
    const OnnxValue values = add_node("Gather", {add_constants(table, std::identity()), add_int64_cast(indices)});
    return add_node("Where", {is_known, values, add_scalar(0)});
  }

  OnnxValue gather_clamped_seconds(const std::vector<Index>& input_indices) {
    return add_node(
        "Min", {add_node("Max", {gather_columns(values_, input_indices), add_scalar(-InputColumn::max_seconds)}),
                add_scalar(InputColumn::max_seconds)});
  }

  OnnxValue encode_features(const std::vector<PeriodicFeature>& features, const std::vector<Index>& input_indices) {
    const OnnxValue angles = add_node("Mul", {gather_clamped_seconds(input_indices),
                                              add_constants(features, &PeriodicFeature::angular_frequency)});
    const OnnxValue sines =
        add_node("Sin", {add_node("Add", {angles, add_constants(features, &PeriodicFeature::phase)})});
    return add_node("Where", {gather_columns(is_present_, input_indices), sines, add_scalar(0)});
  }

  OnnxValue encode_features(const std::vector<WeekdayFeature>& features, const std::vector<Index>& input_indices) {
    const OnnxValue days = add_node(
        "Div", {add_node("Add", {gather_clamped_seconds(input_indices), add_scalar(InputColumn::monday_offset)}),
                add_scalar(seconds_per_day)});
    const OnnxValue weekdays = add_node("Mod", {add_int64_cast(days), graph_.add_scalar(7, ElementType::int64)});
    const OnnxValue matches =
        add_node("Equal", {add_double_cast(weekdays), add_constants(features, &WeekdayFeature::weekday)});
    return add_double_cast(add_node("And", {gather_columns(is_present_, input_indices), matches}));
  }

  OnnxValue encode_features(const std::vector<MissingFlagFeature>& /*features*/,
                            const std::vector<Index>& input_indices) {
    return add_double_cast(add_node("Not", {gather_columns(is_present_, input_indices)}));
  }

  OnnxGraph& graph_;
  std::vector<EncodedFeature> features_;
  OnnxValue is_present_;  // this and the next two are row_count x input_count
  OnnxValue is_known_category_;
  OnnxValue values_;   // 0 where missing
  OnnxValue encoded_;  // the features so far, grouped by kind
  Index column_count_ = 0;
  std::vector<Index> source_columns_;  // each feature's column in `encoded_`
};

}  // namespace neurite::inline NEURITE_ABI::detail
