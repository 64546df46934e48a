// Definitions for models/kohonen.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "neurite/core/random.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/scaled_rows.hpp"
#include "neurite/detail/models/kohonen_initialization.hpp"
#include "neurite/detail/models/kohonen_trainer.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/detail/training/early_stopping.hpp"
#include "neurite/detail/training/epochs.hpp"
#include "neurite/models/kohonen.hpp"
#include "neurite/optim/first_order.hpp"
#include "neurite/optim/schedule.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
KohonenModel<T> KohonenMap::fit_rows(const MatrixRef<T>& x, const Weights& weights,
                                     const ProgressCallback& on_progress) const {
  constexpr Index min_default_epochs = 20;
  constexpr Index online_updates_per_unit = 100;
  constexpr double radius_decay_fraction = 0.8;  // the remaining samples let the map converge at final_radius

  const detail::ScaledRows<T> data(x, weights, scaling);
  grid.validate();
  const bool is_online = training == MapTraining::online;
  const bool is_sampled = start == MapInitialization::sampled;
  const auto longer_side = static_cast<double>(std::max(grid.rows, grid.columns));
  const double initial_radius = radius.value_or(std::max(final_radius, longer_side / (is_sampled ? 2 : 5)));
  const Index default_epochs = std::max(
      min_default_epochs, is_online ? online_updates_per_unit * grid.unit_count() / data.get_row_count() : 0);
  const detail::ResolvedOptimizerOptions options{is_online ? 1 : data.get_row_count(),
                                                 epochs.value_or(default_epochs), learning_rate, CosineDecay{}};
  options.validate();
  detail::check_positive("final_radius", final_radius);
  detail::check_positive("radius", initial_radius);
  detail::compute_rms_radius(data.view());

  Random random(seed);
  detail::KohonenTrainer<T> trainer(data, grid,
                                    is_sampled ? detail::initialize_units_from_samples(data, grid, random)
                                               : detail::initialize_units_from_pca(data, grid, random));
  std::vector<Index> rows = detail::make_index_range(data.get_row_count());
  const double decay_sample_count =
      radius_decay_fraction * static_cast<double>(options.epoch_count * data.get_row_count());
  Index processed_count = 0;
  // Trains on rows[first, first + count), and returns the weighted sum of their distances from their nearest units.
  const auto train_block = [&](Index first, Index count, double rate) {
    processed_count += count;
    const double decay_progress = std::min(static_cast<double>(processed_count) / decay_sample_count, 1.0);
    const T coefficient = detail::get_gaussian_coefficient<T>(
        initial_radius * std::pow(final_radius / initial_radius, decay_progress));
    if (!is_online) return trainer.update_batch(rows, coefficient);
    double distance_sum = 0;
    for (Index i = first; i < first + count; ++i) distance_sum += trainer.update_online(rows[i], rate, coefficient);
    return distance_sum;
  };
  TrainingReport report =
      detail::run_epochs(options, rows, is_online ? detail::samples_per_schedule_update : data.get_row_count(),
                         random, detail::EarlyStopping<T>({}, {.on_progress = on_progress}, options.epoch_count),
                         detail::skip_validation, train_block);
  return {grid, trainer.get_units().to_matrix(), data.scaler, std::move(report)};
}

#ifdef NEURITE_COMPILED
template KohonenModel<float> KohonenMap::fit_rows(const MatrixRef<float>&, const Weights&,
                                                  const ProgressCallback&) const;
template KohonenModel<double> KohonenMap::fit_rows(const MatrixRef<double>&, const Weights&,
                                                   const ProgressCallback&) const;
#endif

}  // namespace neurite::inline NEURITE_ABI
