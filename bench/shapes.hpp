// Shapes that nothing was tuned to. A benchmark's name encodes its shape, and the Python peers read it from
// there.
#pragma once

#include <string>
#include <vector>

#include "workload.hpp"

namespace bench {

struct Shape {
  std::string call;
  Index rows = 0;
  Index input_count = 0;
  Index width = 0;  // of both hidden layers, or the number of centers, units or classes
  Index batch_size = 64;
  std::string activation = "relu";
  std::string scalar = "float";

  std::string format_name(const char* library) const {
    return std::format("wide:{}:{}:{}:{}:{}:{}:{}/{}", call, rows, input_count, width, batch_size, activation,
                       scalar, library);
  }
};

inline std::vector<Shape> make_mlp_shapes() {
  std::vector<Shape> shapes;
  const auto add_shapes = [&](Shape shape, std::initializer_list<const char*> calls) {
    for (const char* call : calls) {
      shape.call = call;
      shapes.push_back(shape);
    }
  };
  for (const Index input_count : {1, 20, 2000}) {
    for (const Index width : {1, 3, 17, 100, 1000}) {
      const Index rows = input_count == 2000 || width == 1000 ? 4000 : 20'000;
      add_shapes({"", rows, input_count, width}, {"mlp_fit", "mlp_predict", "mlp_predictor"});
      if (input_count > 1 && width % 17 == 0) add_shapes({"", rows, input_count, width}, {"mlp_columns"});
      if (input_count > 1) add_shapes({"", rows, input_count, width}, {"mlp_one_row"});
    }
  }
  for (const Index batch_size : {1, 3, 8, 500, 4096})
    add_shapes({"", batch_size < 100 ? 2000 : 20'000, 20, 100, batch_size}, {"mlp_fit"});
  add_shapes({"", 10, 20, 17}, {"mlp_fit", "mlp_predict"});
  add_shapes({"", 10'000'000, 5, 17, 4096}, {"mlp_fit", "mlp_predict"});
  for (const char* scalar : {"float", "double"}) {
    for (const char* activation : {"relu", "leaky", "silu", "tanh", "sigmoid"})
      add_shapes({"", 20'000, 30, 50, 64, activation, scalar}, {"mlp_fit", "mlp_predict", "mlp_predictor"});
  }
  add_shapes({"", 4000, 300, 700, 64, "relu", "double"}, {"mlp_fit", "mlp_predict", "mlp_predictor"});
  return shapes;
}

inline std::vector<Shape> make_other_shapes() {
  std::vector<Shape> shapes;
  for (const char* call :
       {"perceptron_fit", "perceptron_predict", "kmeans_fit", "kmeans_predict", "kohonen_fit", "rbf_fit",
        "rbf_predict", "pnn_predict", "grnn_predict", "elman_fit", "elman_predict", "hebbian_fit"}) {
    shapes.insert(shapes.end(), {{call, 100, 3, 3},
                                 {call, 20'000, 1, 17},
                                 {call, 5000, 100, 256},
                                 {call, 2000, 2000, 3},
                                 {call, 2000, 1000, 256},
                                 {call, 5000, 20, 100, 64, "relu", "double"}});
  }
  return shapes;
}

/// Gaussian rows, whose class follows from the first input.
template <class T>
nr::LabeledData<T> make_shape_data(const Shape& shape, Index class_count) {
  nr::LabeledData<T> data{make_gaussian<T>(shape.rows, shape.input_count)};
  const auto get_class = [=](T value) {
    return static_cast<int>(static_cast<Index>(std::abs(value) * static_cast<T>(class_count)) % class_count);
  };
  data.y = data.x.col(0).unaryExpr(get_class);
  return data;
}

/// Registers body(state, shape, scalar) for each shape.
template <class Body>
bool register_shapes(const char* library, const std::vector<Shape>& shapes, Body body) {
  for (const Shape& shape : shapes) {
    const auto run = [=](State& state) {
      if (shape.scalar == "float") return body(state, shape, 0.0F);
      return body(state, shape, 0.0);
    };
    register_workload(shape.format_name(library).c_str(), run, benchmark::kMicrosecond);
  }
  return true;
}

}  // namespace bench
