// Aligned matrix storage, and non-owning views of it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI::detail {

inline constexpr Index cache_line_bytes = 64;

constexpr Index ceil_div(Index dividend, Index divisor) { return (dividend + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return ceil_div(value, multiple) * multiple; }

/// Returns `count` rounded up to whole cache lines of T, which are whole packets under every instruction set.
template <class T>
constexpr Index get_padded_size(Index count) {
  constexpr Index values_per_line = cache_line_bytes / Index{sizeof(T)};
  return (count + values_per_line - 1) & -values_per_line;
}

/// Returns the padded size, plus one cache line if that stride would map a column to only a few cache sets.
template <class T>
constexpr Index get_conflict_free_stride(Index count) {
  constexpr std::size_t conflict_stride_bytes = 1024;
  const Index stride = get_padded_size<T>(count);
  return stride + (stride * sizeof(T) % conflict_stride_bytes == 0 ? get_padded_size<T>(1) : 0);
}

/// Allocates on cache line boundaries.
template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class Other>
  AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{cache_line_bytes}));
  }
  void deallocate(T* pointer, std::size_t /*count*/) {
    ::operator delete(pointer, std::align_val_t{cache_line_bytes});
  }
  bool operator==(const AlignedAllocator&) const = default;
};

/// Models store their parameters in this type, because the alignment of Eigen's allocator depends on compiler
/// flags.
template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

/// A non-owning view of a row-major matrix.
template <class T>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;  // elements between the starts of consecutive rows

  T* row(Index i) const { return data + i * stride; }
  T& operator()(Index i, Index j) const { return data[i * stride + j]; }
  MatrixView middle_rows(Index first_row, Index row_count) const {
    return {row(first_row), row_count, cols, stride};
  }
  MatrixView left_cols(Index column_count) const { return {data, rows, column_count, stride}; }
  MatrixView drop_left_cols(Index first_column) const {
    return {data + first_column, rows, cols - first_column, stride};
  }
  operator MatrixView<const T>() const { return {data, rows, cols, stride}; }

  /// Returns an Eigen::Map of the same elements.
  auto map() const {
    using Mapped = std::conditional_t<std::is_const_v<T>, const Matrix<std::remove_const_t<T>>, Matrix<T>>;
    return Eigen::Map<Mapped, 0, Eigen::OuterStride<>>(data, rows, cols, Eigen::OuterStride<>(stride));
  }
};

template <class T>
MatrixView<T> make_view(Matrix<T>& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.cols()};
}

template <class T>
MatrixView<const T> make_view(const Matrix<T>& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.cols()};
}

/// A zero-initialized matrix for the kernels: every row starts on a cache line and is padded to whole packets.
template <class T>
class PaddedMatrix {
 public:
  PaddedMatrix() = default;
  NEURITE_OUTLINE PaddedMatrix(Index row_count, Index column_count)
      : row_count_(row_count), column_count_(column_count), values_(row_count * get_padded_size<T>(column_count)) {}
  PaddedMatrix(const PaddedMatrix&) = default;
  PaddedMatrix& operator=(const PaddedMatrix&) = default;

  /// A move leaves the source 0 x 0, so that shape checks reject it.
  PaddedMatrix(PaddedMatrix&& other) noexcept { *this = std::move(other); }
  PaddedMatrix& operator=(PaddedMatrix&& other) noexcept {
    row_count_ = std::exchange(other.row_count_, 0);
    column_count_ = std::exchange(other.column_count_, 0);
    values_ = std::exchange(other.values_, {});
    return *this;
  }

  Index rows() const { return row_count_; }
  Index cols() const { return column_count_; }
  T* row(Index i) { return view().row(i); }
  const T* row(Index i) const { return view().row(i); }
  MatrixView<T> view() { return {values_.data(), row_count_, column_count_, get_padded_size<T>(column_count_)}; }
  MatrixView<const T> view() const {
    return {values_.data(), row_count_, column_count_, get_padded_size<T>(column_count_)};
  }

 private:
  Index row_count_ = 0;
  Index column_count_ = 0;
  AlignedVector<T> values_;
};

/// Returns the matrix whose row i is row row_indices[i] of `x`.
template <Real T>
Matrix<T> gather_rows(MatrixView<const T> x, const std::vector<Index>& row_indices) {
  Matrix<T> result(row_indices.size(), x.cols);
  for (Index i = 0; i < result.rows(); ++i) std::copy_n(x.row(row_indices[i]), x.cols, &result(i, 0));
  return result;
}

/// Returns 0, 1, ..., count - 1.
NEURITE_OUTLINE inline std::vector<Index> make_index_range(Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), Index{0});
  return indices;
}

}  // namespace neurite::inline NEURITE_ABI::detail
