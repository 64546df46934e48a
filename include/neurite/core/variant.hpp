/// @file
/// A tagged union of option types, such as activations or learning rate schedules.
#pragma once

#include <concepts>
#include <utility>
#include <variant>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

// GCC reports that copying a variant may read the members of an alternative that it does not hold.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

/// A value of one of `Types`. Unlike std::visit, its `visit` is always inlined, as a chain of comparisons, because
/// the kernels dispatch on it for each layer.
template <class... Types>
class Variant {
 public:
  /// Holds a default value of the first type.
  Variant() = default;

  /// Holds a copy of `value`, whose type must be exactly one of `Types`.
  template <class Alternative>
    requires(std::same_as<Alternative, Types> || ...)
  Variant(const Alternative& value) : value_(value) {}

  /// Returns whether the value has type `Alternative`.
  template <class Alternative>
  bool is() const {
    return std::holds_alternative<Alternative>(value_);
  }

  /// Returns a pointer to the value if it has type `Alternative`, else null.
  template <class Alternative>
  const Alternative* get_if() const& {
    return std::get_if<Alternative>(&value_);
  }

  /// Deleted for temporaries, because the pointer would dangle.
  template <class Alternative>
  const Alternative* get_if() const&& = delete;

  /// Returns `visitor(value)`, which must have the same type for all alternatives.
  template <class Visitor>
  NEURITE_INLINE auto visit(const Visitor& visitor) const {
    return visit_alternatives<Visitor, Types...>(visitor);
  }

 private:
  template <class Visitor, class First, class... Rest>
  NEURITE_INLINE auto visit_alternatives(const Visitor& visitor) const {
    if (const First* value = std::get_if<First>(&value_)) return visitor(*value);
    if constexpr (sizeof...(Rest) > 0) {
      return visit_alternatives<Visitor, Rest...>(visitor);
    } else {
      std::unreachable();
    }
  }

  std::variant<Types...> value_;
};

#pragma GCC diagnostic pop

}  // namespace neurite::inline NEURITE_ABI
