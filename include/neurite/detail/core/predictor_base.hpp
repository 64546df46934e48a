// The call operator of every single-sample predictor.
#pragma once

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "neurite/core/error.hpp"
#include "neurite/core/inputs.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The derived class befriends this one, and defines std::span<const T> predict_sample(const VectorRef<T>&).
template <Real T>
class PredictorBase {
 public:
  /// Returns the outputs for one sample, as a span that is valid until the next call. A temporary predictor returns
  /// a std::vector instead.
  /// @throws Error if the sample has the wrong size or a non-finite value, or the predictor has been moved from.
  template <class Self>
  auto operator()(this Self&& self, const VectorRef<T>& sample) {
    self.check_not_moved_from();
    return copy_if_temporary<Self>(self.predict_sample(sample));
  }

 protected:
  PredictorBase() = default;
  PredictorBase(const PredictorBase&) = default;
  PredictorBase& operator=(const PredictorBase&) = default;
  PredictorBase(PredictorBase&& other) noexcept : is_moved_from_(std::exchange(other.is_moved_from_, true)) {}
  PredictorBase& operator=(PredictorBase&& other) noexcept {
    is_moved_from_ = other.is_moved_from_;
    other.is_moved_from_ = true;
    return *this;
  }

  void check_not_moved_from() const {
    if (is_moved_from_) throw_moved_from();
  }

  template <class Self>
  static auto copy_if_temporary(std::span<const T> values) {
    if constexpr (std::is_lvalue_reference_v<Self>) {
      return values;
    } else {
      return std::vector<T>(values.begin(), values.end());
    }
  }

 private:
  [[noreturn, gnu::cold]] static NEURITE_OUTLINE void throw_moved_from() {
    throw Error("this predictor has been moved from; call predictor() on the model again");
  }

  bool is_moved_from_ = false;
};

}  // namespace neurite::inline NEURITE_ABI::detail
