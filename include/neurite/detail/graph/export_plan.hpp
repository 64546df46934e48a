// The intermediate representation from which the ONNX graph and the C source are generated: a list of steps on one
// row. Its constants are double for either scalar type, so the generators are not templates.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/models/average.hpp"
#include "neurite/models/network_classifier.hpp"
#include "neurite/models/network_regressor.hpp"
#include "neurite/neurons/activations.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table_model.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The element type of exported values. Only ONNX indices are int64.
enum class ElementType : std::uint8_t { float32, float64, int64 };

/// soft_clip((x - offset) factor, clip_threshold). A threshold of 0 disables the clipping.
struct ScaleStep {
  Vector<double> offset;
  Vector<double> factor;
  double clip_threshold;
};

/// y_j = exp(exponent_scales_j |x - centers_j|^2).
struct RadialStep {
  Matrix<double> centers;
  Vector<double> exponent_scales;
};

/// y = W x + bias, where W is block diagonal, as in a merged ensemble. `weights` holds the `block_count` blocks of
/// equal size, stacked vertically.
struct DenseStep {
  Matrix<double> weights;
  Vector<double> bias;
  Index block_count = 1;
};

/// Clamps each value to [min_value, max_value], multiplies it by its factor, and divides by the sum of the
/// products.
struct NormalizeStep {
  static constexpr double max_value = 1e12;  // as in ProbabilityHead

  Vector<double> factors;
  double min_value;
};

/// x / factor + offset: converts a regressor's outputs to the targets' units, with the same rounding as the model.
struct UnscaleStep {
  Vector<double> offset;
  Vector<double> factor;
};

/// Changes nothing, but marks the values as the logits that break ties between equal probabilities. A single logit
/// belongs to the second class, which wins a tie unless the logit is negative.
struct MarkLogitsStep {
  Index logit_count;
};

using ExportStep =
    std::variant<ScaleStep, RadialStep, DenseStep, Activation, NormalizeStep, UnscaleStep, MarkLogitsStep>;

/// The steps run in `scalar_type`. A table model's input encoding, target scaling and decision run in double.
struct ExportPlan {
  ElementType scalar_type = ElementType::float32;
  Index input_count = 0;
  Index output_count = 0;
  std::vector<std::vector<ExportStep>> member_steps = {};  // the output is the sum of the members' outputs
  std::vector<std::string> class_names = {};               // empty for a regressor
  std::vector<double> class_costs = {};                    // multiply the probabilities in the decision
  std::optional<Schema> schema = {};  // its input encoding precedes the steps, and its target scaling follows them

  bool is_classifier() const { return !class_names.empty(); }
};

/// Throws unless `value` is finite in the floating-point type `type`.
NEURITE_API void check_export_range(double value, ElementType type);

template <Real T, class InputLayer>
ExportPlan make_export_plan(const NetworkClassifier<T, InputLayer>& model);

template <Real T, class InputLayer>
ExportPlan make_export_plan(const NetworkRegressor<T, InputLayer>& model);

template <Real T>
ExportPlan make_export_plan(const AverageClassifierModel<T>& model);

template <Real T>
ExportPlan make_export_plan(const AverageRegressorModel<T>& model);

template <Real T>
ExportPlan make_export_plan(const TableModel<T>& model);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/graph/export_plan_impl.hpp"
#endif
