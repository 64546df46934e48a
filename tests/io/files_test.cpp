#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <fstream>

#include <csignal>

#include <neurite/detail/serialization/file_writer.hpp>
#include <neurite/io/files.hpp>

#include "support/helpers.hpp"
#include "support/temporary_directory.hpp"

namespace {

namespace fs = std::filesystem;

constexpr uid_t unprivileged_user = 65'534;

std::string read_text(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

struct stat get_status(const fs::path& path) {
  struct stat status{};
  REQUIRE(::stat(path.c_str(), &status) == 0);
  return status;
}

/// Runs `call` without root's privileges, if the tests have them.
void run_unprivileged(const auto& call) {
  const bool is_root = ::geteuid() == 0;
  if (is_root) REQUIRE(::seteuid(unprivileged_user) == 0);
  CHECK_NOTHROW(call());
  if (is_root) REQUIRE(::seteuid(0) == 0);
}

}  // namespace

TEST_CASE("replace_file keeps the mode, the owner and the extended attributes") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory / std::string(255, 'n');
  nr::replace_file(path, "the old text");
  fs::permissions(path, fs::perms(0640));
  if (::geteuid() == 0) REQUIRE(::chown(path.c_str(), unprivileged_user, unprivileged_user) == 0);
  const struct stat before = get_status(path);
  nr::replace_file(path, "new");
  const struct stat after = get_status(path);
  CHECK(read_text(path) == "new");
  CHECK(after.st_ino != before.st_ino);  // replaced by a rename
  CHECK(std::tuple(after.st_mode, after.st_uid, after.st_gid) ==
        std::tuple(before.st_mode, before.st_uid, before.st_gid));

  const ssize_t attribute_size = ::setxattr(path.c_str(), "user.note", "x", 1, 0) == 0 ? 1 : -1;
  nr::replace_file(path, "newer");
  CHECK(::getxattr(path.c_str(), "user.note", nullptr, 0) == attribute_size);
}

TEST_CASE("replace_file writes through hard and symbolic links, but not a dangling one") {
  const test::TemporaryDirectory directory;
  nr::replace_file(directory / "file", "the old text");
  fs::create_symlink("file", directory / "symbolic");
  nr::replace_file(directory / "symbolic", "the second text");
  CHECK(fs::is_symlink(directory / "symbolic"));
  CHECK(read_text(directory / "file") == "the second text");

  fs::create_hard_link(directory / "file", directory / "hard");
  for (const char* text : {"short", "a text longer than the others"}) {
    nr::replace_file(directory / "hard", text);
    CHECK(read_text(directory / "file") == text);
  }

  fs::create_symlink("absent", directory / "dangling");
  test::check_error([&] { nr::replace_file(directory / "dangling", "x"); }, {"dangling symbolic link"});
  CHECK(fs::is_symlink(directory / "dangling"));
}

TEST_CASE("replace_file rejects a read-only file, and keeps the owner of a writable one") {
  const test::TemporaryDirectory directory;
  fs::permissions(directory.get_path(), fs::perms::all);
  for (const auto& [name, mode] : {std::pair("read_only", 0444), std::pair("shared", 0666)}) {
    nr::replace_file(directory / name, "old");
    fs::permissions(directory / name, fs::perms(mode));
  }
  run_unprivileged([&] {
    test::check_error([&] { nr::replace_file(directory / "read_only", "new"); }, {"Permission denied"});
    nr::replace_file(directory / "shared", "new");
  });
  CHECK(read_text(directory / "read_only") == "old");
  CHECK(read_text(directory / "shared") == "new");
  CHECK(get_status(directory / "shared").st_uid == ::geteuid());
}

TEST_CASE("replace_file appends to an open descriptor such as /dev/stdout") {
  const test::TemporaryDirectory directory;
  nr::replace_file(directory / "log", "old ");
  const nr::detail::FileDescriptor log(::open((directory / "log").c_str(), O_WRONLY | O_APPEND));
  fs::create_symlink(std::format("/dev/fd/{}", log.get()), directory / "stdout");
  nr::replace_file(directory / "stdout", "new");
  CHECK(read_text(directory / "log") == "old new");
}

TEST_CASE("replace_file on a full disk leaves the old file, and no temporary one") {
  const bool has_hard_link = GENERATE(false, true);
  const test::TemporaryDirectory directory;
  nr::replace_file(directory / "file", "old");
  if (has_hard_link) fs::create_hard_link(directory / "file", directory / "link");

  rlimit original_limit{};
  getrlimit(RLIMIT_FSIZE, &original_limit);
  const rlimit small_limit{1 << 20, original_limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small_limit);
  test::check_error([&] { nr::replace_file(directory / "file", std::string(1 << 21, 'x')); },
                    {"cannot write", "file"});
  setrlimit(RLIMIT_FSIZE, &original_limit);
  std::signal(SIGXFSZ, handler);

  CHECK(read_text(directory / "file") == "old");
  CHECK(std::distance(fs::directory_iterator(directory.get_path()), {}) == (has_hard_link ? 2 : 1));
}
