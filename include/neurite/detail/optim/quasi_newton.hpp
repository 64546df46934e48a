// BFGS and L-BFGS. Both search along -H g, and update the inverse Hessian estimate H from each step s and the
// corresponding change y of the gradient g.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/optim/iteration.hpp"
#include "neurite/detail/optim/line_search.hpp"
#include "neurite/detail/optim/second_order_checks.hpp"
#include "neurite/optim/second_order.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The H of BFGS, as a dense matrix.
template <Real T>
class DenseInverseHessian {
 public:
  DenseInverseHessian(const Bfgs& /*options*/, Index parameter_count) {
    check_dense_hessian_size("Bfgs", parameter_count);
  }

  bool empty() const { return matrix_.size() == 0; }
  void clear() { matrix_.resize(0, 0); }
  Vector<T> multiply(const Vector<T>& v) const { return matrix_ * v; }

  /// H += s u^T + u s^T, with u = ((1 + y^T H y / s^T y) s / 2 - H y) / s^T y.
  void update(const Vector<T>& s, const Vector<T>& y) {
    const T sy = s.dot(y);
    if (empty()) matrix_ = Matrix<T>::Identity(s.size(), s.size()) * (sy / y.squaredNorm());
    // Self-scaling: BFGS corrects an H that is too large quickly but one that is too small slowly, so H is first
    // scaled up if s^T y > y^T H y.
    Vector<T> hy = multiply(y);
    const T scale = std::max(sy / y.dot(hy), T{1});
    hy *= scale;
    const Vector<T> u = ((1 + y.dot(hy) / sy) / 2 * s - hy) / sy;
    for (Index i = 0; i < s.size(); ++i)
      matrix_.row(i) = scale * matrix_.row(i) + (s[i] * u + u[i] * s).transpose();
  }

 private:
  Matrix<T> matrix_;
};

/// The H of L-BFGS, defined implicitly by the most recent pairs (s, y).
template <Real T>
class LimitedMemoryInverseHessian {
 public:
  LimitedMemoryInverseHessian(const Lbfgs& options, Index /*parameter_count*/)
      : history_size_(options.history_size) {
    check_at_least("history_size", history_size_, 1);
  }

  bool empty() const { return pairs_.empty(); }
  void clear() { pairs_.clear(); }

  /// Returns H v by the two-loop recursion (Nocedal and Wright, algorithm 7.4).
  Vector<T> multiply(Vector<T> v) const {
    std::vector<T> alphas(pairs_.size());
    for (std::size_t i = pairs_.size(); i-- > 0;) {
      alphas[i] = pairs_[i].s.dot(v) / pairs_[i].sy;
      v -= alphas[i] * pairs_[i].y;
    }
    v *= pairs_.back().sy / pairs_.back().y.squaredNorm();
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      v += (alphas[i] - pairs_[i].y.dot(v) / pairs_[i].sy) * pairs_[i].s;
    }
    return v;
  }

  void update(const Vector<T>& s, const Vector<T>& y) {
    if (std::ssize(pairs_) == history_size_) pairs_.erase(pairs_.begin());
    pairs_.push_back({s, y, s.dot(y)});
  }

 private:
  struct CorrectionPair {
    Vector<T> s;
    Vector<T> y;
    T sy;  // s^T y
  };

  Index history_size_;
  std::vector<CorrectionPair> pairs_;  // oldest first
};

/// objective(x, gradient) sets the gradient and returns the value, computed in Precision.
template <Real Precision, Real T, class Objective, QuasiNewtonOptimizer Options, class Callback>
Minimum<T> minimize_quasi_newton(Objective&& objective, Vector<T> start, const Options& options,
                                 const Callback& callback) {
  using InverseHessian =
      std::conditional_t<std::same_as<Options, Bfgs>, DenseInverseHessian<T>, LimitedMemoryInverseHessian<T>>;
  constexpr double max_step_length = 1e30;  // a longer step indicates an objective that is unbounded below
  InverseHessian inverse_hessian(options, start.size());
  Vector<T> gradient = Vector<T>::Zero(start.size());
  Vector<T> trial_gradient = gradient;
  Vector<T> trial_x = start;
  const auto initial_value = static_cast<double>(objective(std::as_const(start), gradient));

  const auto take_step = [&](Minimum<T>& state) -> std::optional<StopReason> {
    double predicted_reduction = max_finite<double>;
    while (true) {  // tries the quasi-Newton direction, then steepest descent
      const Vector<T> direction = inverse_hessian.empty() ? Vector<T>(-gradient.stableNormalized())
                                                          : Vector<T>(-inverse_hessian.multiply(gradient));
      const LinePoint origin{0, state.value, static_cast<double>(gradient.dot(direction))};
      const auto evaluate_step = [&](double step) {
        trial_x = state.x + static_cast<T>(step) * direction;
        const auto value = static_cast<double>(objective(std::as_const(trial_x), trial_gradient));
        return LinePoint{step, value, static_cast<double>(trial_gradient.dot(direction))};
      };
      if (origin.has_finite_values() && origin.slope < 0) {
        predicted_reduction = std::min(predicted_reduction, -origin.slope);
        const std::optional<LinePoint> accepted = search_wolfe_step(origin, 1, evaluate_step);
        if (accepted) {
          if (accepted->step > max_step_length) return StopReason::diverged;
          state.value = accepted->value;
          break;
        }
      }
      if (inverse_hessian.empty()) return classify_stall<Precision>(state.value, predicted_reduction);
      inverse_hessian.clear();
    }
    const Vector<T> s = trial_x - state.x;
    const Vector<T> y = trial_gradient - gradient;
    // H stays positive definite only if the curvature s^T y is positive.
    if (s.dot(y) > epsilon<T> * s.norm() * y.norm()) inverse_hessian.update(s, y);
    state.x.swap(trial_x);
    gradient.swap(trial_gradient);
    return std::nullopt;
  };
  return run_iterations<T>({std::move(start), initial_value}, gradient, options.max_iterations,
                           options.gradient_tolerance, take_step, callback);
}

}  // namespace neurite::inline NEURITE_ABI::detail
