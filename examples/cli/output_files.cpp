#include "output_files.hpp"

#include <unistd.h>

#include <filesystem>
#include <format>
#include <fstream>

#include <neurite/io/files.hpp>
#include <neurite/io/model_file.hpp>

namespace cli {
namespace {

namespace fs = std::filesystem;
namespace nr = neurite;

enum class OutputKind { model, report, c_header, onnx };

bool starts_with(std::istream& file, std::string_view prefix) {
  std::string start(prefix.size(), '\0');
  file.read(start.data(), std::ssize(start));
  return start == prefix;
}

/// Whether neurite wrote the file, as that kind. A user's own page, header or weights do not count.
bool is_of_kind(const fs::path& path, OutputKind kind) {
  std::ifstream file(path, std::ios::binary);
  switch (kind) {
    case OutputKind::model: return nr::is_model_file(path);
    case OutputKind::report: return starts_with(file, report_prefix);
    case OutputKind::c_header: return starts_with(file, "/* A model exported by neurite.");
    case OutputKind::onnx: return starts_with(file, "\x08\x07\x12\x07neurite");  // ir_version, producer_name
  }
  std::unreachable();
}

void check_writable(const std::string& output, const fs::path& resolved_path) {
  const auto throw_unwritable = [&](std::string_view reason) {
    throw nr::Error(std::format("cannot write {}: {}", output, reason));
  };
  std::error_code ignored;
  const bool exists = fs::exists(output, ignored);
  if (fs::is_directory(output, ignored)) throw_unwritable("it is a directory");
  if (!exists && fs::is_symlink(output, ignored)) throw_unwritable("it is a dangling symbolic link");
  if (::access(exists ? output.c_str() : resolved_path.parent_path().c_str(), W_OK) != 0)
    throw_unwritable(std::generic_category().message(errno));
}

}  // namespace

void check_outputs(const Settings& settings) {
  std::vector<fs::path> used_paths{settings.model_file};
  for (const std::string& file : settings.read.files) used_paths.emplace_back(file == "-" ? "/dev/stdin" : file);
  const auto check_output = [&](const std::string& output, OutputKind kind, const char* description) {
    if (output.empty()) return;
    std::error_code ignored;
    const fs::path path = fs::weakly_canonical(fs::absolute(output), ignored);
    for (const fs::path& other : used_paths) {
      if (path == other || fs::equivalent(output, other, ignored)) {
        throw UsageError(std::format(
            "{} is also an input or another output, and would be overwritten; choose another name", output));
      }
    }
    used_paths.push_back(path);
    if (nr::find_open_descriptor(output)) return;  // it is never truncated
    check_writable(output, path);
    if (!settings.force && fs::is_regular_file(output, ignored) && !fs::is_empty(output) &&
        !is_of_kind(output, kind)) {
      throw UsageError(
          std::format("{} exists and is not {} written by neurite; choose another name, or replace it with --force",
                      output, description));
    }
  };
  if (settings.format.empty()) check_output(settings.output, OutputKind::model, "a model");
  if (settings.format == "c") check_output(settings.output, OutputKind::c_header, "a C header");
  if (settings.format == "onnx") check_output(settings.output, OutputKind::onnx, "an ONNX model");
  check_output(settings.report, OutputKind::report, "a report");
}

bool writes_to_standard_output(const Settings& settings) {
  return nr::find_open_descriptor(settings.output) == STDOUT_FILENO ||
         nr::find_open_descriptor(settings.report) == STDOUT_FILENO;
}

}  // namespace cli
