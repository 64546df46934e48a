// Any bytes as a model file either give a model that predicts, or throw nr::Error. The checksum is skipped, or
// no changed file would get further.
#include <sstream>

#include <neurite/detail/serialization/file_format.hpp>
#include <neurite/detail/serialization/table_codecs.hpp>
#include <neurite/io/model_file.hpp>
#include <neurite/io/torch.hpp>

namespace nr = neurite;

namespace {

using AnyModel =
    std::variant<nr::TableModel<float>, nr::AverageClassifierModel<float>, nr::AverageRegressorModel<float>,
                 nr::MlpClassifierModel<float>, nr::MlpRegressorModel<float>, nr::PerceptronModel<float>,
                 nr::KnnClassifierModel<float>, nr::KnnRegressorModel<float>, nr::RbfClassifierModel<float>,
                 nr::RbfRegressorModel<float>, nr::PnnModel<float>, nr::GrnnModel<float>, nr::KMeansModel<float>,
                 nr::KohonenModel<float>, nr::KohonenClassifierModel<float>, nr::HebbianModel<float>,
                 nr::HopfieldModel<float>, nr::ElmanModel<float>>;

template <class Model>
void run_predictions(const Model& model) {
  if constexpr (requires { model.schema(); }) {
    model.schema().select_min_cost_classes(
        model.predict_from_raw_values(nr::Matrix<double>::Ones(3, std::ssize(model.schema().inputs))));
  } else {
    const nr::Matrix<float> x = nr::Matrix<float>::Ones(3, model.input_count());
    model.predict(x);
    model.predictor()(x.row(0));
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  std::istringstream stream(std::string(reinterpret_cast<const char*>(bytes), size));
  nr::detail::SafetensorsFile file(stream);
  file.read_data(stream);
  stream.seekg(0);
  if (file.metadata.empty()) {
    run_predictions(nr::load_torch_classifier(stream, {.activation = nr::Relu{}}));
    return 0;
  }
  std::visit([](const auto& model) { run_predictions(model); },
             nr::detail::read_model_variant<AnyModel>(nr::detail::InputArchive(file)));
  nr::detail::read_and_verify(stream);
  return 0;
} catch (const nr::Error&) {
  return 0;
}
