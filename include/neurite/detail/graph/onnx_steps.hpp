// The ONNX nodes of the steps of an export plan.
#pragma once

#include <initializer_list>
#include <limits>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/graph/export_plan.hpp"
#include "neurite/detail/graph/onnx_graph.hpp"
#include "neurite/neurons/activations.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Each add_step overload adds the nodes of one step on the rows of `x`, and returns their result.
class OnnxStepEncoder {
 public:
  OnnxStepEncoder(OnnxGraph& graph, ElementType scalar_type) : graph_(graph), scalar_type_(scalar_type) {}

  OnnxValue add_step(const OnnxValue& x, const ScaleStep& step) {
    const OnnxValue centered = add_node("Sub", {x, add_vector(step.offset)});
    const OnnxValue scaled = add_node("Mul", {centered, add_vector(step.factor)});
    return step.clip_threshold > 0 ? graph_.add_soft_clip(scaled, add_scalar(step.clip_threshold), add_scalar(1))
                                   : scaled;
  }

  OnnxValue add_step(const OnnxValue& x, const UnscaleStep& step) {
    return add_node("Add", {add_node("Div", {x, add_vector(step.factor)}), add_vector(step.offset)});
  }

  OnnxValue add_step(const OnnxValue& x, const MarkLogitsStep& step) {
    logits_ = x;
    if (step.logit_count == 1) {
      // Expands u to (-smallest normal number, u), so that the second class wins at u = 0.
      const double min_normal =
          is_float() ? static_cast<double>(std::numeric_limits<float>::min()) : std::numeric_limits<double>::min();
      const OnnxValue expanded = add_node("Mul", {x, add_vector(Eigen::Vector2d(0, 1))});
      logits_ = add_node("Add", {expanded, add_vector(Eigen::Vector2d(-min_normal, 0))});
    }
    return x;
  }

  OnnxValue add_step(const OnnxValue& x, const DenseStep& step) {
    const Index block_rows = step.weights.rows() / step.block_count;
    const Index block_columns = step.weights.cols();
    OnnxValue output;
    for (Index block = 0; block < step.block_count; ++block) {
      const OnnxValue block_input =
          step.block_count == 1 ? x : add_column_slice(x, block * block_columns, (block + 1) * block_columns);
      const OnnxValue weights =
          graph_.add_matrix(step.weights.middleRows(block * block_rows, block_rows), scalar_type_);
      const OnnxValue bias = add_vector(step.bias.segment(block * block_rows, block_rows));
      const OnnxValue block_output = add_node("Gemm", {block_input, weights, bias}, {{"transB", 1}});
      output = block == 0 ? block_output : add_node("Concat", {output, block_output}, {{"axis", 1}});
    }
    return output;
  }

  /// The expansion |x|^2 - 2 x.c + |c|^2 avoids a tensor of row_count x center_count x input_count. It is subject
  /// to cancellation, so it is computed in double, relative to the mean of the centers.
  OnnxValue add_step(const OnnxValue& x, const RadialStep& step) {
    constexpr ElementType float64 = ElementType::float64;
    const Eigen::RowVectorXd mean = step.centers.colwise().mean();
    const Matrix<double> centers = step.centers.rowwise() - mean;
    const Vector<double> center_norms = centers.rowwise().squaredNorm();
    const OnnxValue centered = add_node("Sub", {graph_.add_cast(x, float64), graph_.add_vector(mean, float64)});
    const OnnxValue center_terms = add_node(
        "Gemm", {centered, graph_.add_matrix(-2 * centers, float64), graph_.add_vector(center_norms, float64)},
        {{"transB", 1}});
    const OnnxValue row_norms = graph_.add_row_sums(add_node("Mul", {centered, centered}));
    const OnnxValue squared_distances =
        add_node("Max", {add_node("Add", {center_terms, row_norms}), graph_.add_scalar(0, float64)});
    const OnnxValue exponents =
        add_node("Mul", {squared_distances, graph_.add_vector(step.exponent_scales, float64)});
    return graph_.add_cast(add_node("Exp", {exponents}), scalar_type_);
  }

  OnnxValue add_step(const OnnxValue& x, const NormalizeStep& step) {
    const OnnxValue weighted =
        add_node("Mul", {add_clamp(x, step.min_value, NormalizeStep::max_value), add_vector(step.factors)});
    return add_node("Div", {weighted, graph_.add_row_sums(weighted)});
  }

  OnnxValue add_step(const OnnxValue& x, const Activation& activation) {
    return activation.visit([&](const auto& function) { return add_activation(x, function); });
  }

  /// Adds "class", the index of the highest score in each row. Marked logits break ties, and then the lowest index.
  OnnxValue add_class_selection(OnnxValue scores) {
    if (!logits_.empty()) {
      const double lowest = is_float() ? -static_cast<double>(max_finite<float>) : -max_finite<double>;
      const OnnxValue is_maximum = add_node("GreaterOrEqual", {scores, add_row_maxima(scores)});
      scores = add_node("Where", {is_maximum, logits_, add_scalar(lowest)});
    }
    return graph_.add_node("ArgMax", {scores}, {{"axis", 1}, {"keepdims", 0}}, "class");
  }

 private:
  bool is_float() const { return scalar_type_ == ElementType::float32; }

  OnnxValue add_node(const char* operation, std::initializer_list<OnnxValue> inputs,
                     std::initializer_list<OnnxGraph::Attribute> attributes = {}) {
    return graph_.add_node(operation, inputs, attributes);
  }

  OnnxValue add_scalar(double value) { return graph_.add_scalar(value, scalar_type_); }
  OnnxValue add_vector(const Vector<double>& values) { return graph_.add_vector(values, scalar_type_); }

  /// Adds the columns [begin, end) of `x`.
  OnnxValue add_column_slice(const OnnxValue& x, Index begin, Index end) {
    return add_node("Slice", {x, graph_.add_indices({begin}), graph_.add_indices({end}), graph_.add_indices({1})});
  }

  OnnxValue add_row_maxima(const OnnxValue& x) {
    return add_node("GatherElements", {x, add_node("ArgMax", {x}, {{"axis", 1}})}, {{"axis", 1}});
  }

  OnnxValue add_sign_select(const OnnxValue& x, const OnnxValue& if_negative, const OnnxValue& otherwise) {
    return add_node("Where", {add_node("Less", {x, add_scalar(0)}), if_negative, otherwise});
  }

  OnnxValue add_clamp(const OnnxValue& x, double low, double high) {
    return add_node("Clip", {x, add_scalar(low), add_scalar(high)});
  }

  OnnxValue add_product(const OnnxValue& x, double factor) {
    return factor == 1 ? x : add_node("Mul", {x, add_scalar(factor)});
  }

  /// The Sigmoid operator is allowed to round a small result to 0, an error that class factors would amplify.
  OnnxValue add_logistic(const OnnxValue& u) {
    return add_node("Reciprocal", {add_node("Add", {add_node("Exp", {add_node("Neg", {u})}), add_scalar(1)})});
  }

  // Each overload applies an activation function f to the preactivations u.

  static OnnxValue add_activation(const OnnxValue& u, Linear /*f*/) { return u; }
  OnnxValue add_activation(const OnnxValue& u, Relu /*f*/) { return add_node("Relu", {u}); }
  OnnxValue add_activation(const OnnxValue& u, Tanh /*f*/) { return add_node("Tanh", {u}); }
  OnnxValue add_activation(const OnnxValue& u, LeakyRelu f) {
    return add_sign_select(u, add_product(u, f.slope), u);
  }
  OnnxValue add_activation(const OnnxValue& u, Silu /*f*/) { return add_node("Mul", {u, add_logistic(u)}); }
  OnnxValue add_activation(const OnnxValue& u, Sigmoid f) { return add_logistic(add_product(u, f.slope)); }
  OnnxValue add_activation(const OnnxValue& u, Softmax f) { return add_node("Softmax", {add_product(u, f.slope)}); }
  OnnxValue add_activation(const OnnxValue& u, Step /*f*/) {
    return add_sign_select(u, add_scalar(0), add_scalar(1));
  }
  OnnxValue add_activation(const OnnxValue& u, Sign /*f*/) {
    return add_sign_select(u, add_scalar(-1), add_scalar(1));
  }

  OnnxValue add_activation(const OnnxValue& u, const PiecewiseLinear& f) {
    const OnnxValue unclamped =
        add_node("Add", {add_product(u, f.get_slope()), add_scalar(f.low - f.from * f.get_slope())});
    return add_clamp(unclamped, f.low, f.high);
  }

  OnnxValue add_activation(const OnnxValue& u, const MultiThreshold& f) {
    OnnxValue level = add_scalar(0);
    for (const double threshold : f.thresholds) {
      const OnnxValue reaches_threshold = add_node("GreaterOrEqual", {u, add_scalar(threshold)});
      level = add_node("Add", {level, graph_.add_cast(reaches_threshold, scalar_type_)});
    }
    return level;
  }

  OnnxGraph& graph_;
  ElementType scalar_type_;
  OnnxValue logits_;  // empty unless a MarkLogitsStep has been added
};

}  // namespace neurite::inline NEURITE_ABI::detail
