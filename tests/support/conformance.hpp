// The conformance suite: the invariants of every model. A model is tested with one call of check_classifier,
// check_regressor or check_model.
#pragma once

#include <cfenv>
#include <memory>
#include <optional>
#include <thread>

#include <neurite/data/scaler.hpp>
#include <neurite/evaluation/cross_validation.hpp>
#include <neurite/models/average.hpp>

#include "support/allocations.hpp"
#include "support/helpers.hpp"

namespace test {

template <class T>
using ColumnMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

/// Whether denormal numbers and the rounding direction are as a program starts with them.
inline bool is_floating_point_mode_default() {
  const volatile float tiny = std::numeric_limits<float>::min();
  return tiny / 2 > 0 && std::fegetround() == FE_TONEAREST;
}

template <class T, class Model, class Predict>
void check_batch_invariance(const Model& model, const Matrix<T>& x, const Predict& predict) {
  const Matrix<T> full = predict(model, x);
  for (const Index count : {1, 2, 7, 16, 33, 65, 130}) {
    CAPTURE(count);
    CHECK(get_max_difference(predict(model, x.middleRows(5, count)), full.middleRows(5, count)) == 0);
  }
  CHECK(get_max_difference(predict(model, ColumnMajor<T>(x)), full) == 0);
  CHECK(get_max_difference(predict(model, x.template cast<double>()), full) == 0);
  CHECK(predict(model, x.topRows(0)).rows() == 0);

  Matrix<T> concurrent;
  std::thread other([&] { concurrent = predict(model, x); });
  const Matrix<T> main_thread_outputs = predict(model, x);
  other.join();
  CHECK(get_max_difference(concurrent, full) == 0);
  CHECK(get_max_difference(main_thread_outputs, full) == 0);
}

template <class T, class Predictor>
void check_predictor_steps(Predictor& predictor, const Matrix<T>& x, const Matrix<T>& expected) {
  const ColumnMajor<T> strided = x;
  Matrix<T> predictions(x.rows(), expected.cols());
  const auto score_all = [&] {
    for (Index i = 0; i < x.rows(); ++i) {
      const std::span<const T> out =
          i % 2 == 0 ? predictor(std::span<const T>(&x(i, 0), x.cols())) : predictor(strided.row(i));
      std::copy(out.begin(), out.end(), &predictions(i, 0));
    }
  };
  CHECK(measure_allocated_bytes(score_all) == 0);
  CHECK(get_max_difference(predictions, expected) <=
        1000 * epsilon<T> * std::max<double>(1, expected.cwiseAbs().maxCoeff()));

  check_error([&] { predictor({T{1}, T{2}}); }, {"2 values", "3"});
  check_error([&] { predictor({T{0}, nan<T>, T{2}}); }, {"NaN", "column 1"});
}

/// Returns call(), run on three threads however small its loops are, and checks that several threads took part.
template <class Call>
auto run_in_parallel(const Call& call) {
  nr::detail::ThreadingProbe probe;
  nr::detail::threading_probe = &probe;
  const std::unique_ptr<nr::detail::ThreadingProbe, decltype([](auto*) { nr::detail::threading_probe = nullptr; })>
      guard(&probe);
  auto result = run_with_threads(3, call);
#ifdef _OPENMP
  CHECK(probe.max_thread_count > 1);
#endif
  return result;
}

/// `fit(weights)` trains on all the rows, and fit_subset(rows, weights) on those rows. Both return the model's
/// outputs. Rescaled weights must give the same model, and so must leaving out the rows of weight 0.
template <class T, class Fit, class FitSubset>
void check_weight_invariance(Index row_count, const Fit& fit, const FitSubset& fit_subset) {
  nr::Vector<T> weights = nr::Vector<T>::NullaryExpr(row_count, [](Index row) { return static_cast<T>(row % 5); });
  const std::vector<Index> kept_rows = nr::detail::find_nonzero_weight_rows(row_count, weights);
  const Matrix<T> expected = fit_subset(kept_rows, nr::Vector<T>(weights(kept_rows)));
  CHECK(get_max_difference(fit(weights), expected) == 0);
  for (const double scale : {0x1p-120, 0x1p120, 1000.0}) {
    CAPTURE(scale);
    const Matrix<T> rescaled = fit(nr::Vector<T>(weights * static_cast<T>(scale)));
    CHECK(get_max_difference(rescaled, expected) <= 4 * epsilon<T> * expected.cwiseAbs().maxCoeff());
  }
  const Matrix<T> unweighted = fit_subset(kept_rows, nr::Vector<T>());
  CHECK(get_max_difference(unweighted, expected) > 0);
  CHECK(get_max_difference(fit(nr::Vector<T>(weights.cwiseMin(1) / 4)), unweighted) == 0);
}

/// For a learner with fit(x, weights). `predict(model)` returns its outputs.
template <class T, class Learner, class Predict>
void check_unsupervised_weights(const Learner& learner, const Predict& predict) {
  const Matrix<T> x = make_gaussian<T>(300, 3);
  Matrix<T> corrupted = x;
  corrupted(5, 1) = nan<T>;  // in a row of weight 0
  const auto fit = [&](const Matrix<T>& rows, const nr::Vector<T>& weights) -> Matrix<T> {
    return predict(learner.fit(rows, weights));
  };
  check_weight_invariance<T>(
      x.rows(), [&](const nr::Vector<T>& weights) { return fit(corrupted, weights); },
      [&](const std::vector<Index>& rows, const nr::Vector<T>& weights) {
        return fit(nr::detail::gather_rows(nr::detail::make_view(x), rows), weights);
      });
}

/// For a learner with fit(data, arguments...).
template <class Learner, class T, class Targets, class... Arguments>
void check_supervised_weights(const Learner& learner, const nr::Dataset<T, Targets>& data,
                              const Arguments&... arguments) {
  const auto fit = [&](nr::Dataset<T, Targets> training, const nr::Vector<T>& weights) {
    training.weights = weights;
    return nr::detail::predict_outputs<T>(learner.fit(training, arguments...), data.x.array() + T{0.5});
  };
  nr::Dataset<T, Targets> corrupted = data;  // in rows of weight 0: a NaN, and a class or target found nowhere else
  corrupted.x(5, 1) = nan<T>;
  corrupted.y(10, 0) = 99;
  check_weight_invariance<T>(
      data.rows(), [&](const nr::Vector<T>& weights) { return fit(corrupted, weights); },
      [&](const std::vector<Index>& rows, const nr::Vector<T>& weights) {
        return fit(data.subset(rows), weights);
      });
}

/// `fit(x)` makes a model from the 3 columns of x. Returns a copy that has outlived it.
template <class T, class Fit, class Predict>
auto check_model_without_predictor(const Matrix<T>& x, const Fit& fit, const Predict& predict) {
  std::optional model(run_with_threads(1, [&] { return fit(x); }));
  const Matrix<T> predictions = run_with_threads(1, [&] { return predict(*model, x); });
  CHECK(predictions.allFinite());

  for (const T invalid_value : {nan<T>, nr::detail::make_infinity<T>()}) {
    Matrix<T> invalid_x = x;
    invalid_x.row(70) << 0, invalid_value, 2;
    check_error([&] { fit(invalid_x); }, {"row 70", "column 1"});
    check_error([&] { predict(*model, invalid_x); }, {"row 70", "column 1"});
  }
  check_error([&] { predict(*model, Matrix<T>(Matrix<T>::Zero(3, 1))); }, {"3 x 1", "3 x 3"});
  check_error([&] { fit(Matrix<T>(0, 3)); }, {"0 x 3"});

  CHECK(get_max_difference(run_in_parallel([&] { return predict(fit(ColumnMajor<T>(x)), x); }), predictions) == 0);
  check_batch_invariance(*model, x, predict);

  auto copy = std::move(model);  // this moves the model, and leaves the optional engaged
                                 // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK(get_max_difference(predict(*model, x), predictions) == 0);  // a moved-from model keeps working
  model = std::nullopt;
  CHECK(get_max_difference(predict(*copy, x), predictions) == 0);
  CHECK(is_floating_point_mode_default());
  return copy;
}

/// `predict(model, x)` returns the outputs that the model's predictor() must also give.
template <class T, class Fit, class Predict>
void check_model(const Matrix<T>& x, const Fit& fit, const Predict& predict) {
  auto model = check_model_without_predictor(x, fit, predict);
  const Matrix<T> predictions = predict(*model, x);
  const auto temporary_outputs = model->predictor()(x.row(0));
  auto moved_from = model->predictor();
  auto predictor = std::move(moved_from);
  check_error([&] { moved_from(x.row(0)); }, {"moved from"});  // NOLINT(bugprone-use-after-move)
  model.reset();
  const T first = predictor(x.row(0))[0];
  check_predictor_steps(predictor, x, predictions);
  CHECK(predictor(x.row(0))[0] == first);
  CHECK(std::ranges::equal(temporary_outputs, predictor(x.row(0))));
  STATIC_REQUIRE(std::same_as<decltype(temporary_outputs), const std::vector<T>>);
}

/// Weights and scaling, for either kind of supervised learner. `data` can be learned almost perfectly.
template <class Learner, class T, class Targets, class... Trainer>
void check_supervised(Learner learner, const nr::Dataset<T, Targets>& data, const Trainer&... trainer) {
  const nr::DefaultScore score;
  CHECK(score(learner.fit(data, trainer...), data) > 0.9);
  check_error([&] { learner.fit(data.x, data.y.topRows(9), trainer...); }, {"9 rows", "300"});

  check_supervised_weights(learner, data, trainer...);
  nr::Dataset<T, Targets> weighted = data;
  weighted.weights.setOnes(data.rows());
  weighted.weights[4] = -1;
  check_error([&] { learner.fit(weighted, trainer...); }, {"row 4", "negative weight"});

  if (learner.scaling == nr::Scaling::none) learner.scaling = nr::Scaling::standard;
  nr::Dataset<T, Targets> ill_scaled_data = data;
  ill_scaled_data.x.col(0) *= static_cast<T>(1e-20);
  ill_scaled_data.x.col(1).array() += 1e4;
  ill_scaled_data.x.col(2) *= static_cast<T>(1e20);
  CHECK(score(learner.fit(ill_scaled_data, trainer...), ill_scaled_data) > 0.9);
}

template <class T, class Learner, class... Trainer>
void check_classifier(const Learner& learner, const Trainer&... trainer) {
  for (const int classes : {2, 3}) {
    CAPTURE(classes);
    auto data = make_blobs<T>(300, 3, classes);
    data.y = data.y.array() * 8 - 1;  // -1, 7, 15
    const auto fit = [&](const auto& x) { return learner.fit(x, data.y, trainer...); };
    check_model(data.x, fit, [](const auto& model, const auto& x) { return model.predict_proba(x); });
    check_supervised(learner, data, trainer...);

    const auto model = fit(data.x);
    CHECK(get_max_difference(model.classes(), data.y.head(classes)) == 0);
    const Matrix<T> p = model.predict_proba(data.x);
    const Matrix<T> scores = model.decision_function(data.x);
    const Eigen::VectorXi predicted = model.predict(data.x);
    REQUIRE(scores.cols() == (classes == 2 ? 1 : classes));
    CHECK(p.minCoeff() >= 0);
    for (Index i = 0; i < data.rows(); ++i) {
      REQUIRE_THAT(p.row(i).sum(), WithinAbs(1, 8 * epsilon<T>));
      REQUIRE(p(i, (predicted[i] + 1) / 8) == p.row(i).maxCoeff());
    }
    CHECK(scores(0, 0) * (classes == 2 ? -1 : 1) > scores(1, 0) * (classes == 2 ? -1 : 1));
  }
}

template <class T, class Learner, class... Trainer>
void check_regressor(const Learner& learner, const Trainer&... trainer) {
  nr::RegressionData<T> data{make_gaussian<T>(300, 3).array().sin(), Matrix<T>(300, 2)};
  data.y.col(0) = 1e6 * (data.x.col(0) + data.x.col(1));
  data.y.col(1) = 1e-6 * (data.x.col(2) + data.x.col(0).cwiseAbs2());
  const auto fit = [&](const auto& x) { return learner.fit(x, data.y, trainer...); };
  check_model(data.x, fit, [](const auto& model, const auto& x) { return model.predict(x); });
  check_supervised(learner, data, trainer...);
  data.y(8, 1) = nan<T>;
  check_error([&] { fit(data.x); }, {"y has NaN", "row 8", "column 1"});
}

}  // namespace test
