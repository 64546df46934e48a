// A value whose type may be incomplete where it is copied, moved and destroyed.
#pragma once

#include <memory>
#include <utility>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Owns a Value on the heap, and copies it deeply. A moved-from object is null. A predictor keeps its buffers here,
/// so that its header does not include the kernels.
template <class Value>
class OpaqueValue {
 public:
  template <class... Arguments>
  explicit OpaqueValue(std::in_place_t /*tag*/, Arguments&&... arguments)
      : pointer_(new Value(std::forward<Arguments>(arguments)...), &delete_value), clone_(&clone_value) {}
  OpaqueValue(const OpaqueValue& other)
      : pointer_(other.pointer_ ? other.clone_(*other.pointer_) : nullptr, other.pointer_.get_deleter()),
        clone_(other.clone_) {}
  OpaqueValue(OpaqueValue&&) noexcept = default;
  OpaqueValue& operator=(const OpaqueValue& other) {
    if (this != &other) *this = OpaqueValue(other);
    return *this;
  }
  OpaqueValue& operator=(OpaqueValue&&) noexcept = default;
  ~OpaqueValue() = default;

  Value& operator*() { return *pointer_; }

 private:
  static void delete_value(Value* value) { delete value; }
  static Value* clone_value(const Value& value) { return new Value(value); }

  std::unique_ptr<Value, void (*)(Value*)> pointer_;
  Value* (*clone_)(const Value&);
};

}  // namespace neurite::inline NEURITE_ABI::detail
