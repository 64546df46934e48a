// mlpack on the network workloads.
#include <mlpack.hpp>

#include "shapes.hpp"

namespace bench {
namespace {

template <class T>
using MlpackNetwork =
    mlpack::FFN<mlpack::NegativeLogLikelihoodType<arma::Mat<T>>, mlpack::GlorotInitialization, arma::Mat<T>>;

/// mlpack keeps a sample in each column.
template <class T>
struct ColumnMajorData {
  explicit ColumnMajorData(const nr::LabeledData<T>& data)
      : x(data.x.data(), data.x.cols(), data.rows()),
        labels(data.y.template cast<T>().eval().data(), 1, data.rows()) {}

  arma::Mat<T> x;
  arma::Mat<T> labels;
};

/// Dense layers and a log-softmax, trained for one epoch of Adam.
template <class T>
MlpackNetwork<T> train_mlpack_epoch(const ColumnMajorData<T>& data, const std::vector<Index>& widths,
                                    Index batch_size, const std::string& activation) {
  using Values = arma::Mat<T>;
  MlpackNetwork<T> network;
  for (std::size_t l = 0; l < widths.size(); ++l) {
    if (l > 0 && activation == "relu") network.template Add<mlpack::ReLU<Values>>();
    if (l > 0 && activation == "leaky") network.template Add<mlpack::LeakyReLU<Values>>();
    if (l > 0 && activation == "silu") network.template Add<mlpack::SILU<Values>>();
    if (l > 0 && activation == "tanh") network.template Add<mlpack::TanH<Values>>();
    if (l > 0 && activation == "sigmoid") network.template Add<mlpack::Sigmoid<Values>>();
    network.template Add<mlpack::Linear<Values>>(widths[l]);
  }
  network.template Add<mlpack::LogSoftMax<Values>>();
  ens::Adam adam(0.001, batch_size, 0.9, 0.999, 1e-8, data.x.n_cols, -1);
  network.Train(data.x, data.labels, adam);
  return network;
}

template <class T>
void time_epoch(State& state, const nr::LabeledData<T>& data, const std::vector<Index>& widths, Index batch_size,
                const std::string& activation = "relu") {
  const ColumnMajorData column_major_data(data);
  measure(state, [&] { return train_mlpack_epoch(column_major_data, widths, batch_size, activation); });
}

template <class T>
void time_prediction(State& state, const nr::LabeledData<T>& data, const std::vector<Index>& widths,
                     const std::string& activation = "relu") {
  const ColumnMajorData column_major_data(data);
  const ColumnMajorData training_subset(
      data.subset(nr::detail::make_index_range(std::min<Index>(data.rows(), 200))));
  MlpackNetwork<T> network = train_mlpack_epoch(training_subset, widths, 256, activation);
  arma::Mat<T> outputs;
  measure(state, [&] {
    network.Predict(column_major_data.x, outputs, std::min<std::size_t>(512, column_major_data.x.n_cols));
    return outputs[0];
  });
}

/// For column-major input, the time excludes the transposition that mlpack would need.
template <class T>
void time_shape(State& state, Shape shape) {
  const std::vector<Index> widths{shape.width, shape.width, 2};
  if (shape.call == "mlp_fit")
    return time_epoch(state, make_shape_data<T>(shape, 2), widths, shape.batch_size, shape.activation);
  if (shape.call == "mlp_predictor" || shape.call == "mlp_one_row") shape.rows = 1;
  time_prediction(state, make_shape_data<T>(shape, 2), widths, shape.activation);
}

const bool registered[] = {
    register_shapes("mlpack", make_mlp_shapes(),
                    []<class T>(State& state, const Shape& shape, T) { time_shape<T>(state, shape); }),
    register_workload("T1/mlpack",
                      [](State& state) { time_epoch(state, make_two_classes(100'000, 28), {64, 64, 2}, 32); }),
    register_workload("T2/mlpack",
                      [](State& state) { time_epoch(state, make_two_classes(100'000, 28), {64, 64, 2}, 256); }),
    register_workload("T3/mlpack",
                      [](State& state) { time_epoch(state, get_fashion_training_set(), {256, 10}, 128); }),
    register_workload(
        "P1/mlpack", [](State& state) { time_prediction(state, make_two_classes(1, 28), {64, 64, 2}); },
        benchmark::kNanosecond),
    register_workload("P2/mlpack",
                      [](State& state) { time_prediction(state, make_two_classes(100'000, 28), {64, 64, 2}); }),
    register_workload("P3/mlpack",
                      [](State& state) { time_prediction(state, get_fashion_training_set(), {256, 10}); }),
};

}  // namespace
}  // namespace bench
