/// @file
/// The concept of the models that can be exported to ONNX and C.
#pragma once

#include <concepts>

#include "neurite/models/average.hpp"
#include "neurite/models/network_classifier.hpp"
#include "neurite/models/network_regressor.hpp"
#include "neurite/models/radial_layer.hpp"
#include "neurite/tabular/table_model.hpp"

namespace neurite::inline NEURITE_ABI {

/// A type that to_onnx() and to_c() accept: a perceptron, MLP, RBF network, Hebbian encoder, average or TableModel.
///
/// The members of an average or a TableModel are known only at run time. The export throws Error if one of them is
/// a k-NN, PNN or GRNN model.
template <class Model>
concept ExportableModel =
    std::derived_from<Model, NetworkClassifier<typename Model::Scalar>> ||
    std::derived_from<Model, NetworkRegressor<typename Model::Scalar>> ||
    std::derived_from<Model, NetworkClassifier<typename Model::Scalar, RadialLayer<typename Model::Scalar>>> ||
    std::derived_from<Model, NetworkRegressor<typename Model::Scalar, RadialLayer<typename Model::Scalar>>> ||
    std::derived_from<Model, AverageClassifierModel<typename Model::Scalar>> ||
    std::derived_from<Model, AverageRegressorModel<typename Model::Scalar>> ||
    std::derived_from<Model, TableModel<typename Model::Scalar>>;

}  // namespace neurite::inline NEURITE_ABI
