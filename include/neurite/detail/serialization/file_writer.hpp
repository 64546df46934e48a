// The POSIX calls behind replace_file. A failed call throws std::system_error.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <system_error>

#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the result of a system call, or throws errno if it is negative.
template <class Result>
Result check_system_call(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

/// Owns a file descriptor.
class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

/// Writes all of `bytes`, retrying after a partial or interrupted write.
inline void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written_count = ::write(descriptor, bytes.data(), bytes.size());
    if (written_count < 0 && errno == EINTR) continue;
    bytes.remove_prefix(check_system_call(written_count));
  }
}

/// Returns the extended attributes, which include the access control list.
inline std::map<std::string, std::string> read_extended_attributes([[maybe_unused]] int descriptor) {
  std::map<std::string, std::string> attributes;
#ifdef __linux__
  const auto read_string = [](const auto& read_into) {
    constexpr std::size_t max_size = 65'536;  // the kernel's limit
    std::string text(max_size, '\0');
    text.resize(std::max<ssize_t>(read_into(text.data(), max_size), 0));
    return text;
  };
  const std::string names =
      read_string([&](char* data, std::size_t size) { return ::flistxattr(descriptor, data, size); });
  for (const auto name_range : std::views::split(names, '\0')) {
    const std::string name(std::from_range, name_range);
    attributes[name] = read_string(
        [&](char* data, std::size_t size) { return ::fgetxattr(descriptor, name.c_str(), data, size); });
  }
#endif
  return attributes;
}

/// Gives a new file the owner and mode of the original. Returns whether the two now have the same metadata.
inline bool copy_metadata(int original, const struct stat& status, int replacement) {
  return ::fchown(replacement, status.st_uid, status.st_gid) == 0 &&
         ::fchmod(replacement, status.st_mode & 07777U) == 0 &&
         read_extended_attributes(original) == read_extended_attributes(replacement);
}

/// Writes a temporary file in the directory of `path`, and renames it to `path`. `original` is a descriptor of the
/// existing file, or negative. Returns false, with nothing changed, if that file cannot be replaced by one with
/// the same metadata.
inline bool try_write_atomically(const std::filesystem::path& path, std::string_view bytes, int original,
                                 const struct stat& status) {
  const bool is_new = original < 0;
  std::filesystem::path temporary_path;
  int descriptor = -1;
  for (int attempt = 0; descriptor < 0 && (attempt == 0 || errno == EEXIST); ++attempt) {
    // The name does not contain the file's, which may already have the maximum length.
    temporary_path = path.parent_path() / format_text(".neurite-{}-{}.part", ::getpid(), attempt);
    descriptor = ::open(temporary_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_new ? 0666 : 0600);
  }
  if (descriptor < 0 && !is_new && (errno == EACCES || errno == EPERM || errno == EROFS)) return false;
  const FileDescriptor temporary(check_system_call(descriptor));
  try {
    if (!is_new && !copy_metadata(original, status, descriptor)) {
      ::unlink(temporary_path.c_str());
      return false;
    }
    write_all(descriptor, bytes);
    check_system_call(::fsync(descriptor));
    check_system_call(::rename(temporary_path.c_str(), path.c_str()));
  } catch (const std::system_error& error) {
    ::unlink(temporary_path.c_str());
    if (error.code() == std::errc::device_or_resource_busy) return false;  // a mount point, as in a container
    throw;
  }
  const FileDescriptor directory(::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // A write-only directory cannot be opened, and some file systems cannot sync one.
  if (directory.get() >= 0 && ::fsync(directory.get()) != 0 && errno != EINVAL) check_system_call(-1);
  return true;
}

/// Overwrites an open regular file. The bytes past `old_size` are written first, so that a full disk leaves the
/// file unchanged.
inline void write_in_place(int descriptor, std::size_t old_size, std::string_view bytes) {
  const std::size_t overlap_size = std::min(old_size, bytes.size());
  try {
    check_system_call(::lseek(descriptor, 0, SEEK_END));
    write_all(descriptor, bytes.substr(overlap_size));
  } catch (const std::system_error&) {
    check_system_call(::ftruncate(descriptor, static_cast<off_t>(old_size)));
    throw;
  }
  check_system_call(::lseek(descriptor, 0, SEEK_SET));
  write_all(descriptor, bytes.substr(0, overlap_size));
  check_system_call(::ftruncate(descriptor, static_cast<off_t>(bytes.size())));
  check_system_call(::fsync(descriptor));
}

/// Creates or replaces the file at `path`, atomically if that preserves its metadata and hard links.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  struct stat status{};
  const FileDescriptor original(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (original.get() < 0 && errno == ENOENT) {
    if (std::filesystem::is_symlink(path))
      throw_detailed_error({.file = path.string()}, "cannot write {}: it is a dangling symbolic link",
                           path.string());
    try_write_atomically(std::filesystem::absolute(path), bytes, -1, status);
    return;
  }
  check_system_call(::fstat(check_system_call(original.get()), &status));
  if (!S_ISREG(status.st_mode)) return write_all(original.get(), bytes);
  if (status.st_nlink == 1 && try_write_atomically(std::filesystem::canonical(path), bytes, original.get(), status))
    return;
  write_in_place(original.get(), status.st_size, bytes);
}

}  // namespace neurite::inline NEURITE_ABI::detail
