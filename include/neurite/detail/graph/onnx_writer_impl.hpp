// Definitions for detail/graph/onnx_writer.hpp.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "neurite/detail/graph/export_plan.hpp"
#include "neurite/detail/graph/onnx_features.hpp"
#include "neurite/detail/graph/onnx_graph.hpp"
#include "neurite/detail/graph/onnx_steps.hpp"
#include "neurite/detail/graph/onnx_writer.hpp"
#include "neurite/detail/serialization/safetensors.hpp"
#include "neurite/tabular/input_column.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the names of the classes, and of a table model's inputs, categories and targets, as JSON.
inline std::map<std::string, std::string> make_onnx_metadata(const ExportPlan& plan) {
  std::map<std::string, std::string> metadata;
  if (plan.is_classifier()) metadata["classes"] = encode_json_list(plan.class_names);
  if (!plan.schema) return metadata;
  std::map<std::string, std::vector<std::string>> category_names;
  for (const InputColumn& input : plan.schema->inputs) {
    if (input.is_categorical()) category_names[input.name] = input.categories.names();
  }
  metadata["inputs"] = encode_json_list(plan.schema->get_input_names());
  metadata["categories"] = encode_json_object(category_names);
  metadata["targets"] = encode_json_list(plan.schema->targets);
  return metadata;
}

NEURITE_API std::string generate_onnx_model(const ExportPlan& plan) {
  const ElementType interface_type = plan.schema ? ElementType::float64 : plan.scalar_type;
  OnnxGraph graph;
  graph.declare_input("input", interface_type, plan.input_count);
  const OnnxValue features =
      plan.schema ? OnnxFeatureEncoder(graph, *plan.schema, "input").encode(plan.scalar_type) : "input";

  OnnxStepEncoder step_encoder(graph, plan.scalar_type);
  OnnxValue output;
  for (const std::vector<ExportStep>& steps : plan.member_steps) {
    OnnxValue value = features;
    for (const ExportStep& step : steps)
      value = std::visit([&](const auto& typed_step) { return step_encoder.add_step(value, typed_step); }, step);
    output = output.empty() ? value : graph.add_node("Add", {output, value});
  }
  if (plan.schema) output = graph.add_cast(output, interface_type);
  if (plan.schema && !plan.is_classifier()) {
    output = graph.add_node("Mul", {output, graph.add_vector(plan.schema->target_spreads, interface_type)});
    output = graph.add_node("Add", {output, graph.add_vector(plan.schema->baseline, interface_type)});
  }
  const OnnxValue named_output =
      graph.add_node("Identity", {output}, {}, plan.is_classifier() ? "probabilities" : "values");
  graph.declare_output(named_output, interface_type, plan.output_count);

  if (plan.is_classifier()) {
    const OnnxValue scores =
        plan.schema ? graph.add_node("Mul", {output, graph.add_vector(plan.class_costs, interface_type)}) : output;
    const OnnxValue class_index = step_encoder.add_class_selection(scores);
    graph.declare_output(class_index, ElementType::int64, 0);
  }
  return graph.serialize_model(make_onnx_metadata(plan));
}

}  // namespace neurite::inline NEURITE_ABI::detail
