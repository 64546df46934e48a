/// @file
/// Atomic replacement of a file, and detection of paths that name an open file descriptor.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "neurite/core/error.hpp"
#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI {

/// Writes `bytes` to `path`, keeping an existing file's owner, mode, extended attributes and links, as cp does.
///
/// The write is atomic and durable: a temporary file is synced and renamed over the old one, and the directory is
/// synced. Where a rename would lose one of those properties, or the directory is read-only, the file is
/// overwritten in place after its space has been reserved. A device, a pipe or /dev/stdout is written without
/// truncation.
/// @throws Error if the file is read-only, `path` is a dangling symbolic link, or a write fails.
NEURITE_API void replace_file(const std::filesystem::path& path, std::string_view bytes);

/// Returns N if `path` is /dev/fd/N or a symbolic link that resolves to it, as /dev/stdout does, and otherwise
/// `std::nullopt`. replace_file() writes to such a descriptor at its current offset. The descriptor is not
/// validated, and is -1 if N is not a number.
NEURITE_API std::optional<int> find_open_descriptor(std::filesystem::path path);

}  // namespace neurite::inline NEURITE_ABI

#ifndef NEURITE_COMPILED
#include "neurite/detail/serialization/files_impl.hpp"
#endif
