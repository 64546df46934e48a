// Lower bounds on the Euclidean distance from the leading principal components, refined in stages.
//
// For orthonormal axes A, |A (x - q)| <= |x - q|. A k-d tree on the first components finds the rows that can be
// near the query. Each stage adds more components to the bound, and the rows that pass every stage get their exact
// key.
//
// Rounding: in normalized coordinates, the error of a computed component of x is below (column_count + 4) epsilon
// |x|, so that of m components is below margin |x|, with margin = sqrt(m) (column_count + 4) epsilon. A row within
// R of q has |x| <= |q| + R, so its computed bound is below R + margin (2 |q| + 3 R), where 2 R covers the rounding
// of the axes and of the summation.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/parallel.hpp"
#include "neurite/detail/kernels/gemm.hpp"
#include "neurite/detail/kernels/gemv.hpp"
#include "neurite/detail/kernels/transpose.hpp"
#include "neurite/detail/linalg/principal_axes.hpp"
#include "neurite/detail/search/coordinate_normalizer.hpp"
#include "neurite/detail/search/distance_keys.hpp"
#include "neurite/detail/search/kd_tree.hpp"
#include "neurite/detail/search/top_k.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real T>
class ProjectionIndex {
 public:
  /// Returns std::nullopt if there are few rows or a sample shows that the bounds would prune too little, unless
  /// `is_required`.
  static std::optional<ProjectionIndex> try_build(MatrixView<const T> rows,
                                                  const CoordinateNormalizer<T>& normalizer, bool is_required) {
    constexpr Index min_sample_count = 512;
    constexpr Index max_sample_count = 2048;
    constexpr Index max_probe_count = 16;
    constexpr double max_relative_cost = 0.6;
    if (!is_required && rows.rows < min_sample_count) return std::nullopt;
    const Index sample_count =
        std::min(rows.rows, std::clamp<Index>(rows.rows / 16, min_sample_count, max_sample_count));
    PaddedMatrix<float> sample(sample_count, rows.cols);
    for (Index i = 0; i < sample_count; ++i)
      normalizer.normalize_row(rows.row(i * rows.rows / sample_count), sample.row(i));
    ProjectionIndex index(rows.rows, rows.cols);
    // The probes are held out: axes fitted to them would give an optimistic cost estimate.
    const Index probe_count = std::min(max_probe_count, sample_count - 1);
    index.axes_ = compute_principal_axes<float>(sample.view().middle_rows(probe_count, sample_count - probe_count),
                                                index.get_component_count(), 1);
    if (!is_required && index.estimate_relative_cost(sample.view(), probe_count) > max_relative_cost)
      return std::nullopt;
    index.store_components(rows, normalizer);
    return index;
  }

  Index get_component_count() const { return stage_ends_.back(); }

  Index get_byte_count() const {
    Index value_count = axes_.rows() * get_padded_size<float>(axes_.cols());
    for (const PaddedMatrix<float>& stage : stages_) value_count += stage.rows() * stage.cols();
    return tree_->get_byte_count() + value_count * Index{sizeof(float)};
  }

  /// As KdTree::find_leaf_position. `row_buffer` has space for one padded row.
  RowId find_leaf_position(const CoordinateNormalizer<T>& normalizer, const T* query, float* row_buffer) const {
    std::array<float, max_tree_components> components;
    normalizer.normalize_query(query, row_buffer);
    multiply_matrix_vector<float>(get_axes().middle_rows(0, stage_ends_[0]), row_buffer, nullptr,
                                  components.data());
    return tree_->find_leaf_position(components.data());
  }

  /// The workspace for projecting up to `capacity` rows at a time, at most one block.
  class Projector {
   public:
    Projector(const ProjectionIndex& index, Index capacity)
        : normalized_rows_(capacity > 1 ? get_padded_size<float>(capacity) : 1, index.axes_.cols()),
          panel_(capacity > 1 ? get_padded_size<float>(normalized_rows_.cols()) : 0, normalized_rows_.rows()),
          product_(capacity > 1 ? get_padded_size<float>(index.get_component_count()) : 0, normalized_rows_.rows()),
          components_(normalized_rows_.rows(), index.get_component_count()),
          squared_norms_(capacity) {}

    void project_rows(const ProjectionIndex& index, const CoordinateNormalizer<T>& normalizer,
                      MatrixView<const T> rows) {
      for (Index i = 0; i < rows.rows; ++i)
        squared_norms_[i] = normalizer.normalize_query(rows.row(i), normalized_rows_.row(i));
      const MatrixView<const float> axes = index.get_axes();
      if (rows.rows == 1) {
        multiply_matrix_vector<float>(axes, normalized_rows_.row(0), nullptr, components_.row(0));
        return;
      }
      const MatrixView<float> product = product_.view().middle_rows(0, axes.rows).left_cols(rows.rows);
      transpose<float>(normalized_rows_.view().middle_rows(0, rows.rows), panel_.view());
      multiply_matrices<float>(make_operand(axes), panel_.view().middle_rows(0, axes.cols).left_cols(rows.rows),
                               product, Epilogue::assign);
      transpose<float>(product, components_.view());
    }

    const float* get_components(Index row) const { return components_.row(row); }
    double get_squared_norm(Index row) const { return squared_norms_[row]; }

   private:
    PaddedMatrix<float> normalized_rows_;
    PaddedMatrix<float> panel_;    // normalized_rows_, transposed
    PaddedMatrix<float> product_;  // components_, transposed
    PaddedMatrix<float> components_;
    std::vector<double> squared_norms_;
  };

  /// Searches `rows` for `query`, which is row `query_index` of the block that `projector` projected last. Returns
  /// the estimated cost in CPU cycles.
  Index search(MatrixView<const T> rows, const CoordinateNormalizer<T>& normalizer, const T* query,
               const Projector& projector, Index query_index, TopKSelector& selector) const {
    const float* components = projector.get_components(query_index);
    Visitor visitor(*this, rows, normalizer, query, components, projector.get_squared_norm(query_index), selector);
    const Index tree_cycles = tree_->template search<SquaredL2Norm, float>(components, visitor);
    visitor.flush();
    return tree_cycles + visitor.get_cycles();
  }

 private:
  static constexpr Index max_tree_components = 16;

  /// Collects the rows that the tree visits, and refines their bounds in batches, so that they can be prefetched.
  class Visitor {
   public:
    Visitor(const ProjectionIndex& index, MatrixView<const T> rows, const CoordinateNormalizer<T>& normalizer,
            const T* query, const float* query_components, double query_squared_norm, TopKSelector& selector)
        : index_(index),
          rows_(rows),
          normalizer_(normalizer),
          query_(query),
          query_components_(query_components),
          query_norm_(query_squared_norm < 0 ? unbounded_norm : std::sqrt(query_squared_norm)),
          selector_(selector) {
      update_thresholds();
    }

    float get_max_key() const { return bound_threshold_; }
    static bool needs_only_nearest() { return false; }  // the nearest row need not have the smallest bound
    static bool can_accept(float /*key*/, RowId /*min_row_id*/) { return true; }
    void visit_row(float key, Index position) {
      pending_[pending_count_] = {key, static_cast<RowId>(position)};
      ++pending_count_;
    }
    void finish_leaf() {
      if (pending_count_ >= batch_size) flush();
    }
    Index get_cycles() const { return cycles_; }

    /// Refines the pending bounds, and inserts the rows that pass every stage into the selector.
    void flush() {
      constexpr Index prefetch_distance = 2;
      constexpr Index max_unsorted_columns = 128;
      constexpr Index row_overhead_cycles = 40;
      for (std::size_t stage = 0; stage < index_.stages_.size(); ++stage)
        refine_bounds(index_.stages_[stage].view(), query_components_ + index_.stage_ends_[stage]);
      const RowId* row_ids = index_.tree_->get_row_ids().data();
      // Long rows are taken in ascending order of their bounds, which lowers the threshold sooner.
      if (rows_.cols > max_unsorted_columns) {
        std::sort(pending_.begin(), pending_.begin() + pending_count_,
                  [](const LowerBound& a, const LowerBound& b) { return a.key < b.key; });
      }
      for (Index i = 0; i < pending_count_; ++i) {
        if (i + prefetch_distance < pending_count_)
          prefetch_row(rows_.row(row_ids[pending_[i + prefetch_distance].position]), rows_.cols);
        if (pending_[i].key > bound_threshold_) continue;
        const RowId row = row_ids[pending_[i].position];
        cycles_ += row_overhead_cycles + rows_.cols / 2;
        if (compute_key<SquaredL2Norm, T>(rows_.row(row), query_, rows_.cols) > key_threshold_) continue;
        if (selector_.try_insert({compute_exact_key<SquaredL2Norm>(rows_.row(row), query_, rows_.cols), row}))
          update_thresholds();
      }
      pending_count_ = 0;
    }

   private:
    static constexpr Index batch_size = 96;
    static constexpr double unbounded_norm = 1e100;  // beyond the range of float, so it disables pruning

    struct LowerBound {
      float key;
      RowId position;
    };

    /// Adds the components of one stage to each pending bound, and removes those above the threshold.
    void refine_bounds(MatrixView<const float> stage, const float* query_components) {
      constexpr Index prefetch_distance = 8;
      constexpr Index row_overhead_cycles = 16;
      cycles_ += pending_count_ * (row_overhead_cycles + stage.cols / 4);
      for (Index i = 0; i < std::min(prefetch_distance, pending_count_); ++i)
        prefetch_row(stage.row(pending_[i].position), stage.cols);
      Index retained_count = 0;
      for (Index i = 0; i < pending_count_; ++i) {
        if (i + prefetch_distance < pending_count_)
          prefetch_row(stage.row(pending_[i + prefetch_distance].position), stage.cols);
        LowerBound bound = pending_[i];
        bound.key += compute_key<SquaredL2Norm, float>(stage.row(bound.position), query_components, stage.cols);
        pending_[retained_count] = bound;
        retained_count += bound.key <= bound_threshold_ ? 1 : 0;
      }
      pending_count_ = retained_count;
    }

    /// The margin is derived at the top of this file.
    void update_thresholds() {
      constexpr double max_squared_radius = 1e200;  // keeps the square of widened_radius finite
      const double margin = std::sqrt(static_cast<double>(index_.get_component_count())) *
                            static_cast<double>(rows_.cols + 4) * static_cast<double>(epsilon<float>);
      const double radius =
          std::sqrt(std::min(normalizer_.normalize_key(selector_.get_max_key()), max_squared_radius));
      const double widened_radius = radius + margin * (2 * query_norm_ + 3 * radius);
      bound_threshold_ = convert_upper_bound<float>(widened_radius * widened_radius);
      key_threshold_ = get_key_threshold<T>(selector_.get_max_key(), rows_.cols);
    }

    const ProjectionIndex& index_;
    MatrixView<const T> rows_;
    const CoordinateNormalizer<T>& normalizer_;
    const T* query_;
    const float* query_components_;
    double query_norm_;
    TopKSelector& selector_;
    float bound_threshold_ = 0;  // for lower bounds, in normalized coordinates
    T key_threshold_ = 0;        // for keys of whole rows, summed in T
    std::array<LowerBound, batch_size + max_leaf_rows> pending_;
    Index pending_count_ = 0;
    Index cycles_ = 0;
  };

  /// Selects the stages. Each doubles the number of components, while the components and the axes together have at
  /// most about a third as many values as the rows.
  ProjectionIndex(Index row_count, Index column_count) {
    constexpr Index max_component_count = 256;
    constexpr Index stage_alignment = 16;  // the floats in one cache line
    const Index component_limit =
        std::clamp<Index>(row_count * column_count / (3 * (row_count + column_count)), 1, max_component_count);
    stage_ends_.push_back(std::min(component_limit, max_tree_components));
    for (Index end = 2 * max_tree_components; stage_ends_.back() + stage_alignment <= component_limit; end *= 2)
      stage_ends_.push_back(std::min(end, component_limit / stage_alignment * stage_alignment));
  }

  MatrixView<const float> get_axes() const { return axes_.view().middle_rows(0, get_component_count()); }

  /// Returns the number of values that are read to find the nearest neighbor of each of the first `probe_count`
  /// rows among the remaining rows, as a fraction of those that a scan reads.
  double estimate_relative_cost(MatrixView<const float> sample, Index probe_count) const {
    PaddedMatrix<float> components(sample.rows, get_component_count());
    PaddedMatrix<float> transposed_axes(sample.cols, get_component_count());
    transposed_axes.view().map() = get_axes().map().transpose();
    multiply_matrices<float>(make_operand(sample), transposed_axes.view(), components.view(), Epilogue::assign);
    Index read_count = 0;
    for (Index probe = 0; probe < probe_count; ++probe) {
      float min_key = max_finite<float>;
      for (Index i = probe_count; i < sample.rows; ++i)
        min_key =
            std::min(min_key, compute_key<SquaredL2Norm, float>(sample.row(probe), sample.row(i), sample.cols));
      for (Index i = probe_count; i < sample.rows; ++i) {
        float bound = 0;
        Index stage_begin = 0;
        for (const Index stage_end : stage_ends_) {
          if (bound > min_key) break;
          bound += compute_key<SquaredL2Norm, float>(components.row(probe) + stage_begin,
                                                     components.row(i) + stage_begin, stage_end - stage_begin);
          stage_begin = stage_end;
        }
        read_count += stage_begin + (bound <= min_key ? sample.cols : 0);
      }
    }
    return static_cast<double>(read_count) /
           static_cast<double>(probe_count * (sample.rows - probe_count) * sample.cols);
  }

  /// Projects the rows twice, because the stages are stored in the tree's order, which depends on the first
  /// components.
  void store_components(MatrixView<const T> rows, const CoordinateNormalizer<T>& normalizer) {
    const Index tree_column_count = stage_ends_[0];
    ProjectionIndex tree_projection = *this;
    tree_projection.stage_ends_.resize(1);
    AlignedVector<float> tree_values(rows.rows * tree_column_count);
    tree_projection.for_each_projected_row(rows, normalizer, [&](Index row, const float* components) {
      std::copy_n(components, tree_column_count, &tree_values[row * tree_column_count]);
    });
    tree_.emplace(tree_values, tree_column_count, [&](Index row, float* destination) {
      std::copy_n(&tree_values[row * tree_column_count], tree_column_count, destination);
    });
    if (stage_ends_.size() == 1) return;

    std::vector<RowId> positions(rows.rows);
    for (Index position = 0; position < rows.rows; ++position)
      positions[tree_->get_row_ids()[position]] = static_cast<RowId>(position);
    for (std::size_t stage = 1; stage < stage_ends_.size(); ++stage)
      stages_.emplace_back(rows.rows, stage_ends_[stage] - stage_ends_[stage - 1]);
    for_each_projected_row(rows, normalizer, [&](Index row, const float* components) {
      for (std::size_t stage = 0; stage < stages_.size(); ++stage)
        std::copy_n(components + stage_ends_[stage], stages_[stage].cols(), stages_[stage].row(positions[row]));
    });
  }

  /// Calls callback(row, components) for each row, in parallel.
  template <class Callback>
  void for_each_projected_row(MatrixView<const T> rows, const CoordinateNormalizer<T>& normalizer,
                              const Callback& callback) const {
    const auto make_projector = [&] { return Projector(*this, samples_per_block<float>); };
    for_each_block(rows.rows, samples_per_block<float>, rows.cols * get_component_count(), make_projector,
                   [&](Index first, Index count, Projector& projector) {
                     projector.project_rows(*this, normalizer, rows.middle_rows(first, count));
                     for (Index i = 0; i < count; ++i) callback(first + i, projector.get_components(i));
                   });
  }

  std::vector<Index> stage_ends_;  // the cumulative number of components: in the tree, then after each stage
  PaddedMatrix<float> axes_;
  std::optional<KdTree<float>> tree_;
  std::vector<PaddedMatrix<float>> stages_;  // each stage's components of every row, in the tree's order
};

}  // namespace neurite::inline NEURITE_ABI::detail
