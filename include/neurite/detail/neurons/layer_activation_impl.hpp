// Definitions for detail/neurons/layer_activation.hpp.
#pragma once

#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
void activate_layer(const Activation& activation, const MatrixView<const T>& preactivations,
                    const MatrixView<T>& outputs) {
  activation.visit([&](const auto& f) NEURITE_INLINE_LAMBDA { activate_panel(f, preactivations, outputs); });
}

template <Real T>
void activate_with_derivatives(const Activation& activation, const MatrixView<T>& preactivations,
                               const MatrixView<T>& outputs) {
  const auto apply_activation = [&]<class F>(const F& selected) NEURITE_INLINE_LAMBDA {
    if constexpr (Elementwise<F> && Differentiable<F>) {
      const F f = selected;  // local copies, which the compiler need not reload after a store
      const MatrixView<T> u_panel = preactivations;
      const MatrixView<T> y_panel = outputs;
      for_each_panel_packet(u_panel, [&](Index i, Index j) {
        const auto u = Packet<T>::load(&u_panel(i, j));
        const auto y = f.value(u);
        y.store(&y_panel(i, j));
        f.derivative(u, y).store(&u_panel(i, j));
      });
    } else {
      throw_error("activation is {}; training requires an activation with an elementwise derivative", F::name);
    }
  };
  activation.visit(apply_activation);
}

#ifdef NEURITE_COMPILED
template void activate_layer<float>(const Activation&, const MatrixView<const float>&, const MatrixView<float>&);
template void activate_layer<double>(const Activation&, const MatrixView<const double>&, const MatrixView<double>&);
template void activate_with_derivatives<float>(const Activation&, const MatrixView<float>&,
                                               const MatrixView<float>&);
template void activate_with_derivatives<double>(const Activation&, const MatrixView<double>&,
                                                const MatrixView<double>&);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
