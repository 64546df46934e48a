// Typed access to the entries of a model file. Numbers are tensors; strings, flags and enumerators are metadata.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/serialization/safetensors.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The stored name of each enumerator, indexed by its value.
using EnumNames = std::span<const char* const>;

/// Writes entries whose keys share a prefix. Empty arrays and lists are omitted.
class OutputArchive {
 public:
  explicit OutputArchive(SafetensorsWriter& file, std::string prefix = {})
      : file_(&file), prefix_(std::move(prefix)) {}

  /// Returns an archive for the keys under "name.".
  NEURITE_OUTLINE OutputArchive with_prefix(const char* name) const {
    return OutputArchive(*file_, prefix_ + name + '.');
  }

  /// Returns an archive for the keys under "name.index.".
  NEURITE_OUTLINE OutputArchive with_prefix(const char* name, Index index) const {
    return with_prefix(name).with_prefix(std::to_string(index).c_str());
  }

  NEURITE_OUTLINE void write_string(const char* name, std::string value) const {
    file_->metadata[prefix_ + name] = std::move(value);
  }

  /// A false flag is omitted.
  void write_flag(const char* name, bool value) const {
    if (value) write_string(name, "yes");
  }

  void write_strings(const char* name, const std::vector<std::string>& values) const {
    if (!values.empty()) write_string(name, encode_json_list(values));
  }

  template <class Enum>
  void write_enum(const char* name, Enum value, EnumNames enum_names) const {
    write_string(name, enum_names[static_cast<std::size_t>(value)]);
  }

  template <TensorElement Number>
  void write_number(const char* name, Number value) const {
    write_tensor(name, &value, {});
  }

  /// `values` is a std::vector, or an Eigen vector with contiguous storage.
  template <class Values>
  void write_vector(const char* name, const Values& values) const {
    if (std::ssize(values) > 0) write_tensor(name, values.data(), {std::ssize(values)});
  }

  template <Dense X>
  void write_matrix(const char* name, const X& values) const {
    write_row_major<typename X::Scalar>(name, values);
  }

 private:
  template <TensorElement Number>
  NEURITE_OUTLINE void write_tensor(const char* name, const Number* values,
                                    std::initializer_list<Index> shape) const {
    file_->add_tensor(prefix_ + name, values, shape);
  }

  template <TensorElement Number>
  NEURITE_OUTLINE void write_row_major(
      const char* name, const Eigen::Ref<const Matrix<Number>, 0, Eigen::OuterStride<>>& values) const {
    if (values.size() == 0) return;
    if (values.outerStride() == values.cols()) {
      write_tensor(name, values.data(), {values.rows(), values.cols()});
    } else {
      const Matrix<Number> unpadded = values;
      write_tensor(name, unpadded.data(), {values.rows(), values.cols()});
    }
  }

  SafetensorsWriter* file_;
  std::string prefix_;
};

/// Reads entries whose keys share a prefix. A missing flag is false, a missing vector or list is empty, and any
/// other missing entry is an error.
class InputArchive {
 public:
  explicit InputArchive(const SafetensorsFile& file, std::string prefix = {})
      : file_(&file), prefix_(std::move(prefix)) {}

  /// Returns an archive for the keys under "name.".
  NEURITE_OUTLINE InputArchive with_prefix(const char* name) const {
    return InputArchive(*file_, prefix_ + name + '.');
  }

  /// Returns an archive for the keys under "name.index.".
  NEURITE_OUTLINE InputArchive with_prefix(const char* name, Index index) const {
    return with_prefix(name).with_prefix(std::to_string(index).c_str());
  }

  NEURITE_OUTLINE bool contains(const char* name) const {
    return file_->tensors.contains(prefix_ + name) || file_->metadata.contains(prefix_ + name);
  }

  NEURITE_OUTLINE const std::string& read_string(const char* name) const {
    const auto entry = file_->metadata.find(prefix_ + name);
    if (entry == file_->metadata.end()) throw_error("the entry {} is missing", quote(prefix_ + name));
    return entry->second;
  }

  bool read_flag(const char* name) const { return contains(name) && read_string(name) == "yes"; }

  NEURITE_OUTLINE std::vector<std::string> read_strings(const char* name) const {
    if (!contains(name)) return {};
    std::optional<std::vector<std::string>> values = decode_json_list(read_string(name));
    if (!values) throw_error("the entry {} is not a list of strings", quote(prefix_ + name));
    return std::move(*values);
  }

  template <class Enum>
  Enum read_enum(const char* name, EnumNames enum_names) const {
    return static_cast<Enum>(read_enum_index(name, enum_names));
  }

  template <TensorElement Number>
  NEURITE_OUTLINE Number read_number(const char* name) const {
    const Matrix<Number> values = read_matrix<Number>(name);
    if (values.size() != 1)
      throw_error("the tensor {} has {} values; expected 1", quote(prefix_ + name), values.size());
    return values(0, 0);
  }

  template <TensorElement Number>
  NEURITE_OUTLINE std::vector<Number> read_vector(const char* name) const {
    if (!contains(name)) return {};
    const Matrix<Number> values = read_matrix<Number>(name);
    return {values.data(), values.data() + values.size()};
  }

  template <TensorElement Number>
  NEURITE_OUTLINE Matrix<Number> read_matrix(const char* name) const {
    return file_->read_matrix<Number>(prefix_ + name);
  }

 private:
  NEURITE_OUTLINE Index read_enum_index(const char* name, EnumNames enum_names) const {
    const std::string& value = read_string(name);
    const auto match = std::find(enum_names.begin(), enum_names.end(), value);
    if (match == enum_names.end()) {
      throw_detailed_error({.value = value}, "the entry {} has the unknown value {}", quote(prefix_ + name),
                           quote(value));
    }
    return match - enum_names.begin();
  }

  const SafetensorsFile* file_;
  std::string prefix_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
