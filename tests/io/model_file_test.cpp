
#include <fstream>
#include <sstream>

#include <neurite/detail/serialization/crc32.hpp>
#include <neurite/detail/serialization/table_codecs.hpp>
#include <neurite/io/model_file.hpp>
#include <neurite/neurite.hpp>

#include "support/allocations.hpp"
#include "support/tables.hpp"

namespace {

namespace fs = std::filesystem;

template <class Model>
std::string serialize(const Model& model) {
  std::ostringstream stream;
  nr::save(model, stream);
  return stream.str();
}

template <class Model>
Model deserialize(const std::string& bytes) {
  std::istringstream stream(bytes);
  return nr::load<Model>(stream);
}

template <class Model>
Matrix<double> compute_outputs(const Model& model) {
  const Matrix<double> x = test::make_gaussian<double>(6, 3, 9);
  if constexpr (requires { model.schema(); }) {
    return model.predict_outputs(test::make_loans(6, 9));
  } else if constexpr (requires { model.search(x, 2); }) {
    return model.search(x, 2).distances.template cast<double>();
  } else if constexpr (requires { model.transform(x); }) {
    return model.transform(3 * x).template cast<double>();
  } else if constexpr (requires { model.distances(x); }) {
    return model.distances(x).template cast<double>();
  } else if constexpr (requires { model.decoder(); }) {
    return model.reconstruct(model.encode(x)).template cast<double>();
  } else {
    return nr::detail::predict_outputs<typename Model::Scalar>(model, x).template cast<double>();
  }
}

/// Calls visit(model) with a small model of each kind.
template <class T, class Visit>
void for_each_kind(const Visit& visit) {
  auto labeled = test::make_blobs<T>(24, 3, 3);
  labeled.weights = nr::Vector<T>::LinSpaced(24, 1, 2);
  const Matrix<T>& x = labeled.x;
  const nr::RegressionData<T> values{x, x.leftCols(2).array().sin(), labeled.weights};
  const nr::Adam short_training{.epochs = 3};
  const auto mlp = nr::MlpClassifier{.hidden = {4, 3},
                                     .activation = {nr::LeakyRelu{0.3}, nr::PiecewiseLinear{-1, 2, -3, 4}},
                                     .balance_classes = true,
                                     .validation_fraction = 0.2}
                       .fit(labeled, short_training);
  const auto regressor = nr::MlpRegressor{.hidden = {4}}.fit(values, short_training);
  const auto knn = nr::KnnClassifier{.k = 3,
                                     .metric = nr::Metric::cosine,
                                     .weights = nr::NeighborWeights::distance,
                                     .scaling = nr::Scaling::clipped}
                       .fit(labeled);
  const auto grnn = nr::Grnn{}.fit(values);
  const auto map = nr::KohonenMap{.grid = {2, 3, nr::GridShape::hexagonal}}.fit(x);
  visit(mlp);
  visit(regressor);
  visit(knn);
  visit(grnn);
  visit(map);
  visit(map.label_units(x, labeled.y));
  visit(nr::Perceptron{.epochs = 3}.fit(labeled));
  visit(nr::KnnRegressor{.metric = nr::Metric::manhattan}.fit(values));
  visit(nr::RbfClassifier{.centers = 5, .width_rule = nr::RbfWidths::nearest_centers}.fit(labeled));
  visit(nr::RbfRegressor{.centers = 5}.fit(values));
  visit(nr::Pnn{.losses = Matrix<double>{{0, 1, 2}, {3, 0, 1}, {1, 1, 0}}}.fit(labeled));
  visit(nr::KMeans{.clusters = 3}.fit(x));
  visit(nr::HebbianLayer{.units = 2, .epochs = 3}.fit(x));
  visit(nr::Hopfield{}.fit(Matrix<T>{{1, -1, 1}}));
  visit(nr::Elman{.hidden = 3}.fit(x, values.y, short_training));
  visit(nr::AverageClassifierModel<T>({mlp, knn}, std::vector<double>{1, 3}, {{"first", 0.1, 0.2, 0.25}}));
  visit(nr::AverageRegressorModel<T>({regressor, grnn}));
  visit(nr::NeighborIndex<T>(x, {nr::Metric::chebyshev, nr::SearchMethod::tree}));
  visit(nr::Scaler<T>::fit(x, nr::Scaling::clipped));
  visit(nr::fit_table<T>(
      test::make_loans(40),
      {.targets = {"outcome"}, .missing_cells = {"-9"}, .missing_codes = {-9}, .costs = {{"bad", 5}}},
      nr::MlpClassifier{.hidden = {3}}, short_training));
}

nr::MlpRegressorModel<float> make_single_unit_model(const nr::Activation& activation, Index inputs = 1) {
  return nr::MlpRegressorModel<float>(
      nr::Network<float>({{Matrix<float>::Ones(1, inputs), nr::Vector<float>::Zero(1), activation}}));
}

std::string make_header_bytes(const std::string& header) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), 8) + header;
}

}  // namespace

TEMPLATE_TEST_CASE("save and load round-trip every kind of model bitwise", "", float, double) {
  for_each_kind<TestType>([]<class Model>(const Model& model) {
    CAPTURE(nr::detail::Codec<Model>::kind);
    const std::string bytes = serialize(model);
    const auto loaded = deserialize<Model>(bytes);
    CHECK(test::get_max_difference(compute_outputs(loaded), compute_outputs(model)) == 0);
    CHECK((serialize(loaded) == bytes));
  });
}

// Files of a released version never change. NEURITE_WRITE_SAVED writes those that are absent, for a new kind or
// version.
TEST_CASE("load opens the fixtures of every format version with their recorded predictions") {
  const std::string version = GENERATE("v1", "v2");
  for_each_kind<float>([&]<class Model>(const Model& model) {
    const fs::path stem = fs::path(NEURITE_TESTS_DIR) / "io/saved" / version / nr::detail::Codec<Model>::kind;
    const fs::path path = fs::path(stem) += ".safetensors";
    CAPTURE(path);
    if (std::getenv("NEURITE_WRITE_SAVED") != nullptr && !fs::exists(path)) {
      nr::save(model, path);
      std::ofstream(fs::path(stem) += ".txt") << compute_outputs(model).format(9) << '\n';
    }
    const auto loaded = nr::load<Model>(path);
    const Matrix<double> outputs = compute_outputs(loaded);
    std::ifstream recorded(fs::path(stem) += ".txt");
    for (const double predict : outputs.reshaped<Eigen::RowMajor>()) {
      double recorded_output = 1e9;
      recorded >> recorded_output;
      CHECK_THAT(predict, WithinAbs(recorded_output, 2e-4));
    }
    std::ifstream original_stream(path, std::ios::binary);
    std::istringstream resaved_stream(serialize(loaded));
    const nr::detail::SafetensorsFile original(original_stream);
    const nr::detail::SafetensorsFile resaved(resaved_stream);
    for (const auto& [name, tensor] : original.tensors) CHECK(resaved.tensors.at(name).shape == tensor.shape);
    for (const auto& [name, text] : original.metadata) {
      if (name != "version" && name != "checksum") CHECK(resaved.metadata.at(name) == text);
    }
    CHECK(test::get_max_difference(compute_outputs(deserialize<Model>(resaved_stream.str())), outputs) == 0);
  });
}

TEST_CASE("save and load preserve an activation's parameters") {
  const std::string bytes = serialize(make_single_unit_model(nr::LeakyRelu{0.3}));
  CHECK(deserialize<nr::MlpRegressorModel<float>>(bytes).predict(Matrix<float>{{-2}})(0, 0) == -0.6F);
  CHECK(deserialize<nr::MlpRegressorModel<float>>(serialize(make_single_unit_model(nr::MultiThreshold{{-1, 0, 5}})))
            .predict(Matrix<float>{{1}})(0, 0) == 2);
}

TEST_CASE("load converts float to double, but not the reverse or another kind") {
  const std::string bytes = serialize(make_single_unit_model(nr::LeakyRelu{0.3}));
  const auto double_model = deserialize<nr::MlpRegressorModel<double>>(bytes);
  CHECK(double_model.predict(Matrix<double>{{-2}})(0, 0) == -0.6);

  test::check_error([&] { deserialize<nr::MlpRegressorModel<float>>(serialize(double_model)); }, {"double"});
  test::check_error([&] { deserialize<nr::PnnModel<float>>(bytes); }, {"mlp_regressor", "pnn"});
}

TEST_CASE("load leaves a stream at the end of the model") {
  const std::string bytes = serialize(make_single_unit_model(nr::Relu{}));
  std::istringstream stream(bytes + serialize(make_single_unit_model(nr::Tanh{})));
  nr::load<nr::MlpRegressorModel<float>>(stream);
  CHECK(nr::load<nr::MlpRegressorModel<float>>(stream).network().activation(0).is<nr::Tanh>());
}

TEST_CASE("load rejects a truncated, modified or newer file") {
  using Model = nr::MlpRegressorModel<float>;
  CHECK(nr::detail::compute_crc32("123456789") == 0xCBF43926);
  const std::string bytes = serialize(make_single_unit_model(nr::Tanh{}));
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    CAPTURE(offset);
    std::string changed = bytes;
    changed[offset] = static_cast<char>(changed[offset] ^ (1 << (offset % 8)));
    REQUIRE_THROWS_AS(deserialize<Model>(changed), nr::Error);
    REQUIRE_THROWS_AS(deserialize<Model>(bytes.substr(0, offset)), nr::Error);
  }
  std::string newer = bytes;
  newer.replace(newer.find(R"("version":"2")"), 13, R"("version":"9")");
  test::check_error([&] { deserialize<Model>(newer); }, {"version \"9\"", "newer"});
}

TEST_CASE("load rejects an oversized header before any large allocation") {
  const auto check_rejected = [](const std::string& bytes, const char* expected_fragment) {
    const auto load = [&] {
      test::check_error([&] { deserialize<nr::TableModel<float>>(bytes); }, {expected_fragment});
    };
    CHECK(test::measure_allocated_bytes(load) < 10'000'000);
  };
  check_rejected("age,income\n1,2\n", "not a safetensors file");
  check_rejected(std::string("\0\0\0\3\0\0\0\0{", 9), "truncated");
  check_rejected(make_header_bytes(std::string(500'000, '[')), "nested");
  check_rejected(make_header_bytes("{}"), "not a neurite model");
  check_rejected(
      make_header_bytes(
          R"({"__metadata__":{"format":"neurite","version":"1"},"w":{"dtype":"F32","shape":[100000000000],"data_offsets":[0,400000000000]}})"),
      "truncated");
}

TEST_CASE("save and load preserve a TableModel's formats and encodings") {
  nr::Random random(1);
  const nr::Table table = test::generate_table("day;shop;rate;y", 600, [&](int row) {
    return std::format("{} {}:00;s{};{},5%;{}", test::format_iso_date(row), row % 24, random.below(150),
                       random.below(40), row % 50 == 0 ? -999 : row + random.below(30));
  });
  const auto model =
      nr::fit_table(table, {.targets = {"y"}}, nr::MlpRegressor{.hidden = {4}}, nr::Adam{.epochs = 2});
  const auto loaded = deserialize<nr::TableModel<float>>(serialize(model));
  CHECK(loaded.predict(table) == model.predict(table));
  CHECK(nr::evaluate(loaded, table).rows.size() == 588);
  const nr::Record future{{"day", "2090-01-01"}, {"shop", "s1"}, {"rate", "3%"}};
  CHECK(loaded.predict(future) == model.predict(future));
  test::check_error([&] { loaded.predict(nr::Record{{"day", "2023-01-01"}, {"shop", "s1"}, {"rate", "3"}}); },
                    {"percent"});
}
