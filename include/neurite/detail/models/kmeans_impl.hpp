// Definitions for models/kmeans.hpp.
#pragma once

#include <cmath>
#include <string>
#include <utility>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/search/kmeans.hpp"
#include "neurite/models/kmeans.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
KMeansModel<T> KMeans::fit(const detail::ScaledRows<T>& data) const {
  detail::check_at_least("clusters", clusters, 1);
  detail::check_at_least("max_iterations", max_iterations, 0);
  detail::check_non_negative("tolerance", tolerance);
  if (clusters > data.get_row_count()) {
    detail::throw_detailed_error({.parameter = "clusters", .value = std::to_string(clusters)},
                                 "clusters is {}; expected at most the {} rows of x", clusters,
                                 data.get_row_count());
  }
  const double mean_variance =
      std::pow(detail::compute_rms_radius(data.view()), 2) / static_cast<double>(data.get_column_count());
  Random random(seed);
  detail::LloydSolver<T> solver(data.view(), data.weights,
                                detail::select_initial_centers(data.view(), data.weights, clusters, random));
  TrainingReport report{StopReason::iteration_limit};
  while (report.epochs < max_iterations && report.stop_reason != StopReason::converged) {
    ++report.epochs;
    report.best_epoch = report.epochs;
    const double squared_displacement = solver.run_iteration();
    if (squared_displacement <= tolerance * mean_variance) report.stop_reason = StopReason::converged;
  }
  return KMeansModel<T>(solver.get_centers(), data.scaler, std::move(report));
}

template <Real T>
KMeansModel<T> KMeans::fit_rows(const MatrixRef<T>& x, const Weights& weights) const {
  return fit(detail::ScaledRows<T>(x, weights, scaling));
}

#ifdef NEURITE_COMPILED
template KMeansModel<float> KMeans::fit(const detail::ScaledRows<float>&) const;
template KMeansModel<double> KMeans::fit(const detail::ScaledRows<double>&) const;
template KMeansModel<float> KMeans::fit_rows(const MatrixRef<float>&, const Weights&) const;
template KMeansModel<double> KMeans::fit_rows(const MatrixRef<double>&, const Weights&) const;
#endif

}  // namespace neurite::inline NEURITE_ABI
