/// @file
/// The hidden layer of a radial basis function network.
#pragma once

#include <vector>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/search/centers.hpp"

namespace neurite::inline NEURITE_ABI {

/// A layer of Gaussian units: the output of unit j is exp(-|x - c_j|^2 / (2 width_j^2)).
template <Real T>
class RadialLayer {
 public:
  /// Constructs a unit for each row of `centers`, which are scaled features, and each element of `widths`.
  /// @throws Error if the sizes differ, a center is not finite, or a width is not positive.
  RadialLayer(const MatrixRef<T>& centers, const VectorRef<T>& widths);

  /// Returns the number of units.
  Index center_count() const { return centers_.size(); }

  /// Returns a copy of the centers, `size()` x feature_count, in scaled units.
  Matrix<T> centers() const { return centers_.to_matrix(); }

  /// Returns the width of each unit.
  auto widths(this auto&& self) -> detail::ViewOrCopy<decltype(self), Eigen::Map<const Vector<T>>> {
    return Eigen::Map<const Vector<T>>(self.widths_.data(), self.center_count());
  }

  /// @cond INTERNAL
  // Fills a padded row of `activations` for each of `scaled_rows`.
  void compute_activations(detail::MatrixView<const T> scaled_rows, detail::MatrixView<T> activations) const {
    centers_.compute_squared_distances(scaled_rows, activations);
    const auto load_gammas = [gammas = gammas_.data()](Index j) { return detail::Packet<T>::load(gammas + j); };
    for (Index i = 0; i < scaled_rows.rows; ++i)
      centers_.compute_gaussians(activations.row(i), 0, load_gammas, activations.row(i));
  }

  // The input-layer interface of NetworkModel, which detail::IdentityInput documents.
  struct Workspace {
    detail::PaddedMatrix<T> scaled_rows;
    detail::PaddedMatrix<T> activations;
  };

  Index get_feature_count(Index network_input_count) const;
  Workspace make_workspace(Index row_capacity) const;

  // Gaussian activations are dense, so the sparse kernel does not apply.
  static detail::AlignedVector<T> compute_scaled_zero_input(const Scaler<T>& /*scaler*/) { return {}; }

  template <class ScaleSample>
  void load_sample(Workspace& workspace, const ScaleSample& scale_sample, T* inputs) const {
    scale_sample(workspace.scaled_rows.row(0));
    compute_activations(workspace.scaled_rows.view(), {inputs, 1, center_count(), 0});
  }

  void load_rows(Workspace& workspace, const Scaler<T>& scaler, detail::MatrixView<const T> rows, Index first_row,
                 detail::MatrixView<T> inputs) const;
  void load_panel(Workspace& workspace, const Scaler<T>& scaler, detail::MatrixView<const T> rows, Index first_row,
                  detail::MatrixView<T> panel) const;
  /// @endcond

 private:
  detail::Centers<T> centers_;
  std::vector<T> widths_;
  detail::AlignedVector<T> gammas_;  // the negative factor of the squared distance in each exponent; padded with -1
};

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/models/radial_layer_impl.hpp"
#endif
