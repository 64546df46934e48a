// Output heads, which convert the logits of a network's last layer to a model's outputs.
//
// A head has get_output_count(network), and compute_outputs(network, logits, scratch), which returns a panel of
// that many rows within `scratch`.
#pragma once

#include <vector>

#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/network/loss_function.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"
#include "neurite/network/network.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the lower bound to which outputs are clipped before they are normalized to probabilities.
inline double get_min_probability(const Activation& output_activation) {
  return has_logits(output_activation) ? 1e-30 : 1e-6;
}

/// Converts logits to class probabilities. A single output estimates the probability of the second class. Outputs
/// of a linear or other unbounded activation are clipped to be positive. All are then multiplied by the class
/// factors and normalized.
template <Real T>
struct ProbabilityHead {
  /// Keeps the sum of unbounded outputs finite.
  static constexpr double max_output = 1e12;

  Classes classes;
  std::vector<T> class_factors;  // empty if all are 1

  Index get_output_count(const Network<T>& /*network*/) const { return classes.size(); }

  NEURITE_INLINE MatrixView<const T> compute_outputs(const Network<T>& network, MatrixView<const T> logits,
                                                     MatrixView<T> scratch) const {
    using P = Packet<T>;
    const Activation& activation = network.output_activation();
    const MatrixView<T> probabilities = scratch.middle_rows(0, classes.size());
    bool is_normalized = activation.is<Softmax>();
    if (logits.rows > 1) {
      activate_layer(activation, logits, probabilities);
    } else if (const auto* sigmoid = activation.get_if<Sigmoid>()) {
      is_normalized = true;
      for_each_panel_packet(logits, [&, f = *sigmoid](Index, Index j) {
        const P u = P::load(logits.data + j);
        f.value(-u).store(&probabilities(0, j));  // 1 - f(u) would round a small probability to 0
        f.value(u).store(&probabilities(1, j));
      });
    } else {
      activate_layer(activation, logits, probabilities.middle_rows(1, 1));
      for_each_panel_packet(
          logits, [&](Index, Index j) { (1.0 - P::load(&probabilities(1, j))).store(&probabilities(0, j)); });
    }
    if (!is_normalized || !class_factors.empty()) normalize_columns(probabilities, get_min_probability(activation));
    return probabilities;
  }

 private:
  NEURITE_OUTLINE void normalize_columns(MatrixView<T> panel, double min_output) const {
    using P = Packet<T>;
    for (Index j = 0; j < panel.cols; j += P::size) {
      P total = 0.0;
      for (Index k = 0; k < panel.rows; ++k) {
        const P score = min(max(P::load(&panel(k, j)), min_output), max_output) *
                        P(class_factors.empty() ? 1 : class_factors[k]);
        score.store(&panel(k, j));
        total += score;
      }
      for (Index k = 0; k < panel.rows; ++k) (P::load(&panel(k, j)) / total).store(&panel(k, j));
    }
  }
};

/// Applies the output activation, and converts the result to the targets' units.
template <Real T>
struct RegressionHead {
  Scaler<T> target_scaler;

  Index get_output_count(const Network<T>& network) const { return network.output_count(); }

  NEURITE_INLINE MatrixView<const T> compute_outputs(const Network<T>& network, MatrixView<const T> logits,
                                                     MatrixView<T> scratch) const {
    using P = Packet<T>;
    const MatrixView<T> predictions = scratch.middle_rows(0, logits.rows);
    MatrixView<const T> activated = logits;
    if (!network.output_activation().template is<Linear>()) {
      activate_layer(network.output_activation(), logits, predictions);
      activated = predictions;
    }
    for_each_panel_packet(predictions, [&](Index k, Index j) {
      target_scaler.unscale(P::load(&activated(k, j)), k).store(&predictions(k, j));
    });
    return predictions;
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
