// Codecs of the components that several models share. The keys and enumerator names are part of the file format.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/core/variant.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/serialization/model_archive.hpp"
#include "neurite/network/network.hpp"
#include "neurite/neurons/activations.hpp"
#include "neurite/optim/stop_reason.hpp"
#include "neurite/optim/training_report.hpp"
#include "neurite/search/metric.hpp"
#include "neurite/search/neighbor_index.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Serializes one type. A specialization has write(OutputArchive, value) and read(InputArchive), and also a `kind`
/// if the type can be the root of a file.
template <class Model>
struct Codec;

template <Real T>
struct Codec<Scaler<T>> {
  static constexpr const char* kind = "scaler";

  static void write(const OutputArchive& archive, const Scaler<T>& scaler) {
    archive.write_vector("offset", scaler.offset());
    archive.write_vector("factor", scaler.factor());
    archive.write_number("knee", scaler.get_clip_threshold());
  }

  static Scaler<T> read(const InputArchive& archive) {
    return {archive.read_vector<T>("offset"), archive.read_vector<T>("factor"), archive.read_number<T>("knee")};
  }
};

template <>
struct Codec<Activation> {
  static void write(const OutputArchive& archive, const Activation& activation) {
    archive.write_string("activation", get_activation_name(activation));
    std::vector<double> values;
    activation.visit([&](auto function) {
      for (const double* parameter : get_parameter_pointers(function)) values.push_back(*parameter);
    });
    archive.write_vector("activation_parameters", values);
  }

  static Activation read(const InputArchive& archive) { return read_alternative(archive, Activation()); }

 private:
  /// Returns pointers to the parameters of an activation function, in the order in which they are stored.
  template <class Function>
  static std::vector<double*> get_parameter_pointers(Function& function) {
    std::vector<double*> pointers;
    if constexpr (requires { function.slope; }) pointers = {&function.slope};
    if constexpr (requires { function.high; })
      pointers = {&function.from, &function.to, &function.low, &function.high};
    if constexpr (requires { function.thresholds; }) {
      for (double& threshold : function.thresholds) pointers.push_back(&threshold);
    }
    return pointers;
  }

  /// Reads the alternative that has the stored name. The second argument only deduces `Functions`.
  template <class... Functions>
  static Activation read_alternative(const InputArchive& archive, const Variant<Functions...>& /*type_list*/) {
    const std::vector<double> values = archive.read_vector<double>("activation_parameters");
    const std::string& name = archive.read_string("activation");
    std::optional<Activation> activation;
    const auto try_alternative = [&](auto function) {
      if (name != function.name) return;
      if constexpr (requires { function.thresholds; }) function.thresholds.resize(values.size());
      const std::vector<double*> parameters = get_parameter_pointers(function);
      if (parameters.size() != values.size())
        throw_error("the activation {} has {} stored parameters; expected {}", name, values.size(),
                    parameters.size());
      for (std::size_t i = 0; i < values.size(); ++i) *parameters[i] = values[i];
      activation = function;
    };
    (try_alternative(Functions{}), ...);
    if (!activation) throw_detailed_error({.value = name}, "the activation {} is unknown", quote(name));
    return *activation;
  }
};

template <Real T>
struct Codec<Network<T>> {
  static void write(const OutputArchive& archive, const Network<T>& network) {
    for (Index l = 0; l < network.depth(); ++l) {
      const OutputArchive layer = archive.with_prefix("layers", l);
      layer.write_matrix("weight", network.weights(l));
      layer.write_vector("bias", network.bias(l));
      Codec<Activation>::write(layer, network.activation(l));
    }
  }

  static Network<T> read(const InputArchive& archive) {
    std::vector<DenseLayer<T>> layers;
    for (InputArchive layer = archive.with_prefix("layers", 0); layer.contains("weight");
         layer = archive.with_prefix("layers", std::ssize(layers))) {
      layers.push_back({layer.read_matrix<T>("weight"), layer.read_matrix<T>("bias").reshaped(),
                        Codec<Activation>::read(layer)});
    }
    return Network<T>(layers);
  }
};

template <>
struct Codec<TrainingReport> {
  static constexpr std::array stop_reason_names{"not_trained",        "converged",      "iteration_limit",
                                                "target_reached",     "no_improvement", "stopped_by_user",
                                                "line_search_failed", "diverged"};

  static void write(const OutputArchive& archive, const TrainingReport& report) {
    archive.write_enum("stop_reason", report.stop_reason, stop_reason_names);
    archive.write_number("epochs", report.epochs);
    archive.write_number("best_epoch", report.best_epoch);
    archive.write_vector("training_loss", report.training_loss);
    archive.write_vector("validation_loss", report.validation_loss);
  }

  static TrainingReport read(const InputArchive& archive) {
    return {archive.read_enum<StopReason>("stop_reason", stop_reason_names), archive.read_number<Index>("epochs"),
            archive.read_number<Index>("best_epoch"), archive.read_vector<double>("training_loss"),
            archive.read_vector<double>("validation_loss")};
  }
};

/// The tree or projection is not stored; it is rebuilt from the rows.
template <Real T>
struct Codec<NeighborIndex<T>> {
  static constexpr const char* kind = "neighbor_index";
  static constexpr std::array metric_names{"euclidean", "manhattan", "chebyshev", "cosine"};
  static constexpr std::array method_names{"automatic", "scan", "tree", "projection"};

  static void write(const OutputArchive& archive, const NeighborIndex<T>& index) {
    archive.write_matrix("rows", index.get_stored_rows());
    archive.write_enum("metric", index.options().metric, metric_names);
    archive.write_enum("method", index.options().method, method_names);
  }

  static NeighborIndex<T> read(const InputArchive& archive) {
    return NeighborIndex<T>(archive.read_matrix<T>("rows"),
                            {archive.read_enum<Metric>("metric", metric_names),
                             archive.read_enum<SearchMethod>("method", method_names)});
  }
};

/// Writes `component` with the key prefix "name.".
template <class Component>
void write_component(const OutputArchive& archive, const char* name, const Component& component) {
  Codec<Component>::write(archive.with_prefix(name), component);
}

template <class Component>
Component read_component(const InputArchive& archive, const char* name) {
  return Codec<Component>::read(archive.with_prefix(name));
}

/// Writes a model and its kind.
template <class Model>
void write_model(const OutputArchive& archive, const Model& model) {
  archive.write_string("kind", Codec<Model>::kind);
  Codec<Model>::write(archive, model);
}

/// Reads the alternative of `Variant` that has the stored kind, searching from `AlternativeIndex`.
template <class Variant, std::size_t AlternativeIndex = 0>
Variant read_model_variant(const InputArchive& archive) {
  const std::string& kind = archive.read_string("kind");
  if constexpr (AlternativeIndex == std::variant_size_v<Variant>) {
    throw_detailed_error({.value = kind}, "a nested model has the unsupported kind {}", quote(kind));
  } else {
    using Model = std::variant_alternative_t<AlternativeIndex, Variant>;
    if (kind == Codec<Model>::kind) return Variant(Codec<Model>::read(archive));
    return read_model_variant<Variant, AlternativeIndex + 1>(archive);
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
