// Applies the packet definitions of the activations to scalars and Eigen arrays, for neurons/apply.hpp.
#pragma once

#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/matrix_checks.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/detail/kernels/range_check.hpp"
#include "neurite/detail/neurons/layer_activation.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns function(u), where `function` maps a packet to a packet.
template <Real T, class Function>
T transform_elements(T u, const Function& function) {
  if (!is_finite(u)) check_finite("u", static_cast<double>(u));
  return function(Packet<T>(u)).get_first_lane();
}

template <Dense X, class Function>
X::PlainObject transform_elements(const X& u, const Function& function) {
  using T = RealOf<X>;
  typename X::PlainObject result = u;
  RangeChecker<T> range_checker;
  T* values = result.data();
  const Index count = result.size();
  for_each_packet<T>(count, [&](Index j, auto load) {
    range_checker.update(load(values));
    const Packet<T> transformed = function(load(values));
    if (j + Packet<T>::size <= count) {
      transformed.store(values + j);
    } else {
      transformed.store_partial(values + j, count - j);
    }
  });
  if (!range_checker.all_in_range()) {
    AlignedVector<T> scratch;
    check_finite_values("u", MatrixRef<T>(u).read_all(scratch));
  }
  return result;
}

/// Returns the softmax of each row of `u`, transposed: one row per unit and one column per sample.
template <Real T>
PaddedMatrix<T> compute_softmax_panel(Softmax f, const MatrixRef<T>& u) {
  f.validate();
  AlignedVector<T> scratch;
  const MatrixView<const T> logits = read_finite_matrix("u", u, scratch);
  PaddedMatrix<T> panel(u.cols(), u.rows());
  panel.view().map() = logits.map().transpose();
  activate_panel<T>(f, panel.view(), panel.view());
  return panel;
}

}  // namespace neurite::inline NEURITE_ABI::detail
