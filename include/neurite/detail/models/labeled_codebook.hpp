// The implementation of KohonenClassifierModel; models/model_base.hpp describes the interface.
#pragma once

#include <algorithm>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/models/codebook_state.hpp"
#include "neurite/detail/search/centers.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Outputs the class probabilities of the nearest center.
template <Real T>
struct LabeledCodebook : Codebook<T> {
  Classes classes;
  PaddedMatrix<T> class_probabilities;  // center_count x class_count

  Index output_count() const { return classes.size(); }

  void predict_block(MatrixView<const T> rows, PaddedMatrix<T>& squared_distances,
                     MatrixView<T> block_outputs) const {
    this->centers.compute_squared_distances(rows, squared_distances.view());
    for (Index i = 0; i < rows.rows; ++i) {
      const NearestCenter<T> nearest = this->centers.find_nearest(squared_distances.row(i));
      std::copy_n(class_probabilities.row(nearest.index), output_count(), block_outputs.row(i));
      if (!is_finite(nearest.squared_distance))
        block_outputs(i, 0) = nearest.squared_distance;  // signals the overflow
    }
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
