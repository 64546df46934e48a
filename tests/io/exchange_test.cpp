// Import and export without Python. The files in saved/torch were written by PyTorch and scikit-learn, through
// tests/interop.
#include <fstream>
#include <sstream>

#include <neurite/detail/serialization/torch_modules.hpp>
#include <neurite/io/c_export.hpp>
#include <neurite/io/onnx.hpp>
#include <neurite/io/torch.hpp>
#include <neurite/tabular/table_plan.hpp>

#include "support/tables.hpp"

namespace {

std::filesystem::path get_fixture_path(const std::string& name) {
  return std::filesystem::path(NEURITE_TESTS_DIR) / "io/saved/torch" / name;
}

Matrix<double> read_array(const std::string& file, const char* name) {
  std::ifstream stream(get_fixture_path(file), std::ios::binary);
  return nr::detail::StateDict(stream).consume_tensor(name);
}

/// A state_dict of ones, from names and shapes.
nr::MlpRegressorModel<float> import_ones(const std::map<std::string, std::vector<Index>>& shapes,
                                         const nr::TorchOptions<float>& options = {.activation = nr::Relu{}}) {
  const std::vector<float> ones(64, 1);
  nr::detail::SafetensorsWriter file;
  for (const auto& [name, shape] : shapes) file.add_tensor(name, ones.data(), shape);
  std::istringstream stream(file.serialize());
  return nr::load_torch_regressor(stream, options);
}

}  // namespace

TEST_CASE("load_torch_classifier and load_torch_regressor reproduce the source library's outputs") {
  for (const std::string name : {"batch_norm", "sklearn_binary", "sklearn_three"}) {
    const auto model =
        nr::load_torch_classifier(get_fixture_path(name + ".safetensors"), {.activation = nr::Relu{}});
    CHECK(test::get_max_difference(model.predict_proba(read_array(name + ".case", "x")),
                                   read_array(name + ".case", "answers")) < 1e-5);
  }
  for (const std::string name : {"deep", "sklearn_values"}) {
    const auto model =
        nr::load_torch_regressor(get_fixture_path(name + ".safetensors"), {.activation = nr::Tanh{}});
    CHECK(test::get_max_difference(model.predict(read_array(name + ".case", "x")),
                                   read_array(name + ".case", "answers")) < 1e-5);
  }
}

TEST_CASE("Adam and Sgd reach PyTorch's weights after ten steps") {
  const auto load = [](const char* name) {
    return nr::load_torch_classifier(get_fixture_path(name), {.activation = nr::Tanh{}});
  };
  const nr::LabeledData<float> data{read_array("steps.case", "x").cast<float>(),
                                    read_array("steps.case", "y").cast<int>()};
  const auto check = [&](const auto& trainer, const char* expected) {
    const auto model = nr::MlpClassifier{.weight_decay = 0.1, .validation_fraction = 0}.resume(
        load("start.safetensors"), data, trainer);
    for (const Index l : {0, 1}) {
      CHECK(test::get_max_difference(model.network().weights(l), load(expected).network().weights(l)) < 1e-6);
      CHECK(test::get_max_difference(model.network().bias(l), load(expected).network().bias(l)) < 1e-6);
    }
  };
  check(nr::Adam{.learning_rate = 0.01, .batch_size = 40, .epochs = 10, .schedule = nr::ConstantRate{}},
        "after_adam.safetensors");
  check(nr::Sgd{.learning_rate = 0.01, .batch_size = 40, .epochs = 10, .schedule = nr::ConstantRate{}},
        "after_sgd.safetensors");
}

TEST_CASE("load_torch_regressor rejects a state_dict that it cannot interpret") {
  test::check_error([] { import_ones({{"0.weight", {2, 2}}, {"0.mask", {2}}}); }, {"\"0.mask\""});
  test::check_error([] { import_ones({{"0.weight", {2, 2}}, {"1.weight", {2}}}); }, {"\"1\"", "neither Linear"});
  test::check_error([] { import_ones({{"0.weight", {2, 2, 2}}}); }, {"two dimensions"});
  test::check_error([] { import_ones({{"0.weight", {2, 2}}, {"2.weight", {1, 3}}}); }, {"1 x 3", "1 x 2"});
  test::check_error([] { import_ones({{"0.weight", {2, 2}}, {"2.weight", {2, 2}}}, {}); }, {"activation"});
  test::check_error(
      [] {
        import_ones({{"0.weight", {2, 2}}, {"2.running_mean", {2}}, {"2.running_var", {2}}, {"4.weight", {2, 2}}});
      },
      {"before or after"});
}

TEST_CASE("TorchOptions::modules gives the order of named modules") {
  const std::map<std::string, std::vector<Index>> named_shapes{{"stem.weight", {4, 2}}, {"head.weight", {1, 4}}};
  test::check_error([&] { import_ones(named_shapes); }, {"order", "modules"});
  CHECK(import_ones(named_shapes, {.activation = nr::Relu{}, .modules = {"stem", "head"}})
            .predict(Matrix<float>{{1, 2}})(0, 0) == 12);
}

TEST_CASE("to_c escapes the text of a table") {
  nr::Table table(
      {{"*/ \"size\"\n", {0.1, 0.2, 0.8, 0.9}}, nr::Column::of_text("y", {"a?\?/", "a?\?/", "b\\", "b\\"})});
  const auto linear_model = nr::fit_table(table, {.targets = {"y"}}, nr::Perceptron{});
  test::check_contains(nr::to_c(linear_model, "gate"),
                       {R"("\052/ \042size\042\012")", R"("a\077\077/")", R"("b\134")", "int gate_predict("});
  test::check_contains(nr::to_onnx(linear_model), {"Gemm", "probabilities"});
  test::check_error([&] { nr::to_c(linear_model, "x; y"); }, {"identifier"});
}

TEST_CASE("to_onnx rejects a k-NN model") {
  const nr::Table table({{"x", {0.1, 0.2, 0.8, 0.9}}, nr::Column::of_text("y", {"a", "a", "b", "b"})});
  const auto neighbors = nr::fit_table(table, {.targets = {"y"}}, nr::KnnClassifier{.k = 1});
  test::check_error([&] { nr::to_onnx(neighbors); }, {"k-NN", "cannot be exported"});
}

TEST_CASE("to_c and to_onnx omit the zero blocks of an ensemble") {
  const Matrix<float> x = test::make_gaussian<float>(40, 3);
  const auto model = nr::MlpRegressor{.hidden = {32, 32}, .ensemble = 4}.fit(x, x.col(0), nr::Adam{.epochs = 1});
  test::check_contains(nr::to_c(model), {"[4096] = ", "+ 96, 32);"});
  CHECK(nr::to_onnx(model).size() < 2 * sizeof(float) * 4096);
}
