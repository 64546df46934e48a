// The outputs of any supervised model, and how an average combines them.
#pragma once

#include <vector>

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns a classifier's probabilities, or a regressor's predictions.
template <Real T, class Model>
Matrix<T> predict_outputs(const Model& model, const MatrixRef<T>& x) {
  if constexpr (requires { model.classes(); }) {
    return model.predict_proba(x);
  } else {
    return model.predict(x);
  }
}

/// Maps the outputs of one member to the columns of the average.
template <Real T>
struct MemberOutputMap {
  T weight;                    // the weights of all members sum to 1
  std::vector<Index> columns;  // of the average, for each output of the member

  void accumulate(const T* member_outputs, T* average) const {
    for (std::size_t k = 0; k < columns.size(); ++k) average[columns[k]] += weight * member_outputs[k];
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
