// A type-erased trainer, so that the code around training is compiled once for each scalar type.
#pragma once

#include <concepts>
#include <optional>

#include "neurite/detail/models/mlp_defaults.hpp"
#include "neurite/detail/training/train.hpp"
#include "neurite/detail/training/training_context.hpp"
#include "neurite/network/network.hpp"
#include "neurite/optim/trainers.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Refers to a trainer's options, which must outlive it.
template <Real T>
class TrainerHandle {
 public:
  template <Optimizer Trainer>
  explicit TrainerHandle(const Trainer& trainer)
      : trainer_(&trainer),
        train_(&train_as<Trainer>),
        traits_{.is_first_order = FirstOrderOptimizer<Trainer>,
                .is_least_squares = LeastSquaresOptimizer<Trainer>,
                .has_decoupled_weight_decay = std::same_as<Trainer, Adam>} {}

  const TrainerTraits& get_traits() const { return traits_; }

  /// Overrides the trainer's `epochs` or `max_iterations`.
  void set_epoch_limit(Index epoch_limit) { epoch_limit_ = epoch_limit; }

  TrainingReport train_network(Network<T>& network, TrainingContext<T>& context) const {
    return train_(network, context, trainer_, epoch_limit_);
  }

 private:
  template <class Trainer>
  static TrainingReport train_as(Network<T>& network, TrainingContext<T>& context, const void* erased_trainer,
                                 std::optional<Index> epoch_limit) {
    Trainer trainer = *static_cast<const Trainer*>(erased_trainer);
    if (epoch_limit) {
      if constexpr (FirstOrderOptimizer<Trainer>) {
        trainer.epochs = epoch_limit;
      } else {
        trainer.max_iterations = *epoch_limit;
      }
    }
    return detail::train_network(network, context, trainer);
  }

  const void* trainer_;
  TrainingReport (*train_)(Network<T>&, TrainingContext<T>&, const void*, std::optional<Index>);
  TrainerTraits traits_;
  std::optional<Index> epoch_limit_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
