/// @file
/// Parameter types for samples, labels and weights, which convert implicitly from Eigen and standard containers.
#pragma once

#include <concepts>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/lifetime.hpp"

namespace neurite::inline NEURITE_ABI {

/// A non-owning reference to one sample: a span, an array, a std::vector, or an Eigen row or column with any
/// stride. Use it only as a parameter type, because it does not extend the lifetime of its argument.
template <Real T>
class VectorRef {
 public:
  /// Refers to a contiguous range of `T`.
  template <std::convertible_to<std::span<const T>> Range>
    requires(!Dense<Range>)
  VectorRef(const Range& values) : data_(std::data(values)), size_(std::ssize(values)) {}

  /// Refers to a braced list, as in `predictor({0.5, 1.0})`.
  VectorRef(std::initializer_list<T> values) : VectorRef(std::span<const T>(values.begin(), values.size())) {}

  /// Refers to an Eigen object of `T` that has storage.
  /// @throws Error if `x` is neither one row nor one column.
  template <Dense X>
  VectorRef(const X& x) : data_(x.data()), size_(x.size()), stride_(x.rows() == 1 ? x.colStride() : x.rowStride()) {
    if (x.rows() != 1 && x.cols() != 1) detail::throw_not_vector("sample", x.rows(), x.cols());
  }

  /// Returns the number of values.
  Index size() const { return size_; }

  /// Returns the value at `index`, without a bounds check.
  T operator[](Index index) const { return data_[index * stride_]; }

  /// @cond INTERNAL
  void check_size(Index expected_size) const {
    if (size_ != expected_size) detail::throw_sample_size_mismatch(size_, expected_size);
  }

  /// Returns a pointer to `expected_size` contiguous values: the caller's if their stride is 1, else a copy in
  /// `scratch`.
  const T* read(Index expected_size, T* scratch) const {
    check_size(expected_size);
    const T* data = data_;
    asm("" : "+r"(data));  // hides the array's size, or GCC warns of whole-packet loads that never execute
    if (stride_ == 1) return data;
    for (Index j = 0; j < size_; ++j) scratch[j] = (*this)[j];
    return scratch;
  }
  /// @endcond

 private:
  const T* data_;
  Index size_;
  Index stride_ = 1;
};

/// A copy of one class label per sample, from an Eigen vector or a std::vector of any integer type.
class Labels {
 public:
  /// Copies an Eigen row or column.
  /// @throws Error if `labels` has several rows and several columns, or a label is outside the range of int.
  template <Dense Y>
  Labels(const Y& labels) {
    static_assert(std::integral<typename Y::Scalar>, "class labels are integers; convert them with cast<int>()");
    if (labels.cols() > 1 && labels.rows() > 1) detail::throw_not_vector("labels", labels.rows(), labels.cols());
    assign(labels.eval().data(), labels.size());
  }

  /// Copies a std::vector.
  /// @throws Error if a label is outside the range of int.
  template <std::integral Integer>
  Labels(const std::vector<Integer>& labels) {
    assign(labels, std::ssize(labels));
  }

  /// Returns the number of labels.
  Index size() const { return std::ssize(values_); }

  /// Returns the label of sample `row`, without a bounds check.
  int operator[](Index row) const { return values_[row]; }

  /// Returns all labels, as a reference, or as a copy if this object is a temporary.
  auto values(this auto&& self) -> detail::ViewOrCopy<decltype(self), const std::vector<int>&> {
    return self.values_;
  }

 private:
  [[noreturn, gnu::cold]] static NEURITE_API void throw_out_of_range(const std::string& label, Index row);

  template <class Range>
  void assign(const Range& labels, Index count) {
    values_ = std::vector<int>(count);
    for (Index i = 0; i < count; ++i) {
      const auto label = +labels[i];  // promotes bool and character types, which std::in_range rejects
      if (!std::in_range<int>(label)) throw_out_of_range(std::to_string(label), i);
      values_[i] = static_cast<int>(label);
    }
  }

  std::vector<int> values_;
};

/// A copy of one weight per sample, from an Eigen vector or a std::vector of doubles. If it is empty, every sample
/// has weight 1.
class Weights {
 public:
  /// Gives every sample weight 1.
  Weights() = default;

  /// Copies an Eigen row or column of any scalar type.
  /// @throws Error if `weights` has several rows and several columns.
  template <Dense W>
  Weights(const W& weights) : values_(weights.size()) {
    if (weights.cols() > 1 && weights.rows() > 1)
      detail::throw_not_vector("weights", weights.rows(), weights.cols());
    const auto& evaluated = weights.eval();
    for (Index i = 0; i < evaluated.size(); ++i) values_[i] = static_cast<double>(evaluated.data()[i]);
  }

  /// Takes ownership of a std::vector.
  Weights(std::vector<double> weights) : values_(std::move(weights)) {}

  /// Returns whether there are explicit weights.
  bool has_values() const { return !values_.empty(); }

  /// Returns the weight of sample `row`, without a bounds check, or 1 if there are no explicit weights.
  double operator[](Index row) const { return has_values() ? values_[row] : 1; }

  /// Validates the explicit weights, if any. Metrics set `allow_negative`; training does not.
  /// @throws Error unless there are `row_count` finite weights with a positive sum, of which none is negative or
  /// `allow_negative` is set.
  NEURITE_API void validate(Index row_count, bool allow_negative = false) const;

  /// Returns `row_count` weights, for a model that stores its training rows.
  /// @throws Error if `validate` fails or a weight is 0.
  NEURITE_API std::vector<double> get_positive_values(Index row_count) const;

  /// Returns the weights divided by the largest magnitude, or no weights if all are equal. The result does not
  /// depend on their unit, and its sums and squares neither overflow nor underflow.
  /// @pre `validate` has passed.
  NEURITE_API Weights get_normalized() const;

 private:
  NEURITE_API double get_max_magnitude() const;

  std::vector<double> values_;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/core/inputs_impl.hpp"
#endif
