// Size limits of the CSV reader.
#pragma once

#include <cstddef>

#include "neurite/core/types.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Bound the memory that a malformed file, such as one with an unclosed quote, can consume.
inline constexpr Index max_csv_columns = 100'000;
inline constexpr std::size_t max_csv_record_bytes = std::size_t{1} << 26U;

/// The number of bytes that are read from the stream at once.
inline constexpr std::size_t csv_block_bytes = std::size_t{1} << 20U;

}  // namespace neurite::inline NEURITE_ABI::detail
