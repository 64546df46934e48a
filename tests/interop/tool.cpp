// The C++ side of the interoperability tests. Arrays cross as safetensors, in double.
//
//   tool export DIRECTORY                      writes each model as ONNX, C and safetensors, with its predictions
//   tool import FILE CASE TASK ACTIVATION      prints how far a state_dict's outputs are from those in CASE
//   tool steps FILE CASE adam|sgd OUTPUT       takes ten steps from a state_dict, and saves the model
#include <fstream>
#include <print>

#include <neurite/detail/serialization/file_reader.hpp>
#include <neurite/detail/serialization/model_archive.hpp>
#include <neurite/detail/serialization/torch_modules.hpp>
#include <neurite/io/c_export.hpp>
#include <neurite/io/model_file.hpp>
#include <neurite/io/onnx.hpp>
#include <neurite/io/torch.hpp>
#include <neurite/neurite.hpp>

namespace {

namespace nr = neurite;
namespace fs = std::filesystem;
using Array = nr::Matrix<double>;

Array read_array(const fs::path& file, const char* name) {
  return nr::detail::read_file(
      file, [&](std::istream& stream) { return nr::detail::StateDict(stream).consume_tensor(name); });
}

template <class Model>
void write_case(const fs::path& stem, const Model& model, const Array& x) {
  Array predictions;
  Eigen::VectorXi decisions;
  if constexpr (requires { model.schema(); }) {
    predictions = model.predict_from_raw_values(x);
    if (model.task() == nr::TableTask::classify) decisions = model.schema().select_min_cost_classes(predictions);
  } else {
    predictions = nr::detail::predict_outputs<typename Model::Scalar>(model, x).template cast<double>();
    if constexpr (requires { model.classes(); }) decisions = model.predict(x);  // the labels are 0, 1, ...
  }
  nr::detail::SafetensorsWriter file;
  const nr::detail::OutputArchive arrays(file);
  arrays.write_matrix("x", x);
  arrays.write_matrix("answers", predictions);
  arrays.write_vector("decisions", decisions);
  nr::replace_file(fs::path(stem) += ".case", file.serialize());
  nr::save(model, fs::path(stem) += ".safetensors");
  nr::export_onnx(model, fs::path(stem) += ".onnx");
  nr::export_c(model, fs::path(stem) += ".h");
}

template <class T>
void export_matrix_models(const fs::path& directory, const std::string& suffix) {
  nr::Random random(1);
  const auto draw = [&](nr::Index rows, double spread) -> nr::Matrix<T> {
    return nr::Matrix<T>::NullaryExpr(rows, 4, [&] { return static_cast<T>(5 + spread * random.normal()); });
  };
  const nr::Matrix<T> x = draw(300, 2);
  const Array test_data = draw(50, 4).template cast<double>();
  const Eigen::VectorXi two = (x.col(0).array() > x.col(1).array()).template cast<int>();
  const Eigen::VectorXi three = two + (x.col(2).array() > 5).template cast<int>().matrix();
  const nr::Matrix<T> values = 100 * x.leftCols(2).array().sin() + 7;
  const auto write = [&](const std::string& name, const auto& model) {
    write_case(directory / (name + suffix), model, test_data);
  };

  const nr::Adam brief{.epochs = 5};
  const auto mlp = nr::MlpClassifier{}.fit(x, three, brief);
  const auto curve = nr::MlpRegressor{.hidden = {8}}.fit(x, values, brief);
  const auto rbf =
      nr::RbfRegressor{.centers = 20, .width_rule = nr::RbfWidths::nearest_centers, .ridge = 1e-4}.fit(x, values);
  const auto line = nr::Perceptron{}.fit(x, two);
  write("mlp", mlp);
  write("curve", curve);
  write("rbf_regressor", rbf);
  write("perceptron", line);
  const nr::Network<T> gate({{nr::Matrix<T>{{1, -1}}, nr::Vector<T>::Zero(1), nr::Sigmoid{}}});
  const nr::Network<T> saturated(
      {{nr::Matrix<T>{{50, 0}, {60, 0}, {0, 70}}, nr::Vector<T>::Zero(3), nr::Sigmoid{}}});
  const Array tied{{1, 1}, {1, 2}, {2, 1}, {0, 0}};  // equal probabilities, between which the logits decide
  write_case(directory / ("tie" + suffix), nr::MlpClassifierModel<T>(gate, std::vector{0, 1}), tied);
  write_case(directory / ("saturated" + suffix), nr::MlpClassifierModel<T>(saturated, std::vector{0, 1, 2}), tied);
  write("priors", nr::MlpClassifier{.hidden = {5}, .balance_classes = true}.fit(x, two, brief));
  write("chi_squared", nr::MlpClassifier{.hidden = {5}, .loss = nr::Loss::chi_squared}.fit(x, two, brief));
  write("rbf_classifier", nr::RbfClassifier{.centers = 20, .ridge = 1e-4}.fit(x, three));
  write("average_classifier", nr::AverageClassifierModel<T>({mlp, line}, std::vector<double>{2, 1}));
  write("average_regressor", nr::AverageRegressorModel<T>({curve, rbf}));
  for (const nr::Activation& f : std::vector<nr::Activation>{
           nr::LeakyRelu{0.2}, nr::Silu{}, nr::Tanh{}, nr::Sigmoid{2}, nr::PiecewiseLinear{-1, 2, -3, 4},
           nr::Step{}, nr::Sign{}, nr::MultiThreshold{{-1, 0.5}}}) {
    nr::Network<T> network(4, {{6, f}, {2, nr::Softmax{0.5}}});
    network.randomize(random);
    write(nr::get_activation_name(f), nr::MlpRegressorModel<T>(network, mlp.scaler()));
  }
}

/// Its names and labels try to break out of C.
void export_table_models(const fs::path& directory) {
  const std::array<std::string, 3> words{"*/ #error \"x\" /*", "a\\\"?\?/\nb", "caf\xC3\xA9 REAL @~#"};
  nr::Random random(1);
  std::vector<nr::Column> columns{{"size */ \"\\"}, {"gaps"}, {"value"}};
  std::array<std::vector<std::string>, 2> texts;
  for (int i = 0; i < 200; ++i) {
    const double size = random.normal();
    columns[0].values.push_back(size);
    columns[1].values.push_back(i % 7 == 0 ? -999 : 50 + random.normal());
    columns[2].values.push_back(1000 + 30 * size + i % 3);
    texts[0].push_back(i % 11 == 0 ? "" : words[i % 3]);
    texts[1].push_back(words[size + random.normal() > 0 ? i % 2 : 2]);
  }
  columns.insert(columns.end(), {nr::Column::of_text("word", texts[0]), nr::Column::of_text("label", texts[1])});
  const nr::Table table(columns);
  const double separation = nr::missing_value;
  const Array raw{{0.5, 50, 0}, {-1, -999, 1}, {separation, separation, separation},
                  {40, 49, 2},  {0, 52, -1},   {0.25, -1e6, 17}};
  write_case(directory / "table_classifier",
             nr::fit_table(table, {.targets = {"label"}, .ignored = {"value"}, .costs = {{words[1], 4}}},
                           nr::MlpClassifier{}),
             raw);
  write_case(
      directory / "table_auto",
      nr::fit_table(table, {.targets = {"value"}, .ignored = {"label"}}, nr::AutoRegressor{.exportable = true}),
      raw);
}

/// A seeded property test: every column and the target get an offset and a scale from 1e-12 to 1e12.
void export_rescaled_models(const fs::path& directory, int seed) {
  nr::Random random(seed);
  constexpr nr::Index row_count = 200;
  // An offset stays within `max_ratio` scales, so that the scalar can still resolve the values.
  const auto rescale = [&](const Array& standard, double max_ratio) {
    Array values = standard;
    for (auto column : values.colwise()) {
      const double scale = std::pow(10, random.uniform(-12, 12));
      const double offset = std::min(std::pow(10, random.uniform(-12, 12)), max_ratio * scale);
      column = scale * column.array() + (random.below(2) == 0 ? offset : -offset);
    }
    return values;
  };
  Array standard = Array::NullaryExpr(row_count, 4, [&] { return random.normal(); });
  standard.col(3) = standard.col(0) - standard.col(1).cwiseAbs() + 0.1 * standard.col(3);
  const Eigen::VectorXi labels = (standard.col(3).array() > -0.8).cast<int>();
  const auto get_stem = [&](const char* name) { return directory / std::format("{}_{}", name, seed); };
  const nr::Adam brief{.epochs = 20};

  const nr::Matrix<float> narrow = rescale(standard, 1e5).cast<float>();
  const nr::Matrix<float> x = narrow.leftCols(3);
  write_case(get_stem("rescaled_classifier"), nr::MlpClassifier{.hidden = {8}}.fit(x, labels, brief),
             x.cast<double>());
  write_case(get_stem("rescaled_regressor"), nr::MlpRegressor{.hidden = {8}}.fit(x, narrow.col(3), brief),
             x.cast<double>());

  const Array wide = rescale(standard, 1e12);
  std::vector<nr::Column> columns{{"a"}, {"b"}, {"c"}, {"value"}, {"label"}};
  std::vector<std::string> words;
  Array raw(row_count, 4);
  for (nr::Index i = 0; i < row_count; ++i) {
    raw.row(i) << wide.row(i).head(3), static_cast<double>(random.below(3));
    if (i % 10 == 0) raw(i, random.below(3)) = nr::missing_value;
    for (const nr::Index j : {0, 1, 2}) columns[j].values.push_back(raw(i, j));
    columns[3].values.push_back(wide(i, 3));
    columns[4].values.push_back(labels[i]);
    words.emplace_back(1, static_cast<char>('p' + raw(i, 3)));
  }
  columns.push_back(nr::Column::of_text("word", words));
  raw.col(3).head(6) << -1, 3, 1.5, 1e300, nr::missing_value, nr::detail::make_infinity<double>();
  raw.col(0).segment(11, 3) << 1e300, -nr::detail::max_finite<double>, nr::detail::make_infinity<double>();
  const nr::Table table(columns);
  write_case(get_stem("table_rescaled_classifier"),
             nr::fit_table(table, {.targets = {"label"}, .ignored = {"value"}, .costs = {{"0", 3}}},
                           nr::MlpClassifier{.hidden = {8}}, brief),
             raw);
  const nr::TableOptions options{.targets = {"value"}, .ignored = {"label"}};
  write_case(get_stem("table_rescaled_regressor"),
             nr::fit_table(table, options, nr::MlpRegressor{.hidden = {8}}, brief), raw);
  write_case(get_stem("table_rescaled_linear"),
             nr::fit_table(table, options, nr::MlpRegressor{.hidden = {}}, brief), raw.bottomRows(100));
}

/// Dates with calendar features and a trend, and a category with a target encoding.
void export_calendar_model(const fs::path& directory) {
  nr::Random random(1);
  std::vector<nr::Column> columns{{"timestamp"}, {"y"}};
  std::vector<std::string> shops;
  for (int row = 0; row < 900; ++row) {
    const nr::Index shop = random.below(3) == 0 ? 0 : random.below(150);
    columns[0].values.push_back(row % 100 == 7 ? nr::missing_value : 1.7e9 + 50'000 * row);
    columns[1].values.push_back(row + 100 * std::sin(row) + static_cast<double>(shop));
    shops.push_back(std::format("s{}", shop));
  }
  columns.push_back(nr::Column::of_text("shop", shops));
  Array raw = Array::NullaryExpr(200, 2, [&](nr::Index /*row*/, nr::Index column) {
    return column == 0 ? 86'400 * std::floor(random.uniform(19'000, 21'000)) - static_cast<double>(random.below(2))
                       : static_cast<double>(random.below(160) - 1);
  });
  raw.col(0).head(3) << nr::missing_value, -1e9, 1e300;
  write_case(directory / "table_calendar",
             nr::fit_table(nr::Table(columns), {.targets = {"y"}}, nr::MlpRegressor{.hidden = {8}},
                           nr::Adam{.epochs = 20}),
             raw);
}

double measure_import_error(const fs::path& file, const fs::path& expected, const std::string& task,
                            const std::string& activation) {
  const nr::TorchOptions<double> options{.activation = activation == "relu" ? nr::Activation(nr::Relu{})
                                                                            : nr::Activation(nr::Tanh{})};
  const Array x = read_array(expected, "x");
  const Array predictions = task == "classify" ? nr::load_torch_classifier(file, options).predict_proba(x)
                                               : nr::load_torch_regressor(file, options).predict(x);
  return (predictions - read_array(expected, "answers")).cwiseAbs().maxCoeff();
}

template <class Trainer>
void take_steps(const fs::path& file, const fs::path& data, Trainer trainer, const fs::path& output) {
  const nr::LabeledData<float> rows{read_array(data, "x").cast<float>(), read_array(data, "y").cast<int>()};
  trainer.learning_rate = 0.01;
  trainer.batch_size = rows.rows();
  trainer.epochs = 10;
  trainer.schedule = nr::ConstantRate{};
  const auto start = nr::load_torch_classifier(file, {.activation = nr::Tanh{}});
  nr::save(nr::MlpClassifier{.weight_decay = 0.1, .validation_fraction = 0}.resume(start, rows, trainer), output);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "export") {
    export_matrix_models<float>(words.at(1), "");
    export_matrix_models<double>(words.at(1), "_double");
    export_table_models(words.at(1));
    export_calendar_model(words.at(1));
    for (int seed = 0; seed < 12; ++seed) export_rescaled_models(words.at(1), seed);
  } else if (words.at(0) == "import") {
    std::println("{:g}", measure_import_error(words.at(1), words.at(2), words.at(3), words.at(4)));
  } else if (words.at(3) == "adam") {
    take_steps(words[1], words[2], nr::Adam{}, words.at(4));
  } else {
    take_steps(words[1], words[2], nr::Sgd{}, words.at(4));
  }
}
