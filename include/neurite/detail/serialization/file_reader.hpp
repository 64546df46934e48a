// Opens a file for a parser, and attributes the parser's errors to that file.
#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "neurite/core/error.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Opens `path` in binary mode. Throws if it cannot be opened, or is a directory.
NEURITE_OUTLINE inline std::ifstream open_input_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (!error && std::filesystem::is_directory(path, error)) error = std::make_error_code(std::errc::is_a_directory);
  if (error) throw_detailed_error({.file = path.string()}, "cannot open {}: {}", path.string(), error.message());
  return file;
}

/// Throws a copy of `error` that has `path` as the prefix of its message and as its `file` field.
[[noreturn]] NEURITE_OUTLINE inline void rethrow_with_path(const Error& error, const std::filesystem::path& path) {
  ErrorDetails details = error.get_details();
  if (details.file == path.string()) throw error;  // the message has the prefix already
  details.file = path.string();
  throw_detailed_error(details, "{}: {}", details.file, error.what());
}

/// Opens `path` and returns parse(stream). An Error from `parse` is rethrown with the path.
template <class Parser>
auto read_file(const std::filesystem::path& path, const Parser& parse) {
  std::ifstream file = open_input_file(path);
  try {
    return parse(file);
  } catch (const Error& error) {
    rethrow_with_path(error, path);
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
