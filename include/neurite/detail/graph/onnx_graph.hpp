// Serializes the nodes and constants of an ONNX graph as protocol buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/graph/export_plan.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The field numbers of the messages in onnx.proto.
namespace onnx_field {

using Tag = protozero::pbf_tag_type;
inline constexpr Tag model_ir_version = 1, model_producer_name = 2, model_graph = 7, model_opset_import = 8,
                     model_metadata_props = 14;
inline constexpr Tag opset_version = 2;
inline constexpr Tag metadata_key = 1, metadata_value = 2;
inline constexpr Tag graph_node = 1, graph_name = 2, graph_initializer = 5, graph_input = 11, graph_output = 12;
inline constexpr Tag node_input = 1, node_output = 2, node_op_type = 4, node_attribute = 5;
inline constexpr Tag attribute_name = 1, attribute_int = 3, attribute_type = 20;
inline constexpr Tag tensor_dims = 1, tensor_data_type = 2, tensor_name = 8, tensor_raw_data = 9;
inline constexpr Tag value_info_name = 1, value_info_type = 2;
inline constexpr Tag type_tensor_type = 1, tensor_type_elem_type = 1, tensor_type_shape = 2;
inline constexpr Tag shape_dim = 1, dim_value = 1, dim_param = 2;

}  // namespace onnx_field

/// The name of a graph input, a node's output or a constant.
using OnnxValue = std::string;

/// An ONNX graph under construction. Each add_ function returns the value that it defines.
class OnnxGraph {
 public:
  struct Attribute {
    const char* name;
    std::int64_t value;
  };

  /// An empty `output_name` is replaced by a generated one.
  NEURITE_OUTLINE OnnxValue add_node(const char* operation, std::initializer_list<OnnxValue> inputs,
                                     std::initializer_list<Attribute> attributes = {}, OnnxValue output_name = {}) {
    constexpr int int_attribute_type = 2;  // AttributeProto.INT
    if (output_name.empty()) output_name = generate_name('v');
    protozero::pbf_writer graph(bytes_);
    protozero::pbf_writer node(graph, onnx_field::graph_node);
    for (const OnnxValue& input : inputs) node.add_string(onnx_field::node_input, input);
    node.add_string(onnx_field::node_output, output_name);
    node.add_string(onnx_field::node_op_type, operation);
    for (const Attribute& attribute : attributes) {
      protozero::pbf_writer entry(node, onnx_field::node_attribute);
      entry.add_string(onnx_field::attribute_name, attribute.name);
      entry.add_int64(onnx_field::attribute_int, attribute.value);
      entry.add_enum(onnx_field::attribute_type, int_attribute_type);
    }
    return output_name;
  }

  /// Adds a constant of rank 0.
  OnnxValue add_scalar(double value, ElementType type) { return add_initializer({&value, 1}, {}, type); }

  /// Adds a constant of rank 1 from a contiguous range of doubles. Throws if one is out of the range of `type`.
  template <class Values>
  OnnxValue add_vector(const Values& values, ElementType type) {
    return add_checked_initializer(values.data(), {std::ssize(values)}, type);
  }

  /// Adds a constant of rank 2. Throws if a value is out of the range of `type`.
  OnnxValue add_matrix(const Matrix<double>& values, ElementType type) {
    return add_checked_initializer(values.data(), {values.rows(), values.cols()}, type);
  }

  /// Adds an int64 constant of rank 1.
  OnnxValue add_indices(const std::vector<Index>& indices) {
    return add_vector(std::vector<double>(indices.begin(), indices.end()), ElementType::int64);
  }

  OnnxValue add_cast(const OnnxValue& x, ElementType type) {
    return add_node("Cast", {x}, {{"to", get_data_type(type)}});
  }

  /// Adds sign(z) (min(|z|, threshold) + log(1 + max(|z| - threshold, 0))). `one` is 1 in the type of z.
  OnnxValue add_soft_clip(const OnnxValue& z, const OnnxValue& threshold, const OnnxValue& one) {
    const OnnxValue magnitude = add_node("Abs", {z});
    const OnnxValue linear_part = add_node("Min", {magnitude, threshold});
    const OnnxValue log_part = add_node("Log", {add_node("Add", {add_node("Sub", {magnitude, linear_part}), one})});
    return add_node("Mul", {add_node("Sign", {z}), add_node("Add", {linear_part, log_part})});
  }

  /// Adds the sum of each row, as a column.
  OnnxValue add_row_sums(const OnnxValue& x) { return add_node("ReduceSum", {x, add_indices({1})}); }

  /// Declares a graph input of any number of rows.
  void declare_input(const OnnxValue& name, ElementType type, Index column_count) {
    add_value_info(onnx_field::graph_input, name, type, column_count);
  }

  /// Declares a graph output of any number of rows. It has rank 1 if `column_count` is 0.
  void declare_output(const OnnxValue& name, ElementType type, Index column_count) {
    add_value_info(onnx_field::graph_output, name, type, column_count);
  }

  /// Completes the graph, and returns the bytes of its ModelProto.
  std::string serialize_model(const std::map<std::string, std::string>& metadata) {
    constexpr int ir_version = 7;
    constexpr int opset_version = 13;
    // A protocol buffer is limited to 2 GiB, of which 64 MiB are reserved for the metadata.
    constexpr std::size_t max_graph_bytes = (std::size_t{1} << 31U) - (1U << 26U);
    protozero::pbf_writer(bytes_).add_string(onnx_field::graph_name, "neurite");
    if (bytes_.size() > max_graph_bytes)
      throw_error("the graph has {} bytes; expected at most {} for an ONNX file", bytes_.size(), max_graph_bytes);
    std::string model_bytes;
    protozero::pbf_writer model(model_bytes);
    model.add_int64(onnx_field::model_ir_version, ir_version);
    model.add_string(onnx_field::model_producer_name, "neurite");
    model.add_message(onnx_field::model_graph, bytes_);
    protozero::pbf_writer(model, onnx_field::model_opset_import)
        .add_int64(onnx_field::opset_version, opset_version);
    for (const auto& [key, value] : metadata) {
      protozero::pbf_writer entry(model, onnx_field::model_metadata_props);
      entry.add_string(onnx_field::metadata_key, key);
      entry.add_string(onnx_field::metadata_value, value);
    }
    return model_bytes;
  }

 private:
  /// Returns the TensorProto.DataType.
  static int get_data_type(ElementType type) {
    switch (type) {
      case ElementType::float32: return 1;
      case ElementType::float64: return 11;
      case ElementType::int64: return 7;
    }
    std::unreachable();
  }

  template <class Element>
  static std::string encode_elements(std::span<const double> values) {
    std::string raw_data;
    raw_data.reserve(values.size() * sizeof(Element));
    for (const double value : values) {
      const auto element = static_cast<Element>(value);
      raw_data.append(reinterpret_cast<const char*>(&element), sizeof element);
    }
    return raw_data;
  }

  static std::string encode_raw_data(std::span<const double> values, ElementType type) {
    switch (type) {
      case ElementType::float32: return encode_elements<float>(values);
      case ElementType::float64: return encode_elements<double>(values);
      case ElementType::int64: return encode_elements<std::int64_t>(values);
    }
    std::unreachable();
  }

  OnnxValue generate_name(char prefix) {
    ++name_count_;
    return format_text("{}{}", prefix, name_count_);
  }

  OnnxValue add_checked_initializer(const double* data, std::initializer_list<Index> shape, ElementType type) {
    std::size_t element_count = 1;
    for (const Index extent : shape) element_count *= extent;
    const std::span values(data, element_count);
    if (type != ElementType::int64) {
      for (const double value : values) check_export_range(value, type);
    }
    return add_initializer(values, shape, type);
  }

  NEURITE_OUTLINE OnnxValue add_initializer(std::span<const double> values, std::initializer_list<Index> shape,
                                            ElementType type) {
    OnnxValue name = generate_name('c');
    protozero::pbf_writer graph(bytes_);
    protozero::pbf_writer tensor(graph, onnx_field::graph_initializer);
    for (const Index extent : shape) tensor.add_int64(onnx_field::tensor_dims, extent);
    tensor.add_int32(onnx_field::tensor_data_type, get_data_type(type));
    tensor.add_string(onnx_field::tensor_name, name);
    tensor.add_bytes(onnx_field::tensor_raw_data, encode_raw_data(values, type));
    return name;
  }

  void add_value_info(onnx_field::Tag field, const OnnxValue& name, ElementType type, Index column_count) {
    protozero::pbf_writer graph(bytes_);
    protozero::pbf_writer value_info(graph, field);
    value_info.add_string(onnx_field::value_info_name, name);
    protozero::pbf_writer value_type(value_info, onnx_field::value_info_type);
    protozero::pbf_writer tensor_type(value_type, onnx_field::type_tensor_type);
    tensor_type.add_int32(onnx_field::tensor_type_elem_type, get_data_type(type));
    protozero::pbf_writer shape(tensor_type, onnx_field::tensor_type_shape);
    protozero::pbf_writer(shape, onnx_field::shape_dim).add_string(onnx_field::dim_param, "rows");
    if (column_count > 0)
      protozero::pbf_writer(shape, onnx_field::shape_dim).add_int64(onnx_field::dim_value, column_count);
  }

  std::string bytes_;  // the GraphProto
  Index name_count_ = 0;
};

}  // namespace neurite::inline NEURITE_ABI::detail
