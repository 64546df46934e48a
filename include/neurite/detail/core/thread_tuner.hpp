// Selects serial or parallel execution of a short, often repeated step by timing both.
#pragma once

#include <algorithm>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/parallel.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Whether threads speed up a step of microseconds depends on the latency between cores and on the system load, so
/// no fixed threshold works. A trial times a few serial steps, then a few parallel ones. The faster setting is used
/// until the next trial, whose distance is proportional to the time that the slower setting lost.
class ThreadTuner {
 public:
  explicit ThreadTuner(int max_thread_count) : max_thread_count_(max_thread_count) {}

  /// Calls step(thread_count).
  template <class StepFunction>
  void run(const StepFunction& step) {
    const bool is_measuring = max_thread_count_ > 1 && steps_until_trial_ <= 0;
    if (steps_until_trial_ > 0) --steps_until_trial_;
    const bool is_parallel_phase = trial_step_ >= steps_per_phase;
    const int trial_thread_count = is_parallel_phase ? max_thread_count_ : 1;
    const double start_seconds = is_measuring ? get_wall_seconds() : 0;
    step(is_measuring ? trial_thread_count : selected_thread_count_);
    if (!is_measuring) return;

    double& phase_seconds = is_parallel_phase ? parallel_seconds_ : serial_seconds_;
    if (trial_step_ % steps_per_phase >= warm_up_steps) phase_seconds += get_wall_seconds() - start_seconds;
    ++trial_step_;
    const bool should_abort_trial = is_parallel_phase && parallel_seconds_ > max_slowdown * serial_seconds_;
    if (trial_step_ == 2 * steps_per_phase || should_abort_trial) select_thread_count();
  }

 private:
  static constexpr int steps_per_phase = 8;
  static constexpr int warm_up_steps = 2;    // not timed, because they move the data between caches
  static constexpr double max_slowdown = 2;  // of the parallel phase, beyond which the trial ends early

  static double get_wall_seconds() {
#ifdef _OPENMP
    return omp_get_wtime();
#else
    return 0;  // there are no trials with one thread
#endif
  }

  void select_thread_count() {
    constexpr double steps_per_lost_step = 50;  // so that trials cost about 2% of the time
    constexpr double min_lost_steps = 2;
    constexpr double max_lost_steps = 1e4;
    constexpr double min_seconds = 1e-9;  // prevents division by zero
    const auto [faster_seconds, slower_seconds] = std::minmax(serial_seconds_, parallel_seconds_);
    selected_thread_count_ = parallel_seconds_ < serial_seconds_ ? max_thread_count_ : 1;
    const double lost_steps = steps_per_phase * (slower_seconds / std::max(faster_seconds, min_seconds) - 1);
    steps_until_trial_ =
        static_cast<Index>(steps_per_lost_step * std::clamp(lost_steps, min_lost_steps, max_lost_steps));
    trial_step_ = 0;
    serial_seconds_ = 0;
    parallel_seconds_ = 0;
  }

  int max_thread_count_;
  int selected_thread_count_ = 1;
  int trial_step_ = 0;
  Index steps_until_trial_ = 0;
  double serial_seconds_ = 0;
  double parallel_seconds_ = 0;
};

}  // namespace neurite::inline NEURITE_ABI::detail
