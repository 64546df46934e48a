// Collects the cells of one CSV column. Plain numbers are converted immediately, and other cells are interned for
// the cell parser.
#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <expected>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/number_parser.hpp"
#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/csv/record_reader.hpp"
#include "neurite/io/csv_options.hpp"
#include "neurite/tabular/column.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Parses digits with an optional minus sign, decimal mark and exponent.
NEURITE_INLINE std::optional<double> parse_plain_cell(std::string_view text, char decimal) {
  if (text.empty()) return std::nullopt;
  // The sign is parsed here, with no branch, because fast_float's would be mispredicted on mixed signs.
  const auto sign_bit = static_cast<std::uint64_t>(text[0] == '-');
  double value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = fast_float::from_chars_advanced(
      text.data() + sign_bit, end, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
  if (parsed.ec != std::errc() || parsed.ptr != end || !is_finite(value) || text[sign_bit] == '-')
    return std::nullopt;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | sign_bit << 63U);
}

/// The cells that CsvOptions::missing lists, as words in any letter case and as numbers.
class MissingCells {
 public:
  explicit MissingCells(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) {
      words_.push_back(fold_case(trim(cell)));
      if (const std::optional<double> number = parse_decimal(trim(cell))) numbers_.push_back(*number);
    }
  }

  bool contains(std::string_view cell) const {
    return !words_.empty() && std::ranges::contains(words_, fold_case(cell));
  }

  void replace_missing_numbers(std::vector<double>& values) const {
    for (const double number : numbers_) std::ranges::replace(values, number, missing_value);
  }

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

/// Accumulates the cells of one column, and converts them to a Column.
class CsvColumnBuilder {
 public:
  /// Up to `max_source_text_count` distinct numbers keep their text, in case they are the names of classes.
  CsvColumnBuilder(std::string name, const ParsingRules& rules, std::size_t max_source_text_count, bool has_words)
      : column_{std::move(name)},
        rules_(rules),
        max_source_text_count_(max_source_text_count),
        has_words_(has_words) {}

  const std::string& get_name() const { return column_.name; }
  void set_name(std::string name) { column_.name = std::move(name); }
  ParsingRules& get_rules() { return rules_; }
  void keep_all_source_texts() { max_source_text_count_ = std::numeric_limits<std::size_t>::max(); }

  /// A skipped column's cells are not parsed, and all its values are missing.
  void set_skipped(bool is_skipped) { is_skipped_ = is_skipped; }

  /// Reserves `reserved_count` rows, unless `required_count` fit already.
  void reserve_rows(Index required_count, Index reserved_count) {
    if (std::cmp_less(column_.values.capacity(), required_count)) column_.values.reserve(reserved_count);
  }

  /// Adds the cell if it is a number whose text is not needed. Otherwise the caller calls `add_text`.
  NEURITE_INLINE bool try_add_number(std::string_view cell) {
    if (!parses_plain_numbers_) return false;
    const std::optional<double> number = parse_plain_cell(cell, decimal_);
    if (!number) return false;
    constexpr std::size_t max_exact_size = std::numeric_limits<double>::digits10;
    // The rare condition comes first, because a branch on the first digit of a fraction would be mispredicted.
    const bool is_integer = *number == std::trunc(*number);
    if (is_integer && (cell.size() > max_exact_size || cell[0] == '0') && is_numeric_code(cell)) return false;
    if (column_.source_texts.size() < max_source_text_count_ &&
        !std::ranges::all_of(cell.substr(cell[0] == '-' ? 1 : 0), is_digit))
      return false;
    column_.values.push_back(*number);
    return true;
  }

  /// The slow path: interns the cell, which is parsed by `finish_column`.
  NEURITE_OUTLINE void add_text(std::string_view cell, bool is_quoted, Index line,
                                const MissingCells& missing_cells) {
    if (!is_initialized_) {
      initialize_fast_path();
      if (try_add_number(cell)) return;
    }
    column_.values.push_back(missing_value);
    if (is_skipped_ || cell.empty()) return;
    // In a column of text, a quoted NA is a value and an unquoted one is missing.
    constexpr std::size_t max_missing_word_size = 4;
    const bool is_quoted_word = is_quoted && cell.size() <= max_missing_word_size && is_missing_word(cell);
    Dictionary& dictionary = is_quoted_word ? quoted_dictionary_ : dictionary_;
    auto entry = dictionary.find(cell);
    if (entry == dictionary.end()) {
      check_utf8(cell, line);
      const bool is_missing = missing_cells.contains(cell);
      if (!is_missing) {
        column_.source_texts.emplace_back(cell);
        is_quoted_.push_back(is_quoted_word);
      }
      entry = dictionary.emplace(cell, is_missing ? 0 : column_.source_texts.size()).first;
    }
    column_.source_text_ids.resize(column_.values.size() - 1);
    column_.source_text_ids.push_back(entry->second);
  }

  /// Parses, returns and clears the accumulated rows. Their inferred type and format then apply to later rows.
  std::expected<Column, CellError> finish_column(const MissingCells& missing_cells, const CsvOptions& options) {
    Column column = std::exchange(column_, {column_.name});
    dictionary_ = {};
    quoted_dictionary_ = {};
    if (options.normalize_text)
      std::ranges::transform(column.source_texts, column.source_texts.begin(), options.normalize_text);
    const std::vector<bool> is_quoted = std::exchange(is_quoted_, {});
    const std::expected<void, CellError> status = parse_column(column, rules_, is_quoted);
    if (!status) return std::unexpected(status.error());
    if (!column.is_text()) missing_cells.replace_missing_numbers(column.values);
    if (column.source_texts.size() >= max_source_text_count_ && !column.is_text() &&
        std::ranges::none_of(column.source_texts, is_numeric_code)) {
      column.source_texts = std::vector<std::string>();
      column.source_text_ids = std::vector<std::uint32_t>();
    }
    if (!rules_.type && column.format && std::ranges::any_of(column.values, is_finite<double>))
      adopt_format(*column.format);
    return column;
  }

  /// Fixes the type and format of later rows.
  void adopt_format(const CellFormat& format) {
    rules_.type = format.type;
    rules_.expected_format = format;
    is_initialized_ = false;
    parses_plain_numbers_ = false;
  }

 private:
  struct TransparentHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Dictionary = std::unordered_map<std::string, std::uint32_t, TransparentHash, std::equal_to<>>;

  void initialize_fast_path() {
    is_initialized_ = true;
    decimal_ = rules_.decimal == 0 ? '.' : rules_.decimal;
    const bool is_text = rules_.type ? rules_.type == ValueType::text : has_words_;
    const bool is_point_ambiguous =
        rules_.decimal == 0 && (rules_.is_point_ambiguous || rules_.expected_format.decimal == ',');
    parses_plain_numbers_ = !is_skipped_ && !is_text;
    // No valid field contains a null byte, so with that mark only integers take the fast path.
    if (is_point_ambiguous) decimal_ = '\0';
  }

  Column column_;
  ParsingRules rules_;
  std::size_t max_source_text_count_;
  bool has_words_;  // whether the sample has a cell that is not a number
  bool is_skipped_ = false;
  bool is_initialized_ = false;
  bool parses_plain_numbers_ = false;
  char decimal_ = '.';
  Dictionary dictionary_;  // from a cell to its source text ID
  Dictionary quoted_dictionary_;
  std::vector<bool> is_quoted_;  // for each source text
};

}  // namespace neurite::inline NEURITE_ABI::detail
