// The size limit of the optimizers that store a dense Hessian.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// At this parameter count, a dense Hessian in double takes 72 MB.
inline constexpr Index max_dense_parameter_count = 3000;

inline void check_dense_hessian_size(const char* optimizer_name, Index parameter_count) {
  if (parameter_count <= max_dense_parameter_count) return;
  throw_detailed_error({.hints = {{"trainer", "Lbfgs"}}},
                       "{} stores a dense Hessian and accepts at most {} parameters, but there are {}; use Lbfgs",
                       optimizer_name, max_dense_parameter_count, parameter_count);
}

}  // namespace neurite::inline NEURITE_ABI::detail
