// Codecs of the models that consist of dense layers. The keys and enumerator names are part of the file format.
#pragma once

#include "neurite/core/types.hpp"
#include "neurite/detail/serialization/common_codecs.hpp"
#include "neurite/detail/serialization/model_archive.hpp"
#include "neurite/models/elman_model.hpp"
#include "neurite/models/hebbian.hpp"
#include "neurite/models/mlp.hpp"
#include "neurite/models/network_regressor.hpp"
#include "neurite/models/perceptron.hpp"
#include "neurite/models/radial_layer.hpp"
#include "neurite/models/rbf.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The codec of a classifier or regressor that has a Network, optionally after a RadialLayer.
template <class Model, class T = Model::Scalar>
struct NetworkCodec {
  static constexpr bool is_classifier = requires(const Model& model) { model.classes(); };
  static constexpr bool has_radial_layer = requires(const Model& model) { model.front().widths(); };

  static void write(const OutputArchive& archive, const Model& model) {
    Codec<Network<T>>::write(archive, model.network());
    write_component(archive, "scaler", model.scaler());
    write_component(archive, "report", model.report());
    if constexpr (is_classifier) {
      archive.write_vector("classes", model.classes());
      archive.write_vector("class_factors", model.class_factors());
    } else {
      write_component(archive, "target_scaler", model.target_scaler());
    }
    if constexpr (has_radial_layer) {
      archive.write_matrix("centers", model.front().centers());
      archive.write_vector("widths", model.front().widths());
    }
  }

  static Model read(const InputArchive& archive) {
    const auto read_model = [&](const auto&... input_layer) {
      const auto scaler = read_component<Scaler<T>>(archive, "scaler");
      const auto report = read_component<TrainingReport>(archive, "report");
      if constexpr (is_classifier) {
        return Model(Codec<Network<T>>::read(archive), archive.read_vector<int>("classes"), scaler,
                     archive.read_vector<T>("class_factors"), report, input_layer...);
      } else {
        return Model(Codec<Network<T>>::read(archive), scaler, read_component<Scaler<T>>(archive, "target_scaler"),
                     report, input_layer...);
      }
    };
    if constexpr (has_radial_layer) {
      return read_model(RadialLayer<T>(archive.read_matrix<T>("centers"), archive.read_vector<T>("widths")));
    } else {
      return read_model();
    }
  }
};

template <Real T>
struct Codec<MlpClassifierModel<T>> : NetworkCodec<MlpClassifierModel<T>> {
  static constexpr const char* kind = "mlp_classifier";
};

template <Real T>
struct Codec<MlpRegressorModel<T>> : NetworkCodec<MlpRegressorModel<T>> {
  static constexpr const char* kind = "mlp_regressor";
};

template <Real T>
struct Codec<PerceptronModel<T>> : NetworkCodec<PerceptronModel<T>> {
  static constexpr const char* kind = "perceptron";
};

template <Real T>
struct Codec<RbfClassifierModel<T>> : NetworkCodec<RbfClassifierModel<T>> {
  static constexpr const char* kind = "rbf_classifier";
};

template <Real T>
struct Codec<RbfRegressorModel<T>> : NetworkCodec<RbfRegressorModel<T>> {
  static constexpr const char* kind = "rbf_regressor";
};

template <Real T>
struct Codec<ElmanModel<T>> : NetworkCodec<ElmanModel<T>> {
  static constexpr const char* kind = "elman";
};

/// The encoder is stored at the root, and the decoder under "decoder.".
template <Real T>
struct Codec<HebbianModel<T>> {
  static constexpr const char* kind = "hebbian";
  using RegressorCodec = NetworkCodec<NetworkRegressor<T>>;

  static void write(const OutputArchive& archive, const HebbianModel<T>& model) {
    RegressorCodec::write(archive, model);
    RegressorCodec::write(archive.with_prefix("decoder"), model.decoder());
  }

  static HebbianModel<T> read(const InputArchive& archive) {
    return {RegressorCodec::read(archive), RegressorCodec::read(archive.with_prefix("decoder"))};
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
