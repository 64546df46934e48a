// Definitions for detail/data/classes.hpp.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/classes.hpp"

namespace neurite::inline NEURITE_ABI::detail {

NEURITE_API Classes Classes::from_labels(const Labels& labels) {
  Classes classes(std::vector<int>{});
  // New labels are inserted in batches, so the cost is O(n log n) for many classes and almost linear for few.
  std::vector<int> pending_labels;
  for (Index i = 0; i < labels.size(); ++i) {
    if (classes.find_index(labels[i]) < 0) pending_labels.push_back(labels[i]);
    if (std::ssize(pending_labels) > classes.size()) {
      classes.insert_labels(pending_labels);
      pending_labels.clear();
    }
  }
  classes.insert_labels(pending_labels);
  return classes;
}

NEURITE_API Classes::Classes(const Labels& labels) : labels_(labels.values()) {
  for (Index k = 1; k < size(); ++k) {
    if (labels_[k - 1] < labels_[k]) continue;
    throw_detailed_error({.parameter = "classes", .value = std::to_string(labels_[k])},
                         "classes[{}] is {} and follows {}; expected strictly ascending labels", k, labels_[k],
                         labels_[k - 1]);
  }
}

NEURITE_API std::vector<int> Classes::get_class_indices(const Labels& labels) const {
  std::vector<int> class_indices(labels.size());
  for (Index i = 0; i < labels.size(); ++i) class_indices[i] = get_class_index(labels[i], i);
  return class_indices;
}

NEURITE_API void Classes::check_at_least_two_classes() const {
  if (size() == 0) throw_error("there are no classes; a classifier needs at least two");
  if (size() == 1) throw_error("every label is {}; a classifier needs at least two classes", labels_[0]);
}

NEURITE_API std::vector<double> Classes::get_class_weights(const char* option,
                                                           const std::map<int, double>& weight_by_label) const {
  std::vector<double> class_weights(size(), 1.0);
  for (const auto& [label, weight] : weight_by_label) {
    const int class_index = find_index(label);
    if (class_index < 0) {
      throw_detailed_error({.parameter = option, .value = std::to_string(label)},
                           "{} has the key {}, which is not a class label", option, label);
    }
    if (!is_finite(weight) || weight <= 0) {
      throw_detailed_error({.parameter = option, .value = format_text("{}", weight)},
                           "{} is {} for class {}; expected a finite value above 0", option, weight, label);
    }
    class_weights[class_index] = weight;
  }
  return class_weights;
}

NEURITE_API void Classes::insert_labels(const std::vector<int>& labels) {
  for (const int label : labels) labels_.push_back(label);
  std::sort(labels_.begin(), labels_.end());
  labels_.erase(std::unique(labels_.begin(), labels_.end()), labels_.end());
}

NEURITE_API void Classes::throw_unknown_label(int label, Index row) const {
  throw_detailed_error({.value = std::to_string(label), .row = row},
                       "label {} at row {} is not one of the {} classes", label, row, size());
}

NEURITE_API std::vector<Index> find_nonzero_weight_rows(Index row_count, const Weights& weights) {
  std::vector<Index> row_indices = make_index_range(row_count);
  if (weights.has_values()) std::erase_if(row_indices, [&](Index row) { return weights[row] == 0; });
  return row_indices;
}

}  // namespace neurite::inline NEURITE_ABI::detail
