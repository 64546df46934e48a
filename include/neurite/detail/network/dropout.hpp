// Inverted dropout. The mask is a hash of a seed and the element's position, so it does not depend on the thread.
#pragma once

#include <cstdint>

#include "neurite/core/random.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/kernels/math.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"

namespace neurite::inline NEURITE_ABI::detail {

struct Dropout {
  double rate = 0;
  std::uint64_t seed = 0;

  /// Sets each output to 0 with probability `rate`, and scales the others by 1 / (1 - rate). Applying the same mask
  /// to `derivatives` propagates it to the backward pass.
  template <Real T>
  void apply(Index layer_index, MatrixView<T> outputs, MatrixView<T> derivatives) const {
    using P = Packet<T>;
    constexpr std::uint32_t counters_per_packet = 16;  // the most that hash_to_uniform consumes
    if (rate == 0) return;
    auto counter = static_cast<std::uint32_t>(Random(seed + layer_index).next());
    const P threshold = rate;
    const P scale = 1 / (1 - rate);
    for_each_panel_packet(outputs, [&](Index i, Index j) {
      counter += counters_per_packet;
      const P mask = if_less(hash_to_uniform<T>(counter), threshold, 0.0, scale);
      (P::load(&outputs(i, j)) * mask).store(&outputs(i, j));
      (P::load(&derivatives(i, j)) * mask).store(&derivatives(i, j));
    });
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
