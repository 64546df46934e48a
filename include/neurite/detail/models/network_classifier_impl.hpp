// Definitions for models/network_classifier.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/models/output_heads.hpp"
#include "neurite/detail/models/panels.hpp"
#include "neurite/models/network_classifier.hpp"

#ifdef NEURITE_COMPILED
#include "neurite/models/radial_layer.hpp"
#endif

namespace neurite::inline NEURITE_ABI {
namespace detail {

/// Writes the label of each sample's most probable class. Of equal probabilities, the larger logit is chosen.
template <Real T>
void write_most_probable_labels(const Classes& classes, MatrixView<const T> logits,
                                MatrixView<const T> probabilities, int* labels) {
  using P = Packet<T>;
  // A single logit is that of the second class, which is chosen in a tie if the logit is at least 0.
  const auto load_logit = [&](Index k, Index j) {
    if (logits.rows > 1) return P::load(&logits(k, j));
    return k == 0 ? P(-static_cast<double>(std::numeric_limits<T>::min())) : P::load(&logits(0, j));
  };
  for (Index j = 0; j < logits.cols; j += P::size) {
    P best_class = 0.0;
    P best_probability = P::load(&probabilities(0, j));
    P best_logit = load_logit(0, j);
    for (Index k = 1; k < probabilities.rows; ++k) {
      const P probability = P::load(&probabilities(k, j));
      const P margin = if_less(0.0, abs(probability - best_probability), probability - best_probability,
                               load_logit(k, j) - best_logit);
      best_class = if_less(0.0, margin, static_cast<double>(k), best_class);
      best_logit = if_less(0.0, margin, load_logit(k, j), best_logit);
      best_probability = max(probability, best_probability);
    }
    std::array<T, P::size> class_indices;
    best_class.store(class_indices.data());
    for (Index i = 0; i < std::min(P::size, logits.cols - j); ++i)
      labels[j + i] = classes[static_cast<Index>(class_indices[i])];
  }
}

}  // namespace detail

template <Real T, class InputLayer>
NEURITE_OUTLINE NetworkClassifier<T, InputLayer>::NetworkClassifier(Network<T> network, const Labels& classes,
                                                                    const std::optional<Scaler<T>>& scaler,
                                                                    const std::vector<T>& class_factors,
                                                                    TrainingReport report, InputLayer front)
    : NetworkClassifier::NetworkModel(std::move(network), scaler, {detail::Classes(classes), class_factors},
                                      std::move(report), std::move(front)) {
  this->get_head().classes.check_at_least_two_classes();
  const Index logit_count = this->network().output_count();
  if (logit_count != classes.size() && (logit_count != 1 || classes.size() != 2)) {
    detail::throw_detailed_error({.parameter = "network"}, "network has {} outputs, but there are {} classes",
                                 logit_count, classes.size());
  }
  if (!class_factors.empty())
    detail::check_row_count("class_factors", std::ssize(class_factors), "classes", classes.size());
  for (const T factor : class_factors) detail::check_positive("class_factors", static_cast<double>(factor));
}

template <Real T, class InputLayer>
Eigen::VectorXi NetworkClassifier<T, InputLayer>::predict(const MatrixRef<T>& x) const {
  Eigen::VectorXi labels(x.rows());
  const detail::Classes& class_labels = this->get_head().classes;
  this->for_each_output_block(
      x, [&](Index first_row, detail::MatrixView<const T> logits, detail::MatrixView<const T> probabilities) {
        detail::write_most_probable_labels(class_labels, logits, probabilities, labels.data() + first_row);
      });
  return labels;
}

template <Real T, class InputLayer>
Matrix<T> NetworkClassifier<T, InputLayer>::decision_function(const MatrixRef<T>& x) const {
  Matrix<T> scores(x.rows(), classes().size() == 2 ? 1 : classes().size());
  this->for_each_output_block(
      x, [&](Index first_row, detail::MatrixView<const T> logits, detail::MatrixView<const T> /*probabilities*/) {
        if (logits.rows == scores.cols()) {
          detail::copy_panel_to_rows(logits, scores, first_row);
        } else {
          for (Index i = 0; i < logits.cols; ++i) scores(first_row + i, 0) = logits(1, i) - logits(0, i);
        }
      });
  return scores;
}

template <Real T, class InputLayer>
Eigen::Map<const Eigen::VectorXi> NetworkClassifier<T, InputLayer>::get_classes() const {
  return this->get_head().classes.get_labels();
}

template <Real T, class InputLayer>
const std::vector<T>& NetworkClassifier<T, InputLayer>::get_class_factors() const {
  return this->get_head().class_factors;
}

#ifdef NEURITE_COMPILED
template class NetworkClassifier<float>;
template class NetworkClassifier<double>;
template class NetworkClassifier<float, RadialLayer<float>>;
template class NetworkClassifier<double, RadialLayer<double>>;
#endif

}  // namespace neurite::inline NEURITE_ABI
