// Definitions for detail/serialization/safetensors.hpp.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <istream>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/storage.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/csv/file_signatures.hpp"
#include "neurite/detail/serialization/json.hpp"
#include "neurite/detail/serialization/safetensors.hpp"

namespace neurite::inline NEURITE_ABI::detail {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

inline constexpr std::uint64_t max_header_bytes = 100'000'000;  // the limit of the reference implementation
inline constexpr std::uint64_t max_tensor_bytes = std::uint64_t{1} << 40U;

/// Returns the bits per element of a dtype, or 0 if the specification does not list it.
inline int get_dtype_bit_count(std::string_view dtype) {
  static const std::map<std::string_view, int> bit_counts{
      {"F4", 4},      {"F6_E2M3", 6}, {"F6_E3M2", 6}, {"BOOL", 8},        {"U8", 8},          {"I8", 8},
      {"F8_E5M2", 8}, {"F8_E4M3", 8}, {"F8_E8M0", 8}, {"F8_E4M3FNUZ", 8}, {"F8_E5M2FNUZ", 8}, {"I16", 16},
      {"U16", 16},    {"F16", 16},    {"BF16", 16},   {"I32", 32},        {"U32", 32},        {"F32", 32},
      {"C64", 64},    {"F64", 64},    {"I64", 64},    {"U64", 64}};
  const auto entry = bit_counts.find(dtype);
  return entry == bit_counts.end() ? 0 : entry->second;
}

/// Appends `byte_count` bytes of `stream` to `buffer`. The buffer grows only as bytes arrive, so a corrupt count
/// cannot cause a large allocation.
inline void append_stream_bytes(std::istream& stream, std::uint64_t byte_count, std::string& buffer) {
  constexpr std::size_t initial_size = 1U << 20U;
  constexpr std::size_t growth_factor = 4;
  const std::uint64_t final_size = buffer.size() + byte_count;
  while (buffer.size() < final_size) {
    const std::size_t old_size = buffer.size();
    buffer.resize(std::min<std::uint64_t>(final_size, std::max(growth_factor * old_size, initial_size)));
    if (!stream.read(&buffer[old_size], static_cast<std::streamsize>(buffer.size() - old_size)))
      throw_error("the file is truncated: {} bytes are missing", final_size - old_size - stream.gcount());
  }
}

/// Parses and validates a tensor's entry in the header. A missing or mistyped member throws a JSON exception.
inline TensorInfo parse_tensor_info(const std::string& name, const nlohmann::json& entry) {
  const auto parse_sizes = [&](const char* key) {
    const nlohmann::json& list = entry.at(key);
    const auto is_valid_size = [](const nlohmann::json& value) {
      return value.is_number_unsigned() && value.get<std::uint64_t>() <= max_tensor_bytes;
    };
    if (!std::all_of(list.begin(), list.end(), is_valid_size))
      throw_error("the tensor {} has a size that is corrupt, or over the limit of 1 TB", quote(name));
    return list.get<std::vector<Index>>();
  };
  const std::vector<Index> offsets = parse_sizes("data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1]) throw_error("the tensor {} has corrupt offsets", quote(name));
  TensorInfo tensor{entry.at("dtype").get<std::string>(), parse_sizes("shape"),
                    static_cast<std::uint64_t>(offsets[0]), static_cast<std::uint64_t>(offsets[1])};

  // The product is in double, which is exact up to the size limit and cannot wrap around.
  constexpr double saturated_bit_count = 1e30;  // above any valid size; keeps the product finite
  double bit_count = get_dtype_bit_count(tensor.dtype);
  if (bit_count == 0) throw_error("the tensor {} has the unknown dtype {}", quote(name), quote(tensor.dtype));
  for (const Index extent : tensor.shape)
    bit_count = std::min(bit_count * static_cast<double>(extent), saturated_bit_count);
  if (bit_count != 8 * static_cast<double>(tensor.end - tensor.begin))
    throw_error("the shape of the tensor {} does not fit its {} bytes", quote(name), tensor.end - tensor.begin);
  return tensor;
}

NEURITE_API void SafetensorsWriter::add_bytes(const std::string& name, std::string_view dtype, const void* values,
                                              std::size_t element_size, std::vector<Index> shape) {
  std::string& buffer = dtype.ends_with("64") ? data_64_bit_ : data_32_bit_;
  const std::size_t byte_count = std::accumulate(shape.begin(), shape.end(), element_size, std::multiplies());
  tensors_[name] = {std::string(dtype), std::move(shape), buffer.size(), buffer.size() + byte_count};
  buffer.append(static_cast<const char*>(values), byte_count);
}

NEURITE_API std::string SafetensorsWriter::serialize() const {
  nlohmann::json entries = {{"__metadata__", metadata}};
  for (const auto& [name, tensor] : tensors_) {
    const std::size_t buffer_offset = tensor.dtype.ends_with("64") ? 0 : data_64_bit_.size();
    entries[name] = {{"dtype", tensor.dtype},
                     {"shape", tensor.shape},
                     {"data_offsets", {tensor.begin + buffer_offset, tensor.end + buffer_offset}}};
  }
  std::string header = serialize_json(entries);
  header.resize(round_up(std::ssize(header), sizeof(double)), ' ');  // aligns the data section
  const std::uint64_t header_size = header.size();
  if (header_size > max_header_bytes)
    throw_error("the model's names need a header of {} bytes; the limit is 100 MB", header_size);
  std::string file;
  file.reserve(length_prefix_bytes + header_size + data_64_bit_.size() + data_32_bit_.size());
  file.append(reinterpret_cast<const char*>(&header_size), length_prefix_bytes);
  file.append(header).append(data_64_bit_).append(data_32_bit_);
  return file;
}

NEURITE_API SafetensorsFile::SafetensorsFile(std::istream& stream) {
  append_stream_bytes(stream, length_prefix_bytes, header);
  std::uint64_t header_size = 0;
  std::memcpy(&header_size, header.data(), length_prefix_bytes);
  if (header_size > max_header_bytes) {
    if (const auto format = find_signature(header, model_file_signatures))
      throw_error("this is not a safetensors file, but {}", *format);
    throw_error("this is not a safetensors file, or its header is over the limit of 100 MB");
  }
  append_stream_bytes(stream, header_size, header);
  const auto entries = parse_json(std::string_view(header).substr(length_prefix_bytes));
  if (!entries || !entries->is_object()) {
    throw_error("the header {}; the file is corrupt, or not safetensors",
                entries ? "is not a JSON object" : entries.error());
  }
  for (const auto& [name, entry] : entries->items()) {
    try {
      if (name != "__metadata__") {
        tensors[name] = parse_tensor_info(name, entry);
      } else if (!entry.is_null()) {
        entry.get_to(metadata);
      }
    } catch (const nlohmann::json::exception&) {
      throw_error("the header's entry {} is corrupt", quote(name));
    }
  }
}

NEURITE_API void SafetensorsFile::read_data(std::istream& stream) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> byte_ranges;
  byte_ranges.reserve(tensors.size());
  for (const auto& [name, tensor] : tensors) byte_ranges.emplace_back(tensor.begin, tensor.end);
  std::sort(byte_ranges.begin(), byte_ranges.end());
  std::uint64_t data_size = 0;
  for (const auto& [begin, end] : byte_ranges) {
    if (begin != data_size) throw_error("the tensors overlap or leave gaps; the file is corrupt");
    data_size = end;
  }
  append_stream_bytes(stream, data_size, data);
}

template <TensorElement Number>
Matrix<Number> SafetensorsFile::read_matrix(const std::string& name) const {
  const auto entry = tensors.find(name);
  if (entry == tensors.end()) throw_error("the tensor {} is missing", quote(name));
  const TensorInfo& tensor = entry->second;
  if constexpr (std::same_as<Number, double>) {
    if (tensor.dtype == "F32") return copy_elements<float>(name, tensor).template cast<double>();
  }
  if constexpr (Real<Number>) {
    if (tensor.dtype == "F16") return copy_elements<Eigen::half>(name, tensor).template cast<Number>();
    if (tensor.dtype == "BF16") return copy_elements<Eigen::bfloat16>(name, tensor).template cast<Number>();
  }
  if (tensor.dtype != dtype_name<Number>)
    throw_error("the tensor {} has the dtype {}; expected {}", quote(name), quote(tensor.dtype),
                dtype_name<Number>);
  return copy_elements<Number>(name, tensor);
}

template <class Element>
Matrix<Element> SafetensorsFile::copy_elements(const std::string& name, const TensorInfo& tensor) const {
  if (tensor.shape.size() > 2 || tensor.begin == tensor.end)
    throw_error("the tensor {} is empty, or has more than two dimensions", quote(name));
  std::vector<Index> shape = tensor.shape;
  shape.resize(2, 1);
  Matrix<Element> values(shape[0], shape[1]);
  std::memcpy(static_cast<void*>(values.data()), &data[tensor.begin], tensor.end - tensor.begin);
  return values;
}

NEURITE_API void SafetensorsFile::add_number(const std::string& name, double value) {
  tensors[name] = {"F64", {}, data.size(), data.size() + sizeof value};
  data.append(reinterpret_cast<const char*>(&value), sizeof value);
}

NEURITE_API void SafetensorsFile::check_end_of_stream(std::istream& stream) {
  if (stream.peek() != std::istream::traits_type::eof())
    throw_error("more bytes follow the last tensor; the file is corrupt");
}

NEURITE_API std::string encode_json_list(const std::vector<std::string>& values) { return serialize_json(values); }

NEURITE_API std::string encode_json_object(const std::map<std::string, std::vector<std::string>>& lists) {
  return serialize_json(lists);
}

NEURITE_API std::optional<std::vector<std::string>> decode_json_list(std::string_view text) {
  const nlohmann::json list = parse_json(text).value_or(nullptr);
  const auto is_string = [](const nlohmann::json& item) { return item.is_string(); };
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), is_string)) return std::nullopt;
  return list.get<std::vector<std::string>>();
}

#ifdef NEURITE_COMPILED
template Matrix<float> SafetensorsFile::read_matrix<float>(const std::string&) const;
template Matrix<double> SafetensorsFile::read_matrix<double>(const std::string&) const;
template Matrix<int> SafetensorsFile::read_matrix<int>(const std::string&) const;
template Matrix<Index> SafetensorsFile::read_matrix<Index>(const std::string&) const;
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
