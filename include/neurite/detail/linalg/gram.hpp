// Blockwise accumulation of the Gram matrix F'F of a tall matrix F, which is never stored whole.
#pragma once

#include <algorithm>

#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/kernels/transpose.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The workspace for one block of rows of F.
template <Real T>
class GramBlock {
 public:
  GramBlock(Index feature_count, Index max_sample_count)
      : feature_major_(get_padded_size<T>(feature_count), max_sample_count),
        sample_major_(get_padded_size<T>(max_sample_count), feature_count) {}

  /// Returns the number of elements of a Gram matrix with padded rows.
  static Index get_sum_size(Index feature_count) { return feature_count * get_padded_size<T>(feature_count); }

  /// Returns a view of the Gram matrix stored at `sum`.
  template <class Value>
  static MatrixView<Value> as_matrix(Value* sum, Index feature_count) {
    return {sum, feature_count, feature_count, get_padded_size<T>(feature_count)};
  }

  /// Returns the block for the caller to fill, with one row per feature and one column per sample.
  MatrixView<T> get_panel(Index sample_count) {
    return feature_major_.view().middle_rows(0, sample_major_.cols()).left_cols(sample_count);
  }

  /// Adds the block's Gram matrix to the lower triangle of `sum`. Elements above the diagonal, and beyond the first
  /// `column_count` columns, are unspecified afterward.
  void accumulate_into(T* sum, Index sample_count, Index column_count) {
    const Index feature_count = sample_major_.cols();
    const Index stride = get_padded_size<T>(feature_count);
    transpose<T>(get_panel(sample_count), sample_major_.view());
    for (Index column = 0; column < column_count;
         column += samples_per_block<T>) {  // column panels, from the diagonal down
      const Index width = std::min(samples_per_block<T>, column_count - column);
      const Index height = feature_count - column;
      multiply_matrices<T>(make_operand<T>(get_panel(sample_count).middle_rows(column, height)),
                           {sample_major_.row(0) + column, sample_count, width, stride},
                           {&as_matrix(sum, feature_count)(column, column), height, width, stride}, Epilogue::add);
    }
  }

 private:
  PaddedMatrix<T> feature_major_;
  PaddedMatrix<T> sample_major_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
