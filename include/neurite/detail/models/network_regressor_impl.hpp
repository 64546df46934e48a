// Definitions for models/network_regressor.hpp.
#pragma once

#include <utility>

#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/models/output_heads.hpp"
#include "neurite/models/network_regressor.hpp"

#ifdef NEURITE_COMPILED
#include "neurite/models/radial_layer.hpp"
#endif

namespace neurite::inline NEURITE_ABI {

template <Real T, class InputLayer>
NetworkRegressor<T, InputLayer>::NetworkRegressor(Network<T> network, const std::optional<Scaler<T>>& scaler,
                                                  const std::optional<Scaler<T>>& target_scaler,
                                                  TrainingReport report, InputLayer front)
    : NetworkRegressor::NetworkModel(std::move(network), scaler,
                                     {target_scaler.value_or(Scaler<T>(network.output_count()))}, std::move(report),
                                     std::move(front)) {
  const Scaler<T>& resolved_scaler = get_target_scaler();
  if (resolved_scaler.get_clip_threshold() > 0) {
    detail::throw_detailed_error(
        {.parameter = "target_scaler"},
        "target_scaler has the clip threshold {}; expected a scaler that does not clip, as "
        "from Scaling::standard",
        resolved_scaler.get_clip_threshold());
  }
  if (resolved_scaler.column_count() != output_count()) {
    detail::throw_detailed_error({.parameter = "target_scaler"},
                                 "target_scaler has {} columns, but network has {} outputs",
                                 resolved_scaler.column_count(), output_count());
  }
}

template <Real T, class InputLayer>
const Scaler<T>& NetworkRegressor<T, InputLayer>::get_target_scaler() const {
  return this->get_head().target_scaler;
}

#ifdef NEURITE_COMPILED
template class NetworkRegressor<float>;
template class NetworkRegressor<double>;
template class NetworkRegressor<float, RadialLayer<float>>;
template class NetworkRegressor<double, RadialLayer<double>>;
#endif

}  // namespace neurite::inline NEURITE_ABI
