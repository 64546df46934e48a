// Definitions for detail/graph/c_writer.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/graph/c_helpers.hpp"
#include "neurite/detail/graph/c_literals.hpp"
#include "neurite/detail/graph/c_writer.hpp"
#include "neurite/detail/graph/export_features.hpp"
#include "neurite/detail/graph/export_plan.hpp"
#include "neurite/neurons/activations.hpp"
#include "neurite/tabular/categories.hpp"
#include "neurite/tabular/input_column.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Generates one header. The source is assembled with the placeholders of c_helpers.hpp, and ~ for the model's name
/// in uppercase. The steps alternate between two scratch arrays, buffer_a and buffer_b.
class CWriter {
 public:
  /// `name` is a valid C identifier.
  CWriter(const ExportPlan& plan, std::string name) : plan_(plan), name_(std::move(name)), macro_prefix_(name_) {
    for (char& c : macro_prefix_) {
      if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
    }
  }

  /// Returns the source. Call it once.
  std::string generate_header() {
    const std::string predict_function = generate_predict_function();
    std::string source = format_text(
        "/* A model exported by neurite. Call {0}_predict, at the end of this file. */\n"
        "#ifndef {1}_H\n"
        "#define {1}_H\n\n"
        "#include <math.h>\n"
        "#include <stdint.h>\n"
        "#include <string.h>\n\n"
        "#define {1}_INPUTS {2}\n"
        "#define {1}_OUTPUTS {3}\n\n",
        name_, macro_prefix_, plan_.input_count, plan_.output_count);
    if (plan_.is_classifier()) source += generate_name_function("class_name", plan_.class_names);
    if (plan_.schema) {
      source += generate_name_function("input_name", plan_.schema->get_input_names());
      source += generate_category_function();
    }
    for (const std::string_view helper : helpers_) source += expand_placeholders(helper) + "\n";
    return source + expand_placeholders(constants_) + expand_placeholders(predict_function) + "\n#endif\n";
  }

 private:
  /// `pattern` must not contain names from the user's data, which can hold the placeholder characters.
  std::string expand_placeholders(std::string_view pattern) const {
    constexpr std::string_view type_placeholder = "REAL";
    std::string source;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (pattern.substr(i).starts_with(type_placeholder)) {
        source += get_type_name(plan_.scalar_type);
        i += type_placeholder.size() - 1;
      } else if (pattern[i] == '@') {
        source += name_;
      } else if (pattern[i] == '~') {
        source += macro_prefix_;
      } else if (pattern[i] == '#') {
        if (plan_.scalar_type == ElementType::float32) source += 'f';
      } else {
        source += pattern[i];
      }
    }
    return source;
  }

  static const char* get_type_name(ElementType type) { return type == ElementType::float32 ? "float" : "double"; }

  std::string format_scalar(double value) const { return format_c_number(value, plan_.scalar_type); }

  std::string generate_name_function(const char* function_name, const std::vector<std::string>& names) const {
    return format_text(
        "static inline const char* {}_{}(int n) {{\n"
        "  static const char* const names[] = {};\n"
        "  return n >= 0 && n < {} ? names[n] : 0;\n"
        "}}\n\n",
        name_, function_name, format_c_string_list(names, "  "), names.size());
  }

  std::string generate_category_function() const {
    std::string branches;
    for (Index j = 0; j < plan_.input_count; ++j) {
      const Categories& categories = plan_.schema->inputs[j].categories;
      if (categories.size() == 0) continue;
      branches += format_text(
          "  if (input == {} && n < {}) {{\n"
          "    static const char* const names[] = {};\n"
          "    return names[n];\n"
          "  }}\n",
          j, categories.size(), format_c_string_list(categories.names(), "    "));
    }
    if (branches.empty()) return {};
    return format_text(
        "/* Returns the name of category n of an input, or a null pointer if there is none. */\n"
        "static inline const char* {}_category_name(int input, int n) {{\n"
        "  if (n < 0) return 0;\n"
        "{}"
        "  return 0;\n"
        "}}\n\n",
        name_, branches);
  }

  /// Includes a function of c_helpers.hpp in the header, once. The functions that it calls must be required first.
  void require_helper(std::string_view helper) {
    if (std::find(helpers_.begin(), helpers_.end(), helper) == helpers_.end()) helpers_.push_back(helper);
  }

  /// Defines a constant array, and returns its identifier.
  std::string define_array(const char* base_name, std::span<const double> values, ElementType type) {
    std::vector<std::string> literals;
    literals.reserve(values.size());
    for (const double value : values) literals.push_back(format_c_number(value, type));
    ++array_count_;
    std::string identifier = format_text("@_{}_{}", base_name, array_count_);
    constants_ += format_text("static const {} {}[{}] = {};\n\n", get_type_name(type), identifier, values.size(),
                              format_c_initializer(literals));
    return identifier;
  }

  /// Defines an array of the model's scalar type from a vector or a row-major matrix.
  template <class Values>
  std::string define_scalar_array(const char* base_name, const Values& values) {
    return define_array(base_name, {values.data(), static_cast<std::size_t>(values.size())}, plan_.scalar_type);
  }

  /// Makes the other scratch array current, with `size` values, and returns the array that was current.
  std::string swap_buffers(Index size) {
    current_size_ = size;
    max_size_ = std::max(max_size_, size);
    return std::exchange(current_array_, current_array_ == "buffer_a" ? "buffer_b" : "buffer_a");
  }

  /// Emits a loop that assigns `expression`, a function of i, to each element of the current array.
  void emit_elementwise(const std::string& expression) {
    body_ += format_text("  for (int i = 0; i < {}; ++i) {}[i] = {};\n", current_size_, current_array_, expression);
  }

  /// Emits function(x, input_count, matrix, vector, y, output_count) for each diagonal block of a layer.
  void emit_layer_calls(const char* function_name, const std::string& matrix_array, const std::string& vector_array,
                        Index block_columns, Index total_rows, Index block_count = 1) {
    const std::string source_array = swap_buffers(total_rows);
    const Index block_rows = total_rows / block_count;
    for (Index block = 0; block < block_count; ++block) {
      const auto format_pointer = [block](const std::string& array, Index block_size) {
        return block > 0 ? format_text("{} + {}", array, block * block_size) : array;
      };
      body_ += format_text(
          "  @_{}({}, {}, {}, {}, {}, {});\n", function_name, format_pointer(source_array, block_columns),
          block_columns, format_pointer(matrix_array, block_rows * block_columns),
          format_pointer(vector_array, block_rows), format_pointer(current_array_, block_rows), block_rows);
    }
  }

  void emit_step(const ScaleStep& step) {
    require_helper(c_helpers::scale_input);
    const std::string offsets = define_scalar_array("offsets", step.offset);
    const std::string factors = define_scalar_array("factors", step.factor);
    const std::string source_array = swap_buffers(step.offset.size());
    emit_elementwise(format_text("@_scale_input({}[i], {}[i], {}[i], {})", source_array, offsets, factors,
                                 format_scalar(step.clip_threshold)));
  }

  void emit_step(const UnscaleStep& step) {
    require_helper(c_helpers::unscale_output);
    const std::string offsets = define_scalar_array("offsets", step.offset);
    const std::string factors = define_scalar_array("factors", step.factor);
    emit_elementwise(format_text("@_unscale_output({}[i], {}[i], {}[i])", current_array_, offsets, factors));
  }

  void emit_step(const MarkLogitsStep& step) {
    body_ +=
        format_text("  REAL logits[{}];\n  memcpy(logits, {}, sizeof logits);\n", step.logit_count, current_array_);
    tie_break_condition_ = step.logit_count == 1 ? "logits[0] >= 0" : "logits[i] > logits[best]";
  }

  void emit_step(const DenseStep& step) {
    require_helper(c_helpers::apply_dense);
    const std::string weights = define_scalar_array("weights", step.weights);
    const std::string bias = define_scalar_array("bias", step.bias);
    emit_layer_calls("apply_dense", weights, bias, step.weights.cols(), step.weights.rows(), step.block_count);
  }

  void emit_step(const RadialStep& step) {
    require_helper(c_helpers::apply_radial);
    const std::string centers = define_scalar_array("centers", step.centers);
    const std::string scales = define_scalar_array("exponent_scales", step.exponent_scales);
    emit_layer_calls("apply_radial", centers, scales, step.centers.cols(), step.centers.rows());
  }

  void emit_step(const NormalizeStep& step) {
    static_assert(NormalizeStep::max_value == 1e12);
    require_helper(c_helpers::normalize_sum);
    const std::string factors = define_scalar_array("class_factors", step.factors);
    emit_elementwise(format_text("fmin#(fmax#({}[i], {}), 1e12#) * {}[i]", current_array_,
                                 format_scalar(step.min_value), factors));
    body_ += format_text("  @_normalize_sum({}, {});\n", current_array_, current_size_);
  }

  void emit_step(const Activation& activation) {
    const std::string element = current_array_ + "[i]";
    activation.visit([&](const auto& function) { emit_activation(function, element); });
  }

  // Each overload applies an activation function in place. `u` is the expression of element i.

  static void emit_activation(Linear /*function*/, const std::string& /*u*/) {}
  void emit_activation(Relu /*function*/, const std::string& u) {
    emit_elementwise(format_text("{0} < 0 ? 0 : {0}", u));
  }
  void emit_activation(Tanh /*function*/, const std::string& u) { emit_elementwise(format_text("tanh#({})", u)); }
  void emit_activation(Step /*function*/, const std::string& u) { emit_elementwise(u + " < 0 ? 0 : 1"); }
  void emit_activation(Sign /*function*/, const std::string& u) { emit_elementwise(u + " < 0 ? -1 : 1"); }

  void emit_activation(LeakyRelu function, const std::string& u) {
    emit_elementwise(format_text("{0} < 0 ? {1} * {0} : {0}", u, format_scalar(function.slope)));
  }

  void emit_activation(Silu /*function*/, const std::string& u) {
    require_helper(c_helpers::apply_logistic);
    emit_elementwise(format_text("{0} * @_apply_logistic({0})", u));
  }

  void emit_activation(Sigmoid function, const std::string& u) {
    require_helper(c_helpers::apply_logistic);
    emit_elementwise(format_text("@_apply_logistic({} * {})", format_scalar(function.slope), u));
  }

  void emit_activation(const PiecewiseLinear& function, const std::string& u) {
    emit_elementwise(format_text("fmin#(fmax#({} * {} + {}, {}), {})", format_scalar(function.get_slope()), u,
                                 format_scalar(function.low - function.from * function.get_slope()),
                                 format_scalar(function.low), format_scalar(function.high)));
  }

  void emit_activation(const MultiThreshold& function, const std::string& u) {
    std::string level = "0";
    for (const double threshold : function.thresholds)
      level += format_text(" + ({} >= {})", u, format_scalar(threshold));
    emit_elementwise(format_text("(REAL)({})", level));
  }

  void emit_activation(Softmax function, const std::string& /*u*/) {
    require_helper(c_helpers::normalize_sum);
    require_helper(c_helpers::apply_softmax);
    body_ += format_text("  @_apply_softmax({}, {}, {});\n", current_array_, current_size_,
                         format_scalar(function.slope));
  }

  // Each overload returns the C expression, in double, of one feature of a table model.

  std::string format_feature(const NumberFeature& feature, Index input_index) {
    require_helper(c_helpers::encode_number);
    return format_text("is_present_{0} ? @_encode_number(input[{0}], {1}, {2}, {3}, {4}, {5}) : 0", input_index,
                       format_c_double(feature.center), format_c_double(feature.factor),
                       format_c_double(feature.min_value), format_c_double(feature.max_value),
                       format_c_double(feature.clip_threshold));
  }

  static std::string format_feature(const IndicatorFeature& feature, Index input_index) {
    return format_text("category_{0} < 0 ? {1} : category_{0} == {2}", input_index,
                       format_c_double(feature.frequency), feature.category_index);
  }

  std::string format_feature(const LookupFeature& feature, Index input_index) {
    const std::string table = define_array("target_encodings", feature.values, ElementType::float64);
    return format_text("category_{0} < 0 ? 0 : {1}[category_{0}]", input_index, table);
  }

  static std::string format_feature(const PeriodicFeature& feature, Index input_index) {
    return format_text("is_present_{} ? sin({} * {} + {}) : 0", input_index, format_clamped_seconds(input_index),
                       format_c_double(feature.angular_frequency), format_c_double(feature.phase));
  }

  /// The division is of integers, which -ffast-math cannot turn into an inexact multiplication.
  static std::string format_feature(const WeekdayFeature& feature, Index input_index) {
    return format_text("is_present_{} && (int64_t)({} + {}) / 86400 % 7 == {}", input_index,
                       format_clamped_seconds(input_index), format_c_double(InputColumn::monday_offset),
                       feature.weekday);
  }

  std::string format_feature(const MissingFlagFeature& /*feature*/, Index input_index) const {
    return plan_.schema->inputs[input_index].is_categorical()
               ? format_text("!@_is_finite(&input[{}], sizeof *input)", input_index)
               : format_text("!is_present_{}", input_index);
  }

  static std::string format_clamped_seconds(Index input_index) {
    return format_text("fmin(fmax(input[{0}], -{1}), {1})", input_index, format_c_double(InputColumn::max_seconds));
  }

  /// Returns the statements that check the inputs, or for a table model encode them.
  std::string generate_input_stage() {
    require_helper(c_helpers::is_finite);
    if (!plan_.schema) {
      return "  for (int i = 0; i < ~_INPUTS; ++i) {\n"
             "    if (!@_is_finite(&input[i], sizeof *input)) return -1;\n"
             "  }\n";
    }
    const std::vector<EncodedFeature> features = list_features(*plan_.schema);
    std::string source = format_text("  REAL features[{}];\n", features.size());
    for (Index j = 0; j < plan_.input_count; ++j) {
      const InputColumn& input = plan_.schema->inputs[j];
      if (input.is_categorical()) {
        require_helper(c_helpers::get_category_index);
        source += format_text("  const long category_{0} = @_get_category_index(&input[{0}], {1});\n", j,
                              input.categories.size());
        continue;
      }
      source += format_text("  const int is_present_{0} = @_is_finite(&input[{0}], sizeof *input)", j);
      for (const double missing_code : input.missing_codes)
        source += format_text(" && input[{}] != {}", j, format_c_double(missing_code));
      source += ";\n";
    }
    for (std::size_t k = 0; k < features.size(); ++k) {
      const auto format_function = [&](const auto& function) {
        return this->format_feature(function, features[k].input_index);
      };
      source += format_text("  features[{}] = (REAL)({});\n", k, std::visit(format_function, features[k].function));
    }
    return source;
  }

  /// Returns the statements that fill `output` from `member_sum`, and return the predicted class.
  std::string generate_output_stage() {
    const auto define_output_array = [&](const char* base_name, const std::vector<double>& values) {
      return define_array(base_name, std::span(values).first(plan_.output_count), ElementType::float64);
    };
    std::string output_expression = "member_sum[i]";
    if (plan_.schema && !plan_.is_classifier()) {
      const std::string means = define_output_array("target_means", plan_.schema->baseline);
      const std::string scales = define_output_array("target_scales", plan_.schema->target_spreads);
      output_expression = format_text("{}[i] + {}[i] * member_sum[i]", means, scales);
    }
    const std::string output_loop = format_text(
        "\n  for (int i = 0; i < ~_OUTPUTS; ++i) {{\n"
        "    output[i] = {};\n"
        "    if (!@_is_finite(&output[i], sizeof *output)) return -1;\n"
        "  }}\n",
        output_expression);
    if (!plan_.is_classifier()) return output_loop + "  return 0;\n";

    std::string is_better = "output[i] > output[best]";
    if (plan_.schema) {
      const std::string costs = define_output_array("costs", plan_.class_costs);
      is_better = format_text("output[i] * {0}[i] > output[best] * {0}[best]", costs);
    }
    if (!tie_break_condition_.empty())
      is_better += format_text(" || (output[i] == output[best] && {})", tie_break_condition_);
    return output_loop + format_text(
                             "  int best = 0;\n"
                             "  for (int i = 1; i < ~_OUTPUTS; ++i) {{\n"
                             "    if ({}) best = i;\n"
                             "  }}\n"
                             "  return best;\n",
                             is_better);
  }

  std::string generate_predict_function() {
    const std::string input_stage = generate_input_stage();
    bool uses_second_buffer = false;
    for (std::size_t member = 0; member < plan_.member_steps.size(); ++member) {
      body_ += "\n";
      current_array_ = plan_.schema ? "features" : "input";
      for (const ExportStep& step : plan_.member_steps[member]) {
        std::visit([&](const auto& typed_step) { emit_step(typed_step); }, step);
        if (current_array_ == "buffer_b") uses_second_buffer = true;
      }
      body_ += format_text("  for (int i = 0; i < ~_OUTPUTS; ++i) member_sum[i] {} {}[i];\n",
                           member == 0 ? "=" : "+=", current_array_);
    }
    const std::string output_stage = generate_output_stage();

    std::string comment;
    if (plan_.schema) {
      comment =
          "The inputs are the raw columns: a category as its index, a date as seconds since 1970, a missing value "
          "as NAN.\n   ";
    }
    comment += plan_.is_classifier()
                   ? "Writes the class probabilities, and returns the index of the predicted class"
                   : "Writes the predicted values, and returns 0";
    return format_text(
        "/* {0};\n"
        "   or returns -1 if a value is not finite. */\n"
        "static inline int @_predict(const {1} input[~_INPUTS], {1} output[~_OUTPUTS]) {{\n"
        "  REAL member_sum[~_OUTPUTS], buffer_a[{2}]{3};\n"
        "{4}{5}{6}}}\n",
        comment, plan_.schema ? "double" : "REAL", max_size_,
        uses_second_buffer ? format_text(", buffer_b[{}]", max_size_) : "", input_stage, body_, output_stage);
  }

  const ExportPlan& plan_;
  std::string name_;
  std::string macro_prefix_;  // `name_` in uppercase
  std::vector<std::string_view> helpers_;
  std::string constants_;            // the definitions of the arrays
  std::string body_;                 // the statements of the steps
  std::string current_array_;        // the array that holds the last step's result
  std::string tie_break_condition_;  // true if class i takes precedence over an equally probable `best`
  Index current_size_ = 0;
  Index max_size_ = 0;  // the size of the scratch arrays
  Index array_count_ = 0;
};

NEURITE_API std::string generate_c_header(const ExportPlan& plan, const std::string& name) {
  constexpr std::size_t max_name_length = 40;  // leaves room for a suffix in C99's 63 significant characters
  const auto is_ascii_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_identifier_character = [&](char c) { return is_ascii_letter(c) || is_digit(c) || c == '_'; };
  if (name.empty() || name.size() > max_name_length || !is_ascii_letter(name[0]) ||
      !std::all_of(name.begin(), name.end(), is_identifier_character)) {
    throw_detailed_error({.parameter = "name", .value = name},
                         "name is {}; expected a C identifier of up to {} characters that starts with a letter",
                         quote(name), max_name_length);
  }
  return CWriter(plan, name).generate_header();
}

}  // namespace neurite::inline NEURITE_ABI::detail
