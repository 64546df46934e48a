// The list of the types that a model file can hold. Each has a Codec with a `kind`.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/models/average.hpp"
#include "neurite/models/elman_model.hpp"
#include "neurite/models/grnn.hpp"
#include "neurite/models/hebbian.hpp"
#include "neurite/models/hopfield.hpp"
#include "neurite/models/kmeans.hpp"
#include "neurite/models/knn.hpp"
#include "neurite/models/kohonen_model.hpp"
#include "neurite/models/mlp.hpp"
#include "neurite/models/perceptron.hpp"
#include "neurite/models/pnn.hpp"
#include "neurite/models/rbf.hpp"
#include "neurite/search/neighbor_index.hpp"
#include "neurite/tabular/table_model.hpp"

// Expands to APPLY(Model) for each class template. The SerializableModel concept and the explicit instantiations
// both come from this list, so a type that satisfies the concept always links.
// clang-format off
#define NEURITE_FOR_EACH_SERIALIZABLE_MODEL(APPLY) \
  APPLY(AverageClassifierModel)                    \
  APPLY(AverageRegressorModel)                     \
  APPLY(ElmanModel)                                \
  APPLY(GrnnModel)                                 \
  APPLY(HebbianModel)                              \
  APPLY(HopfieldModel)                             \
  APPLY(KMeansModel)                               \
  APPLY(KnnClassifierModel)                        \
  APPLY(KnnRegressorModel)                         \
  APPLY(KohonenClassifierModel)                    \
  APPLY(KohonenModel)                              \
  APPLY(MlpClassifierModel)                        \
  APPLY(MlpRegressorModel)                         \
  APPLY(NeighborIndex)                             \
  APPLY(PerceptronModel)                           \
  APPLY(PnnModel)                                  \
  APPLY(RbfClassifierModel)                        \
  APPLY(RbfRegressorModel)                         \
  APPLY(Scaler)                                    \
  APPLY(TableModel)
// clang-format on

namespace neurite::inline NEURITE_ABI::detail {

template <class Model>
inline constexpr bool is_serializable = false;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a template name
#define NEURITE_MARK_SERIALIZABLE(Model) \
  template <Real T>                      \
  inline constexpr bool is_serializable<Model<T>> = true;
// NOLINTEND(bugprone-macro-parentheses)
NEURITE_FOR_EACH_SERIALIZABLE_MODEL(NEURITE_MARK_SERIALIZABLE)
#undef NEURITE_MARK_SERIALIZABLE

}  // namespace neurite::inline NEURITE_ABI::detail
