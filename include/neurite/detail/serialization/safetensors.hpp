// The safetensors container: the header's length in 8 bytes, a JSON header, and the tensors' contiguous bytes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The size of the header's length, with which a file starts.
inline constexpr std::size_t length_prefix_bytes = sizeof(std::uint64_t);

template <class Number>
concept TensorElement = Real<Number> || std::same_as<Number, int> || std::same_as<Number, Index>;

template <TensorElement Number>
inline constexpr std::string_view dtype_name = std::same_as<Number, float>    ? "F32"
                                               : std::same_as<Number, double> ? "F64"
                                               : sizeof(Number) == 4          ? "I32"
                                                                              : "I64";

/// A tensor's entry in the header. Its bytes are [begin, end) of the data section.
struct TensorInfo {
  std::string dtype;
  std::vector<Index> shape;
  std::uint64_t begin;
  std::uint64_t end;
};

/// Collects tensors and metadata, and serializes them.
class SafetensorsWriter {
 public:
  std::map<std::string, std::string> metadata;

  /// Copies a row-major tensor. An empty `shape` is a single number.
  template <TensorElement Number>
  void add_tensor(const std::string& name, const Number* values, std::vector<Index> shape) {
    add_bytes(name, dtype_name<Number>, values, sizeof(Number), std::move(shape));
  }

  /// Returns the bytes of the file. The 64-bit tensors come first, so that every tensor is aligned.
  NEURITE_API std::string serialize() const;

 private:
  NEURITE_API void add_bytes(const std::string& name, std::string_view dtype, const void* values,
                             std::size_t element_size, std::vector<Index> shape);

  std::map<std::string, TensorInfo> tensors_;  // the offsets are relative to the tensor's buffer
  std::string data_64_bit_;
  std::string data_32_bit_;
};

/// A safetensors file in memory. Every size and offset is validated before it is used.
class SafetensorsFile {
 public:
  std::string header;  // includes the length prefix
  std::map<std::string, std::string> metadata;
  std::map<std::string, TensorInfo> tensors;
  std::string data;

  /// Reads only the header.
  NEURITE_API explicit SafetensorsFile(std::istream& stream);

  /// Reads the data section, and leaves the stream at the first byte after it.
  NEURITE_API void read_data(std::istream& stream);

  /// Returns a tensor of rank at most 2; a lower rank gives one column. A floating-point dtype of lower precision
  /// than `Number` is converted.
  template <TensorElement Number>
  Matrix<Number> read_matrix(const std::string& name) const;

  /// Appends a one-element F64 tensor. Call it after read_data.
  NEURITE_API void add_number(const std::string& name, double value);

  /// Throws unless the stream ends where read_data stopped.
  NEURITE_API static void check_end_of_stream(std::istream& stream);

 private:
  template <class Element>
  Matrix<Element> copy_elements(const std::string& name, const TensorInfo& tensor) const;
};

// Metadata values are strings, so a list is stored as JSON text. The encoders throw on invalid UTF-8.

NEURITE_API std::string encode_json_list(const std::vector<std::string>& values);
NEURITE_API std::string encode_json_object(const std::map<std::string, std::vector<std::string>>& lists);

/// Returns nullopt unless `text` is a JSON array of strings.
NEURITE_API std::optional<std::vector<std::string>> decode_json_list(std::string_view text);

}  // namespace neurite::inline NEURITE_ABI::detail

#ifndef NEURITE_COMPILED
#include "neurite/detail/serialization/safetensors_impl.hpp"
#endif
