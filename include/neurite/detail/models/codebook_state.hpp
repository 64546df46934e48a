// The implementation of CodebookModel; models/model_base.hpp describes the interface.
#pragma once

#include <cmath>
#include <optional>
#include <utility>

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/matrix_checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Outputs the index of the nearest center and the distance to it.
template <Real T>
struct Codebook {
  /// An index is output as a T, so it must be exactly representable in float.
  static constexpr Index max_center_count = Index{1} << 24U;

  Scaler<T> scaler;
  Centers<T> centers;
  TrainingReport report;

  Codebook(const MatrixRef<T>& center_rows, const std::optional<Scaler<T>>& input_scaler,
           TrainingReport training_report)
      : scaler(resolve_scaler(input_scaler, center_rows.cols())), report(std::move(training_report)) {
    if (center_rows.rows() > max_center_count) {
      throw_detailed_error({.parameter = "centers"}, "centers has {} rows; expected at most {}", center_rows.rows(),
                           max_center_count);
    }
    AlignedVector<T> conversion_buffer;
    centers = Centers<T>(read_finite_matrix("centers", center_rows, conversion_buffer));
  }

  static Index output_count() { return 2; }
  Index get_flops_per_row() const { return 2 * centers.get_column_count() * get_padded_size<T>(centers.size()); }
  PaddedMatrix<T> make_workspace(Index capacity) const { return {capacity, centers.size()}; }

  void predict_block(MatrixView<const T> rows, PaddedMatrix<T>& squared_distances,
                     MatrixView<T> block_outputs) const {
    centers.compute_squared_distances(rows, squared_distances.view());
    for (Index i = 0; i < rows.rows; ++i) {
      const NearestCenter<T> nearest = centers.find_nearest(squared_distances.row(i));
      block_outputs(i, 0) = static_cast<T>(nearest.index);
      block_outputs(i, 1) = std::sqrt(nearest.squared_distance);
    }
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
