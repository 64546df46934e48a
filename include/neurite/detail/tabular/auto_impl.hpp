// Definitions for tabular/auto.hpp.
#pragma once

#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/tabular/auto_search.hpp"
#include "neurite/tabular/auto.hpp"

namespace neurite::inline NEURITE_ABI {

template <bool IsClassifier>
template <Real T>
auto AutoLearner<IsClassifier>::run_search(const Data<T>& data, const ProgressCallback& on_progress) const
    -> Model<T> {
  using Targets = decltype(data.y);
  return detail::AutoSearch<T, Targets, AutoLearner>(*this, *detail::EffectiveDataset(data), on_progress)
      .run_search();
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                        \
  template AverageClassifierModel<T> AutoLearner<true>::run_search<T>(const LabeledData<T>&,          \
                                                                      const ProgressCallback&) const; \
  template AverageRegressorModel<T> AutoLearner<false>::run_search<T>(const RegressionData<T>&,       \
                                                                      const ProgressCallback&) const;
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
