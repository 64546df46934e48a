/// @file
/// The index, scalar and matrix types of the interface.
#pragma once

#include <concepts>
#include <type_traits>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// The signed integer type of all indices and counts.
using Index = Eigen::Index;

/// A scalar type that models can compute in: float or double.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// A dynamic row-major matrix. A data set has one sample per row.
template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A dynamic column vector.
template <class T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

/// A read-only view of a row-major matrix whose rows may be padded.
template <class T>
using ConstMatrixMap = Eigen::Map<const Matrix<T>, 0, Eigen::OuterStride<>>;

/// Any dense Eigen matrix, array, map or expression.
template <class X>
concept Dense = requires(const X& x) { x.derived().matrix(); };

/// The scalar type of a model fitted to `X`: float for float data, otherwise double.
template <Dense X>
using RealOf = std::conditional_t<std::same_as<std::remove_const_t<typename X::Scalar>, float>, float, double>;

}  // namespace neurite::inline NEURITE_ABI
