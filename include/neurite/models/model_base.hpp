/// @file
/// The base class and the single-sample predictor of the models that are not feed-forward networks.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "neurite/core/inputs.hpp"
#include "neurite/core/matrix_ref.hpp"
#include "neurite/core/types.hpp"
#include "neurite/data/scaler.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/lifetime.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/core/predictor_base.hpp"
#include "neurite/detail/kernels/range_check.hpp"
#include "neurite/detail/search/centers.hpp"

namespace neurite::inline NEURITE_ABI {

// An Implementation is the immutable state of a model. It has these members:
//   scaler                                   the Scaler of the inputs
//   get_output_count()
//   get_flops_per_row()                      an estimate, which selects the thread count
//   make_workspace(capacity)                 returns one thread's buffers for up to `capacity` rows
//   predict_block(rows, workspace, outputs)  fills a row of `outputs` for each scaled row; a non-finite output
//                                            signals that the row is too far from the training data

/// Predicts one sample at a time, without allocating. It is not thread-safe: create one for each thread with the
/// model's predictor(). It shares ownership of the model's state, so it may outlive the model.
template <Real T, class Implementation>
class RowPredictor : public detail::PredictorBase<T> {
 public:
  /// @cond INTERNAL
  explicit RowPredictor(const detail::SharedState<Implementation>& implementation)
      : implementation_(implementation),
        workspace_(implementation_->make_workspace(1)),
        input_buffers_(2, implementation_->scaler.column_count()),
        outputs_(1, implementation_->output_count()) {}
  /// @endcond

 private:
  friend detail::PredictorBase<T>;

  std::span<const T> predict_sample(const VectorRef<T>& sample) {
    const Index input_count = input_buffers_.cols();
    const T* values = sample.read(input_count, input_buffers_.row(1));
    const detail::MatrixView<T> scaled_sample = input_buffers_.view().middle_rows(0, 1);
    implementation_->scaler.scale_rows({values, 1, input_count, input_count}, scaled_sample, 0);
    implementation_->predict_block(scaled_sample, workspace_, outputs_.view());
    const std::span<const T> result(outputs_.row(0), outputs_.cols());
    if (!std::all_of(result.begin(), result.end(), detail::is_finite<T>))
      detail::throw_non_finite_row(values, input_count, 0);
    return result;
  }

  detail::SharedState<Implementation> implementation_;
  decltype(std::declval<const Implementation&>().make_workspace(1)) workspace_;
  detail::PaddedMatrix<T>
      input_buffers_;  // row 0 has the scaled sample; row 1 has a contiguous copy of a strided sample
  detail::PaddedMatrix<T> outputs_;
};

/// The base of the models that scale their inputs and predict each row independently. A model is immutable, and its
/// copies share their state.
template <Real T, class Implementation>
class ModelBase {
 public:
  using Scalar = T;  ///< The type of the model's parameters and predictions.

  /// Returns the number of input columns.
  Index input_count() const { return scaler().column_count(); }

  /// Returns the scaler that the model applies to its inputs.
  auto scaler(this auto&& self) -> detail::ViewOrCopy<decltype(self), const Scaler<T>&> {
    return self.implementation_->scaler;
  }

  /// Returns a callable that predicts one sample at a time without allocating.
  RowPredictor<T, Implementation> predictor() const { return RowPredictor<T, Implementation>(implementation_); }

 protected:
  explicit ModelBase(Implementation implementation) : implementation_(std::move(implementation)) {}

  const Implementation& get_implementation() const { return *implementation_; }

  /// Scales `x` and predicts it block by block, in parallel. `block_function` replaces the implementation's
  /// predict_block, and writes `values_per_row` outputs for each row.
  template <class BlockFunction>
  Matrix<T> predict_outputs(const MatrixRef<T>& x, Index values_per_row,
                            const BlockFunction& block_function) const {
    detail::check_column_count("x", x.rows(), x.cols(), input_count());
    Matrix<T> result(x.rows(), values_per_row);
    const Index capacity = std::min(x.rows(), detail::distance_block_rows);
    const auto make_buffers = [&] {
      return std::tuple(get_implementation().make_workspace(capacity),
                        detail::PaddedMatrix<T>(capacity, input_count()), detail::AlignedVector<T>());
    };
    const auto process_block = [&](Index first, Index count, auto& buffers) {
      auto& [workspace, scaled_rows, conversion_buffer] = buffers;
      const detail::MatrixView<const T> rows = x.read(first, count, conversion_buffer);
      const detail::MatrixView<T> block_outputs = detail::make_view(result).middle_rows(first, count);
      scaler().scale_rows(rows, scaled_rows.view(), first);
      block_function(detail::MatrixView<const T>(scaled_rows.view().middle_rows(0, count)), workspace,
                     block_outputs);
      if (detail::all_finite<T>(block_outputs)) return;
      for (Index i = 0; i < count; ++i) {
        if (!detail::all_finite<T>(block_outputs.middle_rows(i, 1)))
          detail::throw_non_finite_row(rows.row(i), rows.cols, first + i);
      }
    };
    detail::for_each_block(x.rows(), detail::distance_block_rows, get_implementation().get_flops_per_row(),
                           make_buffers, process_block);
    return result;
  }

  /// Returns the implementation's outputs for each row of `x`.
  Matrix<T> predict_outputs(const MatrixRef<T>& x) const {
    return predict_outputs(x, get_implementation().output_count(),
                           [&](auto rows, auto& workspace, auto block_outputs) {
                             get_implementation().predict_block(rows, workspace, block_outputs);
                           });
  }

 private:
  detail::SharedState<Implementation> implementation_;
};

}  // namespace neurite::inline NEURITE_ABI
