// Strict parsing of untrusted JSON, and serialization, over nlohmann/json.
#pragma once

#include <cstddef>
#include <expected>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Returns the number of object members in valid JSON text, or an error if it is nested too deeply. It runs before
/// the parser allocates memory for the text.
inline std::expected<std::size_t, std::string> count_json_members(std::string_view text) {
  constexpr int max_depth = 16;  // safetensors needs 3, and ignores unknown members of a tensor
  std::size_t member_count = 0;
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      if (c == '\\') ++i;
      continue;
    }
    if (c == ':') ++member_count;
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
    if (depth > max_depth) return std::unexpected(format_text("is nested more than {} levels deep", max_depth));
  }
  return member_count;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded by count_json_members
inline std::size_t count_parsed_members(const nlohmann::json& value) {
  if (!value.is_structured()) return 0;
  std::size_t member_count = value.is_object() ? value.size() : 0;
  for (const nlohmann::json& child : value) member_count += count_parsed_members(child);
  return member_count;
}

/// Parses JSON of bounded depth with no duplicate keys. The error is a predicate, such as "is not valid JSON".
inline std::expected<nlohmann::json, std::string> parse_json(std::string_view text) {
  const std::expected<std::size_t, std::string> member_count = count_json_members(text);
  if (!member_count) return std::unexpected(member_count.error());
  nlohmann::json value = nlohmann::json::parse(text, nullptr, false);
  // nlohmann/json stops at a null byte and skips a byte order mark, both of which safetensors forbids.
  if (value.is_discarded() || text.contains('\0') || text.starts_with('\xEF'))
    return std::unexpected("is not valid JSON");
  if (count_parsed_members(value) != *member_count) return std::unexpected("has a duplicate key");
  return value;
}

inline std::string serialize_json(const nlohmann::json& value) {
  try {
    return value.dump();
  } catch (const nlohmann::json::exception&) {
    throw_error("a name or label is not UTF-8 text");
  }
}

}  // namespace neurite::inline NEURITE_ABI::detail
