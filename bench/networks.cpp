// Training and prediction of the perceptron and the MLP, through the public calls.
#include <neurite/models/mlp.hpp>
#include <neurite/models/perceptron.hpp>

#include "workload.hpp"

namespace bench {
namespace {

nr::MlpClassifier make_relu_learner(const nr::HiddenLayers& hidden) {
  return {.hidden = hidden,
          .activation = nr::Relu{},
          .output_per_class = true,
          .weight_decay = 0,
          .dropout = 0,
          .validation_fraction = 0};
}

nr::Adam make_one_epoch_trainer(Index batch_size) {
  return {.learning_rate = 0.001, .batch_size = batch_size, .epochs = 1, .schedule = nr::ConstantRate{}};
}

void time_epoch(State& state, const nr::LabeledData<float>& data, const nr::HiddenLayers& hidden,
                Index batch_size) {
  measure(state, [&] { return make_relu_learner(hidden).fit(data, make_one_epoch_trainer(batch_size)); });
}

void time_prediction(State& state, const nr::LabeledData<float>& data, const nr::HiddenLayers& hidden) {
  const auto model = make_relu_learner(hidden).fit(data, make_one_epoch_trainer(256));
  measure(state, [&] { return model.predict_proba(data.x); });
}

void time_single_sample_updates(State& state) {
  const auto data = make_two_classes(100'000, 16);
  const nr::MlpClassifier learner{.hidden = {32},
                                  .activation = nr::Sigmoid{},
                                  .output_activation = nr::Sigmoid{},
                                  .loss = nr::Loss::chi_squared,
                                  .weight_decay = 0,
                                  .dropout = 0,
                                  .validation_fraction = 0};
  const nr::Sgd sgd{
      .learning_rate = 0.1, .momentum = 0, .batch_size = 1, .epochs = 1, .schedule = nr::ConstantRate{}};
  measure(state, [&] { return learner.fit(data, sgd); });
}

void time_perceptron_fit(State& state) {
  const auto& data = get_fashion_training_set();
  measure(state, [&] { return nr::Perceptron{.epochs = 5}.fit(data); });
}

void time_predictor(State& state) {
  const auto data = make_two_classes(1024, 28);
  auto predictor = make_relu_learner({64, 64}).fit(data, make_one_epoch_trainer(32)).predictor();
  Index row = 0;
  measure(state, [&] { return predictor(data.x.row(row++ % 1024))[1]; });
}

const bool registered[] = {
    register_workload("T1/neurite",
                      [](State& state) { time_epoch(state, make_two_classes(100'000, 28), {64, 64}, 32); }),
    register_workload("T2/neurite",
                      [](State& state) { time_epoch(state, make_two_classes(100'000, 28), {64, 64}, 256); }),
    register_workload("T3/neurite",
                      [](State& state) { time_epoch(state, get_fashion_training_set(), {256}, 128); }),
    register_workload("T4/neurite", time_single_sample_updates),
    register_workload("T5/neurite", time_perceptron_fit),
    register_workload("P1/neurite", time_predictor, benchmark::kNanosecond),
    register_workload("P2/neurite",
                      [](State& state) { time_prediction(state, make_two_classes(100'000, 28), {64, 64}); }),
    register_workload("P3/neurite",
                      [](State& state) { time_prediction(state, get_fashion_training_set(), {256}); }),
};

}  // namespace
}  // namespace bench
