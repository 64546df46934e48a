/// @file
/// The parameter type for matrices, which converts implicitly from any dense Eigen object.
#pragma once

#include <concepts>
#include <type_traits>
#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/matrix_conversion.hpp"

namespace neurite::inline NEURITE_ABI {

/// A reference to a matrix of any scalar type and storage order, which the library reads as row-major `T`.
/// Row-major data of type `T` is read without a copy; other data is converted on demand. Use it only as a parameter
/// type, because it does not extend the lifetime of its argument.
template <Real T>
class MatrixRef {
 public:
  /// Refers to `x`, which has one sample per row. An expression without storage is evaluated once, into a copy.
  template <Dense X>
  MatrixRef(const X& x) : direct_view_{nullptr, x.rows(), x.cols(), x.cols()} {
    if constexpr ((X::Flags & Eigen::DirectAccessBit) == 0) {
      evaluated_.resize(x.size());
      Eigen::Map<Matrix<T>>(evaluated_.data(), rows(), cols()) = x.matrix().template cast<T>();
      direct_view_.data = evaluated_.data();
    } else {
      using Scalar = std::remove_const_t<typename X::Scalar>;
      source_ = {x.data(), x.rowStride(), x.colStride()};
      if constexpr (Real<Scalar>) {
        convert_ = &detail::convert_real_rows<Scalar, T>;
      } else {
        convert_ = &detail::convert_rows<Scalar, T>;
      }
      if constexpr (std::same_as<Scalar, T>) {
        if (x.colStride() == 1 || x.cols() == 1) direct_view_ = {x.data(), x.rows(), x.cols(), x.rowStride()};
      }
    }
  }

  /// Rejects a std::vector, or a vector of vectors, at compile time, with a message that names the alternatives.
  template <class Element>
    requires detail::is_numeric_vector<std::vector<Element>>
  MatrixRef(const std::vector<Element>& /*values*/) {
    static_assert(false,
                  "expected a dense Eigen matrix with one sample per row, not a std::vector: wrap the values in an "
                  "Eigen::Map, or pass a single sample to the model's predictor()");
  }

  /// Not copyable, because it may point into its own storage.
  MatrixRef(const MatrixRef&) = delete;
  /// Not assignable, for the same reason.
  MatrixRef& operator=(const MatrixRef&) = delete;

  /// Returns the number of rows.
  Index rows() const { return direct_view_.rows; }

  /// Returns the number of columns.
  Index cols() const { return direct_view_.cols; }

  /// @cond INTERNAL
  MatrixRef(detail::MatrixView<const T> values) : direct_view_(values) {}

  /// Returns a range of rows: the caller's own if they are row-major T, else a converted copy in `scratch`.
  detail::MatrixView<const T> read(Index first_row, Index row_count, detail::AlignedVector<T>& scratch) const {
    if (is_direct()) return direct_view_.middle_rows(first_row, row_count);
    scratch.resize(row_count * cols());
    const detail::MatrixView<T> converted{scratch.data(), row_count, cols(), cols()};
    convert_(source_, first_row, converted);
    return converted;
  }

  detail::MatrixView<const T> read_all(detail::AlignedVector<T>& scratch) const { return read(0, rows(), scratch); }

  /// As `read`, for one row. `scratch` has room for cols() values.
  const T* read_row(Index row, T* scratch) const {
    if (is_direct()) return direct_view_.row(row);
    convert_(source_, row, {scratch, 1, cols(), cols()});
    return scratch;
  }

  /// Returns all rows if they need no conversion, else an empty view.
  detail::MatrixView<const T> get_direct_view() const {
    return is_direct() ? direct_view_ : detail::MatrixView<const T>();
  }
  /// @endcond

 private:
  bool is_direct() const { return direct_view_.data != nullptr || convert_ == nullptr; }

  detail::MatrixView<const T> direct_view_;  // always has the shape; its data is null if conversion is needed
  detail::AlignedVector<T> evaluated_;
  detail::ConversionSource source_;
  void (*convert_)(const detail::ConversionSource&, Index, detail::MatrixView<T>) = nullptr;
};

}  // namespace neurite::inline NEURITE_ABI
