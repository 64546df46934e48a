// Codecs of the models that store rows, centers or patterns. The keys and enumerator names are part of the file
// format.
#pragma once

#include <array>
#include <utility>

#include "neurite/core/types.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/serialization/common_codecs.hpp"
#include "neurite/detail/serialization/model_archive.hpp"
#include "neurite/models/grnn.hpp"
#include "neurite/models/hopfield.hpp"
#include "neurite/models/kmeans.hpp"
#include "neurite/models/knn.hpp"
#include "neurite/models/kohonen_grid.hpp"
#include "neurite/models/kohonen_model.hpp"
#include "neurite/models/pnn.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The codec of both k-nearest-neighbor models.
template <class Model, class T = Model::Scalar>
struct KnnCodec {
  static constexpr bool is_classifier = requires(const Model& model) { model.classes(); };
  static constexpr std::array weighting_names{"uniform", "distance"};

  static void write(const OutputArchive& archive, const Model& model) {
    Codec<NeighborIndex<T>>::write(archive, model.index());
    write_component(archive, "scaler", model.scaler());
    archive.write_number("k", model.k());
    archive.write_enum("weighting", model.weighting(), weighting_names);
    if (model.row_weights().has_values())
      archive.write_vector("row_weights", model.row_weights().get_positive_values(model.index().row_count()));
    if constexpr (is_classifier) {
      archive.write_vector("labels", model.labels());
      archive.write_vector("classes", model.classes());
    } else {
      archive.write_matrix("targets", model.targets());
    }
  }

  static Model read(const InputArchive& archive) {
    const auto read_model = [&](auto stored_targets) {
      return Model({read_component<Scaler<T>>(archive, "scaler"), Codec<NeighborIndex<T>>::read(archive),
                    std::move(stored_targets), archive.read_vector<double>("row_weights"),
                    archive.read_enum<NeighborWeights>("weighting", weighting_names)},
                   archive.read_number<Index>("k"));
    };
    if constexpr (is_classifier) {
      const Classes classes(archive.read_vector<int>("classes"));
      return read_model(StoredLabels(classes, classes.get_class_indices(archive.read_vector<int>("labels"))));
    } else {
      const Matrix<T> values = archive.read_matrix<T>("targets");
      StoredTargets<T> targets;
      targets.append_rows(values);
      return read_model(std::move(targets));
    }
  }
};

template <Real T>
struct Codec<KnnClassifierModel<T>> : KnnCodec<KnnClassifierModel<T>> {
  static constexpr const char* kind = "knn_classifier";
};

template <Real T>
struct Codec<KnnRegressorModel<T>> : KnnCodec<KnnRegressorModel<T>> {
  static constexpr const char* kind = "knn_regressor";
};

/// Writes the entries that PnnModel and GrnnModel share.
template <class Model>
void write_kernel_rows(const OutputArchive& archive, const Model& model) {
  archive.write_matrix("rows", model.get_stored_rows());
  archive.write_vector("row_weights", model.row_weights());
  archive.write_number("width", model.width());
  write_component(archive, "scaler", model.scaler());
}

template <Real T>
struct Codec<PnnModel<T>> {
  static constexpr const char* kind = "pnn";

  static void write(const OutputArchive& archive, const PnnModel<T>& model) {
    write_kernel_rows(archive, model);
    archive.write_vector("labels", model.labels());
    archive.write_vector("priors", model.priors());
    archive.write_matrix("losses", model.losses());
  }

  static PnnModel<T> read(const InputArchive& archive) {
    return {archive.read_matrix<T>("rows"),
            archive.read_vector<int>("labels"),
            archive.read_number<double>("width"),
            read_component<Scaler<T>>(archive, "scaler"),
            archive.read_vector<double>("row_weights"),
            archive.read_vector<double>("priors"),
            archive.contains("losses") ? archive.read_matrix<double>("losses") : Matrix<double>()};
  }
};

template <Real T>
struct Codec<GrnnModel<T>> {
  static constexpr const char* kind = "grnn";

  static void write(const OutputArchive& archive, const GrnnModel<T>& model) {
    write_kernel_rows(archive, model);
    archive.write_matrix("targets", model.targets());
  }

  static GrnnModel<T> read(const InputArchive& archive) {
    return {archive.read_matrix<T>("rows"), archive.read_matrix<T>("targets"), archive.read_number<double>("width"),
            read_component<Scaler<T>>(archive, "scaler"), archive.read_vector<double>("row_weights")};
  }
};

/// Writes the entries that the codebook models share.
template <class Model>
void write_centers(const OutputArchive& archive, const Model& model) {
  archive.write_matrix("centers", model.get_scaled_centers());
  write_component(archive, "scaler", model.scaler());
  if constexpr (requires { model.report(); }) write_component(archive, "report", model.report());
}

template <Real T>
struct Codec<KMeansModel<T>> {
  static constexpr const char* kind = "kmeans";

  static void write(const OutputArchive& archive, const KMeansModel<T>& model) { write_centers(archive, model); }

  static KMeansModel<T> read(const InputArchive& archive) {
    return KMeansModel<T>(archive.read_matrix<T>("centers"), read_component<Scaler<T>>(archive, "scaler"),
                          read_component<TrainingReport>(archive, "report"));
  }
};

template <Real T>
struct Codec<KohonenModel<T>> {
  static constexpr const char* kind = "kohonen";
  static constexpr std::array shape_names{"rectangular", "hexagonal"};

  static void write(const OutputArchive& archive, const KohonenModel<T>& model) {
    write_centers(archive, model);
    archive.write_number("grid.rows", model.grid().rows);
    archive.write_number("grid.columns", model.grid().columns);
    archive.write_enum("grid.shape", model.grid().shape, shape_names);
  }

  static KohonenModel<T> read(const InputArchive& archive) {
    const MapGrid grid{archive.read_number<Index>("grid.rows"), archive.read_number<Index>("grid.columns"),
                       archive.read_enum<GridShape>("grid.shape", shape_names)};
    return {grid, archive.read_matrix<T>("centers"), read_component<Scaler<T>>(archive, "scaler"),
            read_component<TrainingReport>(archive, "report")};
  }
};

template <Real T>
struct Codec<KohonenClassifierModel<T>> {
  static constexpr const char* kind = "kohonen_classifier";

  static void write(const OutputArchive& archive, const KohonenClassifierModel<T>& model) {
    write_centers(archive, model);
    archive.write_vector("classes", model.classes());
    archive.write_matrix("shares", model.get_class_frequencies());
  }

  static KohonenClassifierModel<T> read(const InputArchive& archive) {
    return {archive.read_matrix<T>("centers"), archive.read_vector<int>("classes"),
            archive.read_matrix<T>("shares"), read_component<Scaler<T>>(archive, "scaler")};
  }
};

template <Real T>
struct Codec<HopfieldModel<T>> {
  static constexpr const char* kind = "hopfield";

  static void write(const OutputArchive& archive, const HopfieldModel<T>& model) {
    archive.write_matrix("weights", model.weights());
  }

  static HopfieldModel<T> read(const InputArchive& archive) {
    return HopfieldModel<T>(archive.read_matrix<T>("weights"));
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
