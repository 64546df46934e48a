// Definitions for detail/training/train.hpp.
#pragma once

#include "neurite/detail/training/full_batch.hpp"
#include "neurite/detail/training/stochastic.hpp"
#include "neurite/detail/training/train.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T, class Trainer>
TrainingReport train_network(Network<T>& network, TrainingContext<T>& context, const Trainer& trainer) {
  if constexpr (FirstOrderOptimizer<Trainer>) {
    return train_stochastic(network, context, trainer);
  } else {
    return train_full_batch(network, context, trainer);
  }
}

#ifdef NEURITE_COMPILED
#define NEURITE_INSTANTIATE(T)                                                                        \
  template TrainingReport train_network(Network<T>&, TrainingContext<T>&, const Sgd&);                \
  template TrainingReport train_network(Network<T>&, TrainingContext<T>&, const Adam&);               \
  template TrainingReport train_network(Network<T>&, TrainingContext<T>&, const Bfgs&);               \
  template TrainingReport train_network(Network<T>&, TrainingContext<T>&, const Lbfgs&);              \
  template TrainingReport train_network(Network<T>&, TrainingContext<T>&, const LevenbergMarquardt&); \
  template TrainingReport train_network(Network<T>&, TrainingContext<T>&, const HybridBfgs&);
NEURITE_INSTANTIATE(float)
NEURITE_INSTANTIATE(double)
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
