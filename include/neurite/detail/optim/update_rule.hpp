// The update rules of Sgd and Adam on a flat, padded vector of parameters, and their resolved options.
//
// `begin_step(rate)` starts a step. `make_updater(parameters, weight_decay)` then returns a function of (offset,
// gradient packet), so one definition serves both a loop over a stored gradient and a kernel that fuses the update
// with the computation of the gradient.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/kernels/packet.hpp"
#include "neurite/optim/first_order.hpp"
#include "neurite/optim/schedule.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The moments of an inactive unit decay toward subnormal numbers, on which arithmetic is many times slower. This
/// lower limit on their magnitude keeps them out of that range.
inline constexpr double min_moment = 1e-30;

/// Returns `moment` with the lanes of magnitude below min_moment set to 0.
template <Real T>
NEURITE_INLINE Packet<T> flush_to_zero(Packet<T> moment) {
  return if_less(abs(moment), min_moment, 0.0, moment);
}

template <Real T, FirstOrderOptimizer Trainer>
class UpdateRule;

template <Real T>
class UpdateRule<T, Sgd> {
 public:
  UpdateRule(const Sgd& options, Index padded_size)
      : momentum_(options.momentum), velocity_(momentum_ > 0 ? padded_size : 0) {
    check_fraction("momentum", momentum_);
  }

  /// With momentum, the effective rate is rate / (1 - momentum). Its default is linear in the batch size, up to a
  /// limit.
  double get_default_rate(Index batch_size) const {
    constexpr double rate_per_sample = 0.005;
    constexpr double max_effective_rate = 0.1;
    return (1 - momentum_) * std::min(rate_per_sample * static_cast<double>(batch_size), max_effective_rate);
  }

  void begin_step(double rate) { rate_ = rate; }

  auto make_updater(T* parameters, double weight_decay) {
    using P = Packet<T>;
    return [parameters, velocities = velocity_.empty() ? nullptr : velocity_.data(), gradient_scale = P(-rate_),
            decay_scale = P(-rate_ * weight_decay),
            momentum = P(momentum_)](Index offset, P gradient) NEURITE_INLINE_LAMBDA {
      const P weight = P::load(parameters + offset);
      if (velocities == nullptr) {
        madd(gradient_scale, gradient, madd(decay_scale, weight, weight)).store(parameters + offset);
        return;
      }
      const P velocity =
          madd(gradient_scale, gradient, madd(decay_scale, weight, momentum * P::load(velocities + offset)));
      flush_to_zero(velocity).store(velocities + offset);
      (weight + velocity).store(parameters + offset);
    };
  }

 private:
  double momentum_;
  double rate_ = 0;
  AlignedVector<T> velocity_;  // empty without momentum
};

template <Real T>
class UpdateRule<T, Adam> {
 public:
  UpdateRule(const Adam& options, Index padded_size)
      : options_(options), first_moment_(padded_size), second_moment_(padded_size) {
    check_fraction("beta1", options.beta1);
    check_fraction("beta2", options.beta2);
    check_positive("epsilon", options.epsilon);
  }

  static double get_default_rate(Index /*batch_size*/) { return 0.003; }

  void begin_step(double rate) {
    rate_ = rate;
    bias_correction1_ += (1 - options_.beta1) * (1 - bias_correction1_);
    bias_correction2_ += (1 - options_.beta2) * (1 - bias_correction2_);
  }

  /// w -= rate (m / c1) / (sqrt(v / c2) + epsilon), with the bias corrections c1 and c2 folded into constants.
  auto make_updater(T* parameters, double weight_decay) {
    using P = Packet<T>;
    const double sqrt_correction2 = std::sqrt(bias_correction2_);
    return [parameters, first_moments = first_moment_.data(), second_moments = second_moment_.data(),
            beta1 = P(options_.beta1), one_minus_beta1 = P(1 - options_.beta1), beta2 = P(options_.beta2),
            one_minus_beta2 = P(1 - options_.beta2), scaled_epsilon = P(options_.epsilon * sqrt_correction2),
            step_scale = P(-rate_ * sqrt_correction2 / bias_correction1_),
            decay_scale = P(-rate_ * weight_decay)](Index offset, P gradient) NEURITE_INLINE_LAMBDA {
      const P m = flush_to_zero(madd(beta1, P::load(first_moments + offset), one_minus_beta1 * gradient));
      const P v =
          max(madd(beta2, P::load(second_moments + offset), one_minus_beta2 * gradient * gradient), min_moment);
      m.store(first_moments + offset);
      v.store(second_moments + offset);
      const P weight = P::load(parameters + offset);
      madd(step_scale, m / (sqrt(v) + scaled_epsilon), madd(decay_scale, weight, weight))
          .store(parameters + offset);
    };
  }

 private:
  Adam options_;
  double rate_ = 0;
  double bias_correction1_ = 0;  // 1 - beta1 ^ step_count
  double bias_correction2_ = 0;  // 1 - beta2 ^ step_count
  AlignedVector<T> first_moment_;
  AlignedVector<T> second_moment_;
};

/// Updates the padded range [first, first + count) of `parameters`. gradient[0] belongs to parameters[first].
template <Real T, class Rule>
void apply_gradient(Rule& rule, T* parameters, Index first, Index count, const T* gradient, double weight_decay) {
  const auto update = rule.make_updater(parameters, weight_decay);
  for (Index j = 0; j < count; j += Packet<T>::size) update(first + j, Packet<T>::load(gradient + j));
}

/// The options of a first-order optimizer, with defaults in place of the unset ones.
struct ResolvedOptimizerOptions {
  Index batch_size;
  Index epoch_count;
  double learning_rate;
  Schedule schedule;

  /// Resolves the options of `trainer` for `row_count` training rows.
  /// @throws Error if an option is out of range.
  template <FirstOrderOptimizer Trainer, class Rule>
  NEURITE_OUTLINE static ResolvedOptimizerOptions resolve(const Trainer& trainer, const Rule& rule,
                                                          Index row_count) {
    const Index requested_batch_size = trainer.batch_size.value_or(get_default_batch_size(row_count));
    check_at_least("batch_size", requested_batch_size, 1);
    const Index rows_per_batch = std::min(requested_batch_size, row_count);
    const ResolvedOptimizerOptions resolved{
        rows_per_batch, trainer.epochs.value_or(get_default_epoch_count(row_count, rows_per_batch)),
        trainer.learning_rate.value_or(rule.get_default_rate(rows_per_batch)), trainer.schedule};
    resolved.validate();
    return resolved;
  }

  void validate() const {
    check_at_least("epochs", epoch_count, 0);
    check_positive("learning_rate", learning_rate);
    schedule.visit([](const auto& alternative) { alternative.validate(); });
  }

  /// Returns the scheduled learning rate after `epoch` epochs, which may be fractional.
  double get_learning_rate(double epoch) const {
    const auto get_multiplier = [&](const auto& alternative) {
      return alternative.factor(epoch, static_cast<double>(epoch_count));
    };
    return learning_rate * schedule.visit(get_multiplier);
  }

 private:
  /// Returns the largest power of two that gives at least min_batch_count batches, within fixed limits.
  static Index get_default_batch_size(Index row_count) {
    constexpr Index min_batch_count = 32;
    constexpr Index min_batch_size = 32;
    constexpr Index max_batch_size = 256;
    const auto power_of_two =
        static_cast<Index>(std::bit_floor(static_cast<std::size_t>(row_count / min_batch_count)));
    return std::clamp(power_of_two, min_batch_size, max_batch_size);
  }

  /// Returns the epoch count that processes about sample_budget samples and takes about min_step_count steps or
  /// more.
  static Index get_default_epoch_count(Index row_count, Index rows_per_batch) {
    constexpr Index sample_budget = 1'000'000;
    constexpr Index min_epoch_count = 10;
    constexpr Index max_epoch_count = 150;
    constexpr Index min_step_count = 1000;
    return std::max(std::clamp(sample_budget / row_count, min_epoch_count, max_epoch_count),
                    min_step_count / ceil_div(row_count, rows_per_batch));
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
