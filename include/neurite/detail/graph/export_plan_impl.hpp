// Definitions for detail/graph/export_plan.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/graph/export_plan.hpp"
#include "neurite/detail/models/output_heads.hpp"
#include "neurite/detail/network/merge_networks.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/models/radial_layer.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
inline constexpr ElementType element_type = std::same_as<T, float> ? ElementType::float32 : ElementType::float64;

NEURITE_API void check_export_range(double value, ElementType type) {
  const bool is_float = type == ElementType::float32;
  const double max_magnitude = is_float ? static_cast<double>(max_finite<float>) : max_finite<double>;
  if (is_finite(value) && std::abs(value) <= max_magnitude) return;
  throw_detailed_error({.value = format_text("{}", value)},
                       "the model has the constant {}, which is out of range for export as {}", value,
                       is_float ? "float" : "double");
}

/// Appends y = weights x + bias to `steps`. An identity is omitted, and a preceding DenseStep is fused with it.
inline void append_affine_step(std::vector<ExportStep>& steps, const Matrix<double>& weights,
                               const Vector<double>& bias) {
  if (weights.rows() == weights.cols() && weights.isIdentity(0) && bias.isZero(0)) return;
  if (auto* previous = std::get_if<DenseStep>(&steps.back())) {
    *previous = {weights.lazyProduct(previous->weights), weights.lazyProduct(previous->bias) + bias};
  } else {
    steps.emplace_back(DenseStep{weights, bias});
  }
}

/// Appends the layers of `network`, without its output activation.
template <Real T>
void append_network_steps(std::vector<ExportStep>& steps, const Network<T>& network) {
  std::vector<Index> block_counts = count_diagonal_blocks(network);
  block_counts.back() = 1;  // append_affine_step may combine the outputs of different blocks
  for (Index layer = 0; layer < network.depth(); ++layer) {
    const auto weights = network.weights(layer);
    const Index block_rows = weights.rows() / block_counts[layer];
    const Index block_columns = weights.cols() / block_counts[layer];
    const auto get_block_weight = [&](Index i, Index j) {
      return static_cast<double>(weights(i, i / block_rows * block_columns + j));
    };
    steps.emplace_back(DenseStep{Matrix<double>::NullaryExpr(weights.rows(), block_columns, get_block_weight),
                                 network.bias(layer).template cast<double>(), block_counts[layer]});
    if (layer + 1 < network.depth() && !network.activation(layer).template is<Linear>())
      steps.emplace_back(network.activation(layer));
  }
}

template <Real T>
bool has_affine_effect(const Scaler<T>& scaler) {
  return !scaler.offset().isZero(0) || !scaler.factor().isOnes(0);
}

/// Returns the steps from the model's inputs to the preactivations of its output layer.
template <Real T, class InputLayer, class Model>
std::vector<ExportStep> make_preactivation_steps(const Model& model) {
  std::vector<ExportStep> steps;
  const Scaler<T>& scaler = model.scaler();
  if (scaler.get_clip_threshold() > 0 || has_affine_effect(scaler)) {
    steps.emplace_back(ScaleStep{scaler.offset().template cast<double>(), scaler.factor().template cast<double>(),
                                 static_cast<double>(scaler.get_clip_threshold())});
  }
  if constexpr (std::same_as<InputLayer, RadialLayer<T>>) {
    const auto get_exponent_scale = [](T width) {
      return static_cast<double>(get_gaussian_coefficient<T>(static_cast<double>(width)));
    };
    steps.emplace_back(RadialStep{model.front().centers().template cast<double>(),
                                  model.front().widths().unaryExpr(get_exponent_scale)});
  }
  append_network_steps<T>(steps, model.network());
  return steps;
}

/// Appends the steps from the logits to the class probabilities, as ProbabilityHead computes them. `class_factors`
/// is empty or has one value for each class.
inline void append_probability_steps(std::vector<ExportStep>& steps, const Activation& activation,
                                     Index logit_count, Index class_count,
                                     const std::vector<double>& class_factors) {
  steps.emplace_back(MarkLogitsStep{logit_count});
  // A single logit u gives (sigmoid(-u), sigmoid(u)), or (1 - f(u), f(u)) for any other activation f.
  const bool is_binary_sigmoid = logit_count == 1 && activation.is<Sigmoid>();
  const Matrix<double> signs = Eigen::Vector2d(-1, 1);
  if (is_binary_sigmoid) append_affine_step(steps, signs, Eigen::Vector2d(0, 0));
  if (!activation.is<Linear>()) steps.emplace_back(activation);
  if (logit_count == 1 && !is_binary_sigmoid) append_affine_step(steps, signs, Eigen::Vector2d(1, 0));

  const bool is_normalized = is_binary_sigmoid || activation.is<Softmax>();
  if (is_normalized && class_factors.empty()) return;
  Vector<double> factors = Vector<double>::Ones(class_count);
  std::copy(class_factors.begin(), class_factors.end(), factors.begin());
  steps.emplace_back(NormalizeStep{factors, get_min_probability(activation)});
}

/// Names each class by its integer label, and gives all classes the same cost.
template <class Model>
void set_plan_classes(ExportPlan& plan, const Model& model) {
  for (const int label : model.classes()) plan.class_names.push_back(std::to_string(label));
  plan.class_costs.assign(plan.output_count, 1);
}

template <Real T, class InputLayer>
ExportPlan make_export_plan(const NetworkClassifier<T, InputLayer>& model) {
  ExportPlan plan{element_type<T>, model.input_count(), model.classes().size()};
  std::vector<ExportStep> steps = make_preactivation_steps<T, InputLayer>(model);
  const std::vector<double> factors(model.class_factors().begin(), model.class_factors().end());
  append_probability_steps(steps, model.network().output_activation(), model.network().output_count(),
                           plan.output_count, factors);
  plan.member_steps.push_back(std::move(steps));
  set_plan_classes(plan, model);
  return plan;
}

template <Real T, class InputLayer>
ExportPlan make_export_plan(const NetworkRegressor<T, InputLayer>& model) {
  std::vector<ExportStep> steps = make_preactivation_steps<T, InputLayer>(model);
  if (!model.network().output_activation().template is<Linear>())
    steps.emplace_back(model.network().output_activation());
  const Scaler<T>& scaler = model.target_scaler();
  if (has_affine_effect(scaler)) {
    steps.emplace_back(
        UnscaleStep{scaler.offset().template cast<double>(), scaler.factor().template cast<double>()});
  }
  ExportPlan plan{element_type<T>, model.input_count(), model.output_count()};
  plan.member_steps.push_back(std::move(steps));
  return plan;
}

/// Returns the steps of one member of an average. Throws if it has no network.
template <class Model>
std::vector<ExportStep> make_member_steps(const Model& model) {
  if constexpr (requires { model.network(); }) {
    std::vector<ExportStep> steps = std::move(make_export_plan(model).member_steps[0]);
    // An average selects the class from its probabilities alone.
    std::erase_if(steps, [](const ExportStep& step) { return std::holds_alternative<MarkLogitsStep>(step); });
    return steps;
  } else {
    throw_detailed_error({.hints = {{.option = "AutoLearner::exportable"}}},
                         "a k-NN, PNN or GRNN model stores its training rows, and cannot be exported; "
                         "AutoLearner::exportable restricts model selection to perceptrons, MLPs and RBF networks");
  }
}

template <Real T, class Member>
ExportPlan make_average_plan(const AverageModel<T, Member>& model) {
  ExportPlan plan{element_type<T>, model.input_count(), model.output_count()};
  for (const Member& member : model.members()) {
    std::vector<ExportStep> steps =
        std::visit([](const auto& member_model) { return make_member_steps(member_model); }, member);
    // The last step weights the member's outputs, and maps them to the average's columns.
    const auto& output_map = model.get_member_output_maps()[plan.member_steps.size()];
    Matrix<double> output_weights = Matrix<double>::Zero(plan.output_count, std::ssize(output_map.columns));
    for (Index k = 0; k < output_weights.cols(); ++k)
      output_weights(output_map.columns[k], k) = static_cast<double>(output_map.weight);
    append_affine_step(steps, output_weights, Vector<double>::Zero(plan.output_count));
    plan.member_steps.push_back(std::move(steps));
  }
  return plan;
}

template <Real T>
ExportPlan make_export_plan(const AverageClassifierModel<T>& model) {
  ExportPlan plan = make_average_plan(model);
  set_plan_classes(plan, model);
  return plan;
}

template <Real T>
ExportPlan make_export_plan(const AverageRegressorModel<T>& model) {
  return make_average_plan(model);
}

template <Real T>
ExportPlan make_export_plan(const TableModel<T>& model) {
  const Schema& schema = model.schema();
  ExportPlan inner_plan = std::visit([](const auto& average) { return make_average_plan(average); }, model.inner());
  if (const auto* classifier = std::get_if<AverageClassifierModel<T>>(&model.inner())) {
    // The inner classifier's labels are indices into the schema's classes, and may omit some.
    Matrix<double> class_map = Matrix<double>::Zero(schema.output_count(), inner_plan.output_count);
    for (Index k = 0; k < inner_plan.output_count; ++k) class_map(classifier->classes()[k], k) = 1;
    for (std::vector<ExportStep>& steps : inner_plan.member_steps)
      append_affine_step(steps, class_map, Vector<double>::Zero(schema.output_count()));
  }
  return {.scalar_type = element_type<T>,
          .input_count = std::ssize(schema.inputs),
          .output_count = schema.output_count(),
          .member_steps = std::move(inner_plan.member_steps),
          .class_names = model.classes(),
          .class_costs = schema.costs.empty() ? std::vector<double>(schema.classes.size(), 1) : schema.costs,
          .schema = schema};
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                       \
  template ExportPlan make_export_plan(const NetworkClassifier<T>&);                 \
  template ExportPlan make_export_plan(const NetworkRegressor<T>&);                  \
  template ExportPlan make_export_plan(const NetworkClassifier<T, RadialLayer<T>>&); \
  template ExportPlan make_export_plan(const NetworkRegressor<T, RadialLayer<T>>&);  \
  template ExportPlan make_export_plan(const AverageClassifierModel<T>&);            \
  template ExportPlan make_export_plan(const AverageRegressorModel<T>&);             \
  template ExportPlan make_export_plan(const TableModel<T>&);
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
