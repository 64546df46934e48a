// The command-line flags that correspond to the C++ options which the library's messages name.
#pragma once

#include <algorithm>
#include <array>
#include <print>
#include <string>
#include <string_view>

#include <neurite/core/error.hpp>

namespace cli {

struct OptionFlag {
  std::string_view option;
  std::string_view flag;
  std::string_view placeholder;  // shown if a hint has no value; empty for a flag that takes none
};

inline constexpr std::array<OptionFlag, 15> option_flags{{
    {"learning_rate", "--learning-rate", "RATE"},
    {"encoding", "--encoding", "NAME, such as windows-1252 or UTF-16"},
    {"CsvOptions::separator", "--separator", "CHAR"},
    {"CsvOptions::decimal", "--decimal", "CHAR"},
    {"CsvOptions::header", "--header or --no-header", ""},
    {"CsvOptions::skip_lines", "--skip-line", "N"},
    {"CsvOptions::missing", "--missing", "CELL"},
    {"CsvOptions::text_columns", "--text", "COLUMN"},
    {"TableOptions::task", "--task", "classify|regress"},
    {"TableOptions::used", "--use", "COLUMN"},
    {"TableOptions::group", "--group", "COLUMN"},
    {"TableOptions::time", "--time", "COLUMN"},
    {"TableOptions::keep_case", "--keep-case", ""},
    {"TableOptions::date_format", "--date-order", "dmy|mdy"},
    {"AutoLearner::exportable", "--exportable", ""},
}};

/// Prints the flag that does what an error's hint suggests, if the tool has one.
inline void print_flag_hint(const neurite::OptionHint& hint) {
  const auto entry = std::ranges::find(option_flags, hint.option, &OptionFlag::option);
  if (entry == option_flags.end()) return;
  if (entry->placeholder.empty()) return std::println(stderr, "  try: {}", entry->flag);
  std::println(stderr, "  try: {} {}", entry->flag, hint.value.empty() ? entry->placeholder : hint.value);
}

/// Returns a note of the library with the flag of each C++ option that it names appended.
inline std::string append_flag_names(std::string note) {
  for (const OptionFlag& entry : option_flags) {
    if (entry.option.contains("::") && note.contains(entry.option)) note += std::format(" ({})", entry.flag);
  }
  return note;
}

}  // namespace cli
