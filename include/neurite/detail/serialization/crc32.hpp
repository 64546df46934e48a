// The CRC-32 of zlib and PNG, computed with the slicing-by-8 algorithm.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Table k holds the CRC contribution of a byte that is followed by k more bytes.
inline constexpr auto crc32_tables = [] {
  constexpr std::uint32_t reflected_polynomial = 0xEDB88320U;
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) != 0 ? reflected_polynomial : 0);
      table[byte] = crc;
    }
  }
  return tables;
}();

/// Returns the CRC of a prefix followed by `bytes`, given the CRC of that prefix.
inline std::uint32_t compute_crc32(std::string_view bytes, std::uint32_t prefix_crc = 0) {
  std::uint32_t crc = ~prefix_crc;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    word ^= crc;
    crc = 0;
    NEURITE_UNROLL
    for (unsigned k = 0; k < 8; ++k) crc ^= crc32_tables[7 - k][(word >> (8 * k)) & 0xFFU];
  }
  for (const char byte : bytes)
    crc = (crc >> 8U) ^ crc32_tables[0][(crc ^ static_cast<unsigned char>(byte)) & 0xFFU];
  return ~crc;
}

}  // namespace neurite::inline NEURITE_ABI::detail
