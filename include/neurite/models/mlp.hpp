/// @file
/// The multilayer perceptron: its learners and models.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "neurite/data/dataset.hpp"
#include "neurite/data/split_options.hpp"
#include "neurite/models/mlp_options.hpp"
#include "neurite/models/network_classifier.hpp"
#include "neurite/models/network_regressor.hpp"
#include "neurite/network/loss.hpp"
#include "neurite/optim/trainers.hpp"
#include "neurite/optim/training_report.hpp"

namespace neurite::inline NEURITE_ABI {

/// The model that MlpClassifier trains.
template <Real T>
class MlpClassifierModel : public NetworkClassifier<T> {
 public:
  using NetworkClassifier<T>::NetworkClassifier;
};

/// The model that MlpRegressor trains.
template <Real T>
class MlpRegressorModel : public NetworkRegressor<T> {
 public:
  using NetworkRegressor<T>::NetworkRegressor;
};

/// Trains a multilayer perceptron classifier. Unset options are resolved from the trainer and the data. The default
/// ensemble, regularization and probability calibration apply only to automatic layers with Adam or Sgd.
struct MlpClassifier {
  HiddenLayers hidden = HiddenLayers::automatic();  ///< The widths of the hidden layers; `{}` means none.
  HiddenActivations activation = {};                ///< The activations of the hidden layers.
  /// Unset: Sigmoid for one output, Softmax for several, or Linear for the chi-squared loss.
  std::optional<Activation> output_activation = {};
  bool output_per_class = false;  ///< Gives two classes two outputs instead of one.
  /// Unset: cross-entropy, unless the trainer, `error_margin` or `output_activation` requires chi-squared.
  std::optional<Loss> loss = {};
  double error_margin = 0;  ///< The chi-squared loss ignores errors smaller than this.
  /// The scaling of the features. Unset: clipped for Adam and Sgd with a nonlinear hidden layer, else standard.
  std::optional<Scaling> scaling = {};
  /// Loss multipliers by label, 1 for an absent label. They shift the predicted probabilities by design.
  std::map<int, double> class_weights = {};
  /// Trains with equal total weight for each class, and restores the priors in the probabilities. Unset: enabled if
  /// there are row weights, and one class's total is more than ten times another's.
  std::optional<bool> balance_classes = {};
  std::optional<double> weight_decay = {};  ///< The weight-decay coefficient, at least 0.
  std::optional<double> dropout = {};       ///< The dropout rate of hidden units, in [0, 1); for Adam and Sgd only.
  std::optional<double> label_smoothing = {};  ///< Smooths the targets toward the class frequencies. Unset: 0.
  /// The number of networks that are trained, each with its own validation rows, and merged into one. The report is
  /// that of the first.
  std::optional<Index> ensemble = {};
  /// The fraction of rows held out for early stopping. Unset: 0.1, up to 20,000 rows; 0 for fewer than 100 rows or
  /// 10 groups.
  std::optional<double> validation_fraction = {};
  SplitKind validation_split = SplitKind::stratified;  ///< How the validation rows are selected.
  std::optional<Index> patience = {};  ///< Training stops after this many epochs without a lower validation loss.
  std::optional<double> target_loss = {};  ///< Training stops once the training loss is this low.
  std::uint64_t seed = 0;                  ///< Seeds the initial weights, the splits, shuffling and dropout.

  /// Trains a model.
  /// @param x        Features, sample_count x feature_count. Float gives a float model; any other type, double.
  /// @param y        One integer label for each row of `x`, with at least two distinct values.
  /// @param trainer  Adam, Sgd, Bfgs, Lbfgs, LevenbergMarquardt or HybridBfgs.
  /// @param options  An optional validation set, and a callback for each epoch.
  /// @throws Error if the shapes differ, `x` is not finite, or an option is invalid.
  template <Dense X, Optimizer Trainer = Adam>
  MlpClassifierModel<RealOf<X>> fit(const X& x, const Labels& y, const Trainer& trainer = {},
                                    const FitOptions<LabeledData<RealOf<X>>>& options = {}) const {
    return fit_rows<RealOf<X>, Trainer>(x, y, trainer, options);
  }

  /// Trains a model on `data`, with its row weights, groups and time order.
  template <Real T, Optimizer Trainer = Adam>
  MlpClassifierModel<T> fit(const LabeledData<T>& data, const Trainer& trainer = {},
                            const FitOptions<LabeledData<T>>& options = {}) const {
    return fit_dataset<T, Trainer>(nullptr, data, trainer, options);
  }

  /// Resumes training from the weights of `model` (a warm start), and keeps its layers, scaler and classes.
  /// @throws Error as `fit` does, or if `data` has another number of features than `model`, or an unknown label.
  template <Real T, Optimizer Trainer = Adam>
  MlpClassifierModel<T> resume(const MlpClassifierModel<T>& model, const LabeledData<T>& data,
                               const Trainer& trainer = {}, const FitOptions<LabeledData<T>>& options = {}) const {
    return fit_dataset<T, Trainer>(&model, data, trainer, options);
  }

  NEURITE_REJECT_INVALID_FIT(
      "expected a dense Eigen matrix x and integer labels y, or LabeledData, then an Optimizer such as Adam");

 private:
  template <Real T, class Trainer>
  MlpClassifierModel<T> fit_rows(const MatrixRef<T>& x, const Labels& y, const Trainer& trainer,
                                 const FitOptions<LabeledData<T>>& options) const;

  template <Real T, class Trainer>
  MlpClassifierModel<T> fit_dataset(const MlpClassifierModel<T>* initial_model, const LabeledData<T>& data,
                                    const Trainer& trainer, const FitOptions<LabeledData<T>>& options) const;
};

/// Trains a multilayer perceptron regressor by least squares. Unset options are resolved as for MlpClassifier.
struct MlpRegressor {
  HiddenLayers hidden = HiddenLayers::automatic();  ///< The widths of the hidden layers; `{}` means none.
  HiddenActivations activation = {};                ///< The activations of the hidden layers.
  Activation output_activation = Linear{};          ///< With any other than Linear, the targets are not scaled.
  /// The scaling of the features. Unless it is Scaling::none, the targets are standardized.
  std::optional<Scaling> scaling = {};
  std::optional<double> weight_decay = {};  ///< The weight-decay coefficient, at least 0.
  std::optional<double> dropout = {};       ///< The dropout rate of hidden units, in [0, 1); for Adam and Sgd only.
  std::optional<Index> ensemble = {};       ///< The number of networks that are trained and merged into one.
  std::optional<double> validation_fraction = {};  ///< The fraction of rows held out for early stopping.
  SplitKind validation_split = SplitKind::random;  ///< How the validation rows are selected.
  std::optional<Index> patience = {};  ///< Training stops after this many epochs without a lower validation loss.
  std::optional<double> target_loss = {};  ///< Training stops once the training loss on scaled targets is this low.
  std::uint64_t seed = 0;                  ///< Seeds the initial weights, the splits, shuffling and dropout.

  /// Trains a model.
  /// @param x        Features, sample_count x feature_count. Float gives a float model; any other type, double.
  /// @param y        Targets, sample_count x target_count.
  /// @param trainer  Adam, Sgd, Bfgs, Lbfgs, LevenbergMarquardt or HybridBfgs.
  /// @param options  An optional validation set, and a callback for each epoch.
  /// @throws Error if the shapes differ, `x` or `y` is not finite, or an option is invalid.
  template <Dense X, Dense Y, Optimizer Trainer = Adam>
  MlpRegressorModel<RealOf<X>> fit(const X& x, const Y& y, const Trainer& trainer = {},
                                   const FitOptions<RegressionData<RealOf<X>>>& options = {}) const {
    return fit_rows<RealOf<X>, Trainer>(x, y, trainer, options);
  }

  /// Trains a model on `data`, with its row weights, groups and time order.
  template <Real T, Optimizer Trainer = Adam>
  MlpRegressorModel<T> fit(const RegressionData<T>& data, const Trainer& trainer = {},
                           const FitOptions<RegressionData<T>>& options = {}) const {
    return fit_dataset<T, Trainer>(nullptr, data, trainer, options);
  }

  /// Resumes training from the weights of `model` (a warm start), and keeps its layers and scalers.
  /// @throws Error as `fit` does, or if `data` has another number of features or targets than `model`.
  template <Real T, Optimizer Trainer = Adam>
  MlpRegressorModel<T> resume(const MlpRegressorModel<T>& model, const RegressionData<T>& data,
                              const Trainer& trainer = {},
                              const FitOptions<RegressionData<T>>& options = {}) const {
    return fit_dataset<T, Trainer>(&model, data, trainer, options);
  }

  NEURITE_REJECT_INVALID_FIT(
      "expected dense Eigen matrices x and y, or RegressionData, then an Optimizer such as Adam");

 private:
  template <Real T, class Trainer>
  MlpRegressorModel<T> fit_rows(const MatrixRef<T>& x, const MatrixRef<T>& y, const Trainer& trainer,
                                const FitOptions<RegressionData<T>>& options) const;

  template <Real T, class Trainer>
  MlpRegressorModel<T> fit_dataset(const MlpRegressorModel<T>* initial_model, const RegressionData<T>& data,
                                   const Trainer& trainer, const FitOptions<RegressionData<T>>& options) const;
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/mlp_impl.hpp"
#endif
