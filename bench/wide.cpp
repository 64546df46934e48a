// Every model through its public calls, on the untuned shapes.
#include <neurite/neurite.hpp>

#include "shapes.hpp"

namespace bench {
namespace {

nr::Activation parse_activation(const std::string& name) {
  if (name == "leaky") return nr::LeakyRelu{};
  if (name == "silu") return nr::Silu{};
  if (name == "tanh") return nr::Tanh{};
  if (name == "sigmoid") return nr::Sigmoid{};
  return nr::Relu{};
}

template <class T>
void time_mlp(State& state, const Shape& shape) {
  const auto data = make_shape_data<T>(shape, 2);
  const nr::MlpClassifier learner{.hidden = {shape.width, shape.width},
                                  .activation = parse_activation(shape.activation),
                                  .output_per_class = true,
                                  .validation_fraction = 0};
  const nr::Adam adam{
      .learning_rate = 0.001, .batch_size = shape.batch_size, .epochs = 1, .schedule = nr::ConstantRate{}};
  if (shape.call == "mlp_fit") return measure(state, [&] { return learner.fit(data, adam); });
  const auto model =
      learner.fit(data.subset(nr::detail::make_index_range(std::min<Index>(data.rows(), 200))), adam);
  if (shape.call == "mlp_predict") return measure(state, [&] { return model.predict_proba(data.x); });
  Index row = 0;
  const auto get_next_row = [&] { return row++ % 256; };
  if (shape.call == "mlp_one_row")
    return measure(state, [&] { return model.predict_proba(data.x.row(get_next_row())); });
  if (shape.call == "mlp_predictor") {
    auto predictor = model.predictor();
    return measure(state, [&] { return predictor(data.x.row(get_next_row()))[0]; });
  }
  const Eigen::MatrixX<T> column_major_data = data.x;
  measure(state, [&] { return model.predict_proba(column_major_data); });
}

/// Times fit(), or its model's predictions, as the shape's call says.
template <class T, class Fit>
void time_call(State& state, const Shape& shape, const nr::Matrix<T>& x, const Fit& fit) {
  if (shape.call.ends_with("_fit")) return measure(state, fit);
  const auto model = fit();
  measure(state, [&] { return model.predict(x); });
}

template <class T>
void time_other(State& state, const Shape& shape) {
  const auto data = make_shape_data<T>(shape, std::min<Index>(shape.width, 10));
  const nr::Matrix<T>& x = data.x;
  const nr::Matrix<T> y = x.col(0);
  const double kernel_width = std::sqrt(static_cast<double>(shape.input_count));
  const auto run_if_selected = [&](const char* model, const auto& fit) {
    if (shape.call.starts_with(model)) time_call(state, shape, x, fit);
  };
  run_if_selected("perceptron", [&] { return nr::Perceptron{.epochs = 5}.fit(data); });
  run_if_selected("kmeans", [&] {
    return nr::KMeans{.clusters = shape.width, .max_iterations = 10, .tolerance = 0, .scaling = nr::Scaling::none}
        .fit(x);
  });
  run_if_selected("kohonen", [&] {
    const auto side = static_cast<Index>(std::ceil(std::sqrt(shape.width)));
    return nr::KohonenMap{.grid = {side, side},
                          .training = nr::MapTraining::online,
                          .start = nr::MapInitialization::sampled,
                          .epochs = 1}
        .fit(x);
  });
  run_if_selected("rbf", [&] {
    return nr::RbfRegressor{.centers = shape.width, .width = kernel_width, .ridge = 1e-5}.fit(x, y);
  });
  run_if_selected("pnn", [&] { return nr::Pnn{.width = kernel_width}.fit(data); });
  run_if_selected("grnn", [&] { return nr::Grnn{.width = kernel_width}.fit(x, y); });
  run_if_selected("elman", [&] {
    return nr::Elman{.hidden = shape.width, .validation_fraction = 0}.fit(x, y,
                                                                          nr::Adam{.batch_size = 16, .epochs = 1});
  });
  run_if_selected("hebbian", [&] {
    return nr::HebbianLayer{.units = std::min(shape.width, shape.input_count), .epochs = 1}.fit(x);
  });
}

const bool registered[] = {
    register_shapes("neurite", make_mlp_shapes(),
                    []<class T>(State& state, const Shape& shape, T) { time_mlp<T>(state, shape); }),
    register_shapes("neurite", make_other_shapes(),
                    []<class T>(State& state, const Shape& shape, T) { time_other<T>(state, shape); }),
};

}  // namespace
}  // namespace bench
