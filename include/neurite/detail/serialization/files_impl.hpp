// Definitions for io/files.hpp.
#pragma once

#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/serialization/file_reader.hpp"
#include "neurite/detail/serialization/file_writer.hpp"
#include "neurite/io/files.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  try {
    if (const std::optional<int> descriptor = find_open_descriptor(path)) {
      detail::write_all(*descriptor, bytes);
    } else {
      detail::write_file(path, bytes);
    }
  } catch (const std::system_error& error) {
    detail::throw_detailed_error({.file = path.string()}, "cannot write {}: {}", path.string(),
                                 error.code().message());
  }
}

NEURITE_API std::optional<int> find_open_descriptor(std::filesystem::path path) {
  constexpr int max_link_depth = 40;  // Linux's limit, which also ends a cycle of links
  std::error_code ignored;
  for (int depth = 0; depth < max_link_depth; ++depth) {
    if (std::filesystem::equivalent(path.parent_path(), "/dev/fd", ignored)) {
      const std::string name = path.filename();
      int descriptor = -1;
      std::from_chars(name.data(), name.data() + name.size(), descriptor);
      return descriptor;
    }
    if (!std::filesystem::is_symlink(path, ignored)) break;
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return std::nullopt;
}

}  // namespace neurite::inline NEURITE_ABI
