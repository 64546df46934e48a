// Definitions for models/kohonen_model.hpp.
#pragma once

#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/data/classes.hpp"
#include "neurite/detail/data/effective_dataset.hpp"
#include "neurite/detail/search/centers.hpp"
#include "neurite/models/kohonen_model.hpp"

namespace neurite::inline NEURITE_ABI {

template <Real T>
KohonenClassifierModel<T>::KohonenClassifierModel(const MatrixRef<T>& centers, const Labels& classes,
                                                  const MatrixRef<T>& class_frequencies,
                                                  const std::optional<Scaler<T>>& scaler)
    : ModelBase<T, detail::LabeledCodebook<T>>(
          {{centers, scaler, {}},
           detail::Classes(classes),
           detail::copy_finite_matrix("class_frequencies", class_frequencies)}) {
  detail::check_row_count("class_frequencies", class_frequencies.rows(), "centers", centers.rows());
  detail::check_column_count("class_frequencies", class_frequencies.rows(), class_frequencies.cols(),
                             classes.size());
}

template <Real T>
Matrix<T> KohonenClassifierModel<T>::get_scaled_centers() const {
  return this->get_implementation().centers.to_matrix();
}

template <Real T>
Matrix<T> KohonenClassifierModel<T>::get_class_frequencies() const {
  return this->get_implementation().class_probabilities.view().map();
}

template <Real T>
Eigen::VectorXi KohonenClassifierModel<T>::unit_labels() const {
  return this->get_implementation().classes.get_argmax_labels(get_class_frequencies());
}

template <Real T>
Eigen::VectorXi KohonenClassifierModel<T>::predict(const MatrixRef<T>& x) const {
  return this->get_implementation().classes.get_argmax_labels(predict_proba(x));
}

template <Real T>
Matrix<T> KohonenClassifierModel<T>::predict_proba(const MatrixRef<T>& x) const {
  return this->predict_outputs(x);
}

template <Real T>
Matrix<T> KohonenClassifierModel<T>::decision_function(const MatrixRef<T>& x) const {
  return detail::to_decision_scores(predict_proba(x));
}

template <Real T>
KohonenModel<T>::KohonenModel(const MapGrid& grid, const MatrixRef<T>& centers,
                              const std::optional<Scaler<T>>& scaler, TrainingReport report)
    : CodebookModel<T>(centers, scaler, std::move(report)), grid_(grid) {
  grid.validate();
  detail::check_row_count("centers", centers.rows(), "grid", grid.unit_count());
}

template <Real T>
Matrix<T> KohonenModel<T>::u_matrix() const {
  const Matrix<T> unit_weights = this->get_scaled_centers();
  Matrix<T> result = Matrix<T>::Zero(grid_.rows, grid_.columns);
  for (Index unit = 0; unit < grid_.unit_count(); ++unit) {
    const std::vector<Index> neighbors = grid_.get_neighbors(unit);
    for (const Index neighbor : neighbors) {
      result.data()[unit] +=
          (unit_weights.row(unit) - unit_weights.row(neighbor)).norm() / static_cast<T>(neighbors.size());
    }
  }
  return result;
}

template <Real T>
double KohonenModel<T>::topographic_error(const MatrixRef<T>& x) const {
  detail::check_not_empty("x", x.rows(), x.cols());
  const detail::Codebook<T>& codebook = this->get_implementation();
  // Replaces the index in column 0 with the error indicator. Column 1 keeps the distance, so that overflow is
  // detected.
  const auto flag_errors = [&](detail::MatrixView<const T> rows, detail::PaddedMatrix<T>& squared_distances,
                               detail::MatrixView<T> outputs) {
    codebook.predict_block(rows, squared_distances, outputs);
    for (Index i = 0; i < rows.rows; ++i) {
      const auto nearest_unit = static_cast<Index>(outputs(i, 0));
      const Index second_nearest_unit =
          codebook.centers.find_second_nearest(squared_distances.row(i), nearest_unit).index;
      outputs(i, 0) = grid_.are_adjacent(nearest_unit, second_nearest_unit) ? 0 : 1;
    }
  };
  return this->predict_outputs(x, codebook.output_count(), flag_errors).col(0).template cast<double>().mean();
}

template <Real T>
KohonenClassifierModel<T> KohonenModel<T>::label_units(const MatrixRef<T>& x, const Labels& y,
                                                       const Weights& weights) const {
  detail::check_training_shapes(x, y.size(), weights);
  const std::vector<Index> row_indices = detail::find_nonzero_weight_rows(x.rows(), weights);
  const auto classes = detail::Classes::from_labels(
      row_indices | std::views::transform([&](Index row) { return y[row]; }) | std::ranges::to<std::vector>());
  const Eigen::VectorXi assigned_units = this->predict(detail::gather_finite_rows("x", x, row_indices));
  const Weights normalized_weights = weights.get_normalized();
  Matrix<double> class_weights = Matrix<double>::Zero(grid_.unit_count(), classes.size());
  for (const auto [i, row] : std::views::enumerate(row_indices))
    class_weights(assigned_units[i], classes.get_class_index(y[row], row)) += normalized_weights[row];

  const auto is_empty = [&](Index unit) { return class_weights.row(unit).sum() == 0; };
  std::vector<Index> nonempty_units = detail::make_index_range(grid_.unit_count());
  std::erase_if(nonempty_units, is_empty);
  const Matrix<T> unit_weights = this->get_scaled_centers();
  const Eigen::VectorXi nearest_nonempty =
      CodebookModel<T>(detail::gather_rows(detail::make_view(unit_weights), nonempty_units)).predict(unit_weights);
  Matrix<double> class_probabilities = class_weights;
  for (Index unit = 0; unit < grid_.unit_count(); ++unit) {
    if (is_empty(unit)) class_probabilities.row(unit) = class_weights.row(nonempty_units[nearest_nonempty[unit]]);
    class_probabilities.row(unit) /= class_probabilities.row(unit).sum();
  }
  return {unit_weights, classes.get_labels(), class_probabilities, this->scaler()};
}

#ifdef NEURITE_COMPILED
template class KohonenClassifierModel<float>;
template class KohonenClassifierModel<double>;
template class KohonenModel<float>;
template class KohonenModel<double>;
#endif

}  // namespace neurite::inline NEURITE_ABI
