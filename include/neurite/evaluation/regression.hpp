/// @file
/// Regression metrics. `truth` and `predicted` are row_count x target_count, and the target columns count equally.
/// The optional sample weights may be negative if their sum is positive.
#pragma once

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"

namespace neurite::inline NEURITE_ABI {

/// Returns the weighted mean of (truth - predicted)^2, averaged over the columns.
/// @throws Error if the matrices are empty, differ in shape or are not finite, or `weights` is invalid.
NEURITE_API double mean_squared_error(const MatrixRef<double>& truth, const MatrixRef<double>& predicted,
                                      const Weights& weights = {});

/// Returns the square root of mean_squared_error, or 0 if negative weights make that negative.
/// @throws Error if the matrices are empty, differ in shape or are not finite, or `weights` is invalid.
NEURITE_API double rmse(const MatrixRef<double>& truth, const MatrixRef<double>& predicted,
                        const Weights& weights = {});

/// Returns the weighted mean of |truth - predicted|, averaged over the columns.
/// @throws Error if the matrices are empty, differ in shape or are not finite, or `weights` is invalid.
NEURITE_API double mae(const MatrixRef<double>& truth, const MatrixRef<double>& predicted,
                       const Weights& weights = {});

/// Returns the coefficient of determination, 1 - mean squared error / variance of `truth`, averaged over the
/// columns. A constant column of `truth` scores 1 if it is predicted exactly, and otherwise 0.
/// @throws Error if the matrices are empty, differ in shape or are not finite, or `weights` is invalid.
NEURITE_API double r_squared(const MatrixRef<double>& truth, const MatrixRef<double>& predicted,
                             const Weights& weights = {});

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/evaluation/regression_impl.hpp"
#endif
