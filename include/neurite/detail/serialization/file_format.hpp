// The entries that make a safetensors file a model file: the format marker, version, scalar type and checksum.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>

#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/serialization/crc32.hpp"
#include "neurite/detail/serialization/migration.hpp"
#include "neurite/detail/serialization/model_archive.hpp"
#include "neurite/detail/serialization/safetensors.hpp"

namespace neurite::inline NEURITE_ABI::detail {

inline constexpr int current_format_version = 2;

/// The checksum is the CRC-32 of the whole file, computed with this placeholder instead of its own digits.
inline constexpr std::string_view checksum_placeholder = "00000000";

inline std::string compute_checksum(std::string_view leading_bytes, std::string_view trailing_bytes = {}) {
  return format_text("{:08x}", compute_crc32(trailing_bytes, compute_crc32(leading_bytes)));
}

/// Overwrites the checksum's digits, if there are any, in `bytes`, which start at the beginning of a file.
inline void replace_checksum(std::string& bytes, std::string_view digits) {
  constexpr std::string_view key = R"("checksum":")";
  const std::size_t key_offset = bytes.find(key, length_prefix_bytes);
  if (key_offset != std::string::npos) bytes.replace(key_offset + key.size(), digits.size(), digits);
}

/// Adds the format's entries to `file`, and returns the bytes of the model file.
NEURITE_OUTLINE inline std::string serialize_with_checksum(SafetensorsWriter& file, std::string_view scalar_dtype) {
  file.metadata["format"] = "neurite";
  file.metadata["version"] = std::to_string(current_format_version);
  file.metadata["scalar"] = scalar_dtype;
  file.metadata["checksum"] = checksum_placeholder;
  std::string bytes = file.serialize();
  replace_checksum(bytes, compute_checksum(bytes));
  return bytes;
}

inline bool has_model_format(const SafetensorsFile& file) {
  const auto entry = file.metadata.find("format");
  return entry != file.metadata.end() && entry->second == "neurite";
}

/// Returns the file's format version. Throws if it is not supported.
inline int read_format_version(const SafetensorsFile& file) {
  const std::string text = InputArchive(file).read_string("version");
  for (int version = 1; version <= current_format_version; ++version) {
    if (text == std::to_string(version)) return version;
  }
  throw_detailed_error({.value = text},
                       "the file has format version {}; expected at most {}; a newer release of neurite wrote it",
                       quote(text), current_format_version);
}

/// Reads a model file, verifies its version and checksum, and migrates it to the current version.
NEURITE_OUTLINE inline SafetensorsFile read_and_verify(std::istream& stream) {
  SafetensorsFile file(stream);
  if (!has_model_format(file)) {
    throw_error(
        "this safetensors file is not a neurite model; for PyTorch weights use load_torch_classifier or "
        "load_torch_regressor");
  }
  const int version = read_format_version(file);
  file.read_data(stream);
  replace_checksum(file.header, checksum_placeholder);
  if (compute_checksum(file.header, file.data) != InputArchive(file).read_string("checksum"))
    throw_error("the checksum does not match; the file is corrupt, or was modified after it was saved");
  if (version == 1) migrate_from_version_1(file);
  return file;
}

/// Throws unless the file's model can be loaded as `expected_kind` with the scalar type `scalar_dtype`.
NEURITE_OUTLINE inline void check_model_type(const SafetensorsFile& file, std::string_view expected_kind,
                                             std::string_view scalar_dtype) {
  const InputArchive archive(file);
  const std::string& kind = archive.read_string("kind");
  if (kind != expected_kind) {
    throw_detailed_error({.value = kind}, "the file holds a model of kind {}; expected \"{}\"", quote(kind),
                         expected_kind);
  }
  if (archive.read_string("scalar") != dtype_name<float> && scalar_dtype == dtype_name<float>)
    throw_error("the model was saved in double, and would lose precision in float; load it as double");
}

}  // namespace neurite::inline NEURITE_ABI::detail
