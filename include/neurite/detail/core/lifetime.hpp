// Lifetime safety for public classes: accessors of temporaries, and use after a move.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The type that owns a copy of `Value`: the plain matrix for an Eigen map or expression, else `Value` itself.
template <class Value>
struct OwningType {
  using Type = Value;
};

template <Dense Value>
struct OwningType<Value> {
  using Type = Value::PlainObject;
};

/// The return type of an accessor with an explicit object parameter of type `Self`: `Borrowed`, which is a
/// reference or an Eigen::Map, on an lvalue, and an owning copy on a temporary, where `Borrowed` would dangle.
template <class Self, class Borrowed>
using ViewOrCopy = std::conditional_t<std::is_lvalue_reference_v<Self>, Borrowed,
                                      typename OwningType<std::remove_cvref_t<Borrowed>>::Type>;

/// Shared ownership of an immutable value. It is never null: a move copies it, so a moved-from model stays usable.
template <class Value>
class SharedState {
 public:
  explicit SharedState(Value value) : pointer_(std::make_shared<const Value>(std::move(value))) {}
  template <class... Arguments>
  explicit SharedState(std::in_place_t /*tag*/, Arguments&&... arguments)
      : pointer_(std::make_shared<const Value>(std::forward<Arguments>(arguments)...)) {}
  SharedState(const SharedState&) = default;
  SharedState& operator=(const SharedState&) = default;

  const Value& operator*() const { return *pointer_; }
  const Value* operator->() const { return pointer_.get(); }

 private:
  std::shared_ptr<const Value> pointer_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
