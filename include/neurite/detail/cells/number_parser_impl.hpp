// Definitions for detail/cells/number_parser.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <ranges>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/cell_times.hpp"
#include "neurite/detail/cells/number_parser.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Implements `parse_column`.
class NumberParser {
 public:
  NumberParser(Column& column, const ParsingRules& rules, const std::vector<bool>& is_quoted)
      : column_(column), rules_(rules), cells_(column.source_texts.size()) {
    for (const std::uint32_t id : column.source_text_ids) {
      if (id > 0) ++cells_[id - 1].count;
    }
    for (const auto& [index, cell] : std::views::enumerate(cells_)) {
      cell.text = column.source_texts[index];
      cell.is_quoted = !is_quoted.empty() && is_quoted[index];
      if (is_missing_word(cell.text) || is_infinity_word(cell.text)) cell.kind = CellKind::missing;
      if (cell.kind == CellKind::missing || rules.type == ValueType::text) continue;
      const std::optional<NumberToken> token = tokenize_number(cell.text);
      cell.kind = token ? classify_digits(token->digits) : CellKind::text;
      cell.token = token.value_or(NumberToken{});
    }
  }

  /// Sets the column's values and format.
  std::expected<void, CellError> parse() {
    if (rules_.type == ValueType::text) return convert_to_text();
    if (cells_.empty()) {
      column_.format = CellFormat{.decimal = rules_.decimal, .unit = ""};
      return {};
    }
    summarize_plain_values();
    select_unit();
    accept_booleans();
    if (!rules_.type && is_text_column()) return convert_to_text();
    return check_no_words().and_then([&] { return convert_to_numbers(); });
  }

 private:
  /// A column of at most this many distinct values can be categorical without loss of information.
  static constexpr Index max_code_count = 10;
  /// Up to this many distinct words in a column may all be placeholders for missing values.
  static constexpr Index max_placeholder_count = 3;

  /// A distinct cell. One of the kind `text` is called a word.
  struct Cell {
    std::string_view text;
    Index count = 0;
    bool is_quoted = false;
    CellKind kind = CellKind::text;
    NumberToken token = {};
    double value = missing_value;
  };

  auto get_numbers() {
    return cells_ | std::views::filter([](const Cell& cell) { return is_number(cell.kind); });
  }
  auto get_words() {
    return cells_ | std::views::filter([](const Cell& cell) { return cell.kind == CellKind::text; });
  }

  static Index count_rows(auto&& cells) {
    Index row_count = 0;
    for (const Cell& cell : cells) row_count += cell.count;
    return row_count;
  }

  static bool has_mark(const Cell& cell) { return cell.kind != CellKind::number; }

  /// A suffix such as K is a unit unless the column has several magnitudes.
  std::string_view get_unit(const Cell& cell) const {
    return format_.has_magnitudes || !cell.token.unit.empty() ? cell.token.unit : cell.token.magnitude;
  }

  void summarize_plain_values() {
    constexpr std::size_t max_distinct_count = 64;  // more than any rule distinguishes
    for (Index row = 0; row < std::ssize(column_.values); ++row) {
      if (column_.get_source_text_id(row) > 0 || column_.is_missing(row)) continue;
      ++plain_count_;
      has_plain_fraction_ = has_plain_fraction_ || column_.values[row] != std::floor(column_.values[row]);
      if (plain_values_.size() < max_distinct_count) plain_values_.insert(column_.values[row]);
    }
  }

  Index count_distinct_numbers() { return std::ssize(plain_values_) + std::ranges::distance(get_numbers()); }

  /// Selects the most frequent unit as the column's, and reclassifies cells with another unit as words.
  void select_unit() {
    const bool has_many_values = count_distinct_numbers() > max_code_count || rules_.type == ValueType::number;
    std::unordered_set<int> exponents;
    bool has_scaled_amount = false;
    for (const Cell& cell : get_numbers()) {
      exponents.insert(cell.token.magnitude_exponent);
      if (cell.token.magnitude.empty()) continue;
      // Without thousands or a currency beside it, m means meters.
      has_scaled_amount = has_scaled_amount || (has_mark(cell) && cell.token.magnitude != "m") ||
                          cell.token.magnitude_exponent == 3;
      format_.has_magnitudes =
          format_.has_magnitudes || !cell.token.unit.empty() || rules_.expected_format.has_magnitudes;
    }
    if (plain_count_ > 0) exponents.insert(0);
    format_.has_magnitudes =
        format_.has_magnitudes || (exponents.size() > 1 && has_scaled_amount && has_many_values);

    std::map<std::string_view, Index> unit_counts;
    Index unitless_count = plain_count_;
    for (const Cell& cell : get_numbers()) {
      if (get_unit(cell).empty()) {
        unitless_count += cell.count;
      } else {
        unit_counts[get_unit(cell)] += cell.count;
      }
    }
    const auto most_frequent =
        std::ranges::max_element(unit_counts, {}, [](const auto& entry) { return entry.second; });
    std::string_view unit = most_frequent == unit_counts.end() ? "" : most_frequent->first;
    const bool is_symbol = unit == "%" || is_currency(unit);
    if (!unit.empty() && !is_symbol && (!has_many_values || most_frequent->second < unitless_count)) unit = "";
    format_.unit = unit;

    constexpr std::size_t max_mixed_unit_count = 3;
    for (Cell& cell : get_numbers()) {
      if (get_unit(cell).empty() || is_same_unit(get_unit(cell), unit)) continue;
      // Measurements in a few units are an error. Codes such as 12A and 14B have no marks or spaces.
      has_mixed_units_ = has_mixed_units_ || (has_many_values && unit_counts.size() <= max_mixed_unit_count &&
                                              (has_mark(cell) || cell.text.contains(' ') || is_symbol) &&
                                              !is_ascii_letter(cell.text[0]));
      cell.kind = CellKind::text;
    }
  }

  /// True and false are 1 and 0 where numbers are expected, or beside only those two numbers.
  void accept_booleans() {
    const bool is_binary =
        count_distinct_numbers() > 0 &&
        std::ranges::all_of(plain_values_, [](double value) { return value == 0 || value == 1; }) &&
        std::ranges::all_of(get_numbers(), [](const Cell& cell) { return cell.text == "0" || cell.text == "1"; });
    if (rules_.type != ValueType::number && !is_binary) return;
    for (Cell& cell : get_words()) {
      const std::optional<bool> boolean = parse_boolean(cell.text);
      if (!boolean) continue;
      cell.token = {*boolean ? "1" : "0"};
      cell.kind = CellKind::number;
    }
  }

  /// Returns false for a column of numbers, even if a few cells are words.
  bool is_text_column() {
    const Index word_count = count_rows(get_words());
    const Index number_count = plain_count_ + count_rows(get_numbers());
    const Index distinct_word_count = std::ranges::distance(get_words());
    const Index distinct_number_count = count_distinct_numbers();
    if (word_count == 0 || number_count == 0) return word_count > 0;
    if (has_mixed_units_) return is_duration_column();
    const auto is_spreadsheet_error = [](const Cell& cell) {  // such as #REF! and #NAME?
      return cell.text.starts_with('#') && cell.text.find_last_of("!?") == cell.text.size() - 1;
    };
    if (std::ranges::any_of(get_words(), is_spreadsheet_error)) {
      return word_count > number_count && distinct_word_count > max_placeholder_count;
    }
    // Levels such as 0, 1, 2 and 3+: few numbers, and repeated words that are not rare.
    constexpr Index max_numbers_per_word = 20;
    const bool all_words_repeat = std::ranges::all_of(get_words(), [](const Cell& cell) { return cell.count > 1; });
    if (all_words_repeat && distinct_number_count <= max_code_count &&
        max_numbers_per_word * word_count >= number_count)
      return true;
    // Identifiers such as 113803 and "PC 17599": integers, and many words with letters and digits.
    constexpr Index min_identifier_count = 4;
    const auto is_identifier = [](const Cell& cell) {
      return std::ranges::any_of(cell.text, is_digit) && std::ranges::any_of(cell.text, is_ascii_letter);
    };
    const bool has_fractions = has_plain_fraction_ || std::ranges::any_of(get_numbers(), has_mark);
    if (!has_fractions && std::ranges::count_if(get_words(), is_identifier) >= min_identifier_count) return true;
    return word_count > number_count &&
           (distinct_word_count > max_placeholder_count || distinct_number_count <= 2 * distinct_word_count + 2);
  }

  /// Whether the mixed units are those of time, such as 45 min and 2 h.
  bool is_duration_column() const {
    return plain_count_ == 0 && std::ranges::all_of(cells_, [](const Cell& cell) {
             return cell.kind == CellKind::missing || parse_duration(cell.text, false);
           });
  }

  /// Returns an error about the rows whose cell satisfies `predicate`. `describe(cell)` returns the error for the
  /// first such cell, without its rows and value.
  std::expected<void, CellError> reject_cells(const auto& predicate, const auto& describe) const {
    if (std::ranges::none_of(cells_, predicate)) return {};
    std::vector<Index> rows;
    for (const auto [row, id] : std::views::enumerate(column_.source_text_ids)) {
      if (id > 0 && predicate(cells_[id - 1])) rows.push_back(row);
    }
    if (rows.empty()) return {};
    const Cell& first_cell = cells_[column_.source_text_ids[rows[0]] - 1];
    CellError error = describe(first_cell);
    error.rows = std::move(rows);
    error.value = first_cell.text;
    return std::unexpected(std::move(error));
  }

  CellError describe_word(const Cell& cell) const {
    CellError error;
    if (has_mixed_units_ && !get_unit(cell).empty()) {
      error.message = format_text("{} has the unit {}, but other cells have {}; convert the column to one unit",
                                  quote(cell.text), quote(get_unit(cell)),
                                  format_.unit == "" ? "none" : quote(format_.unit.value_or("")));
      return error;
    }
    error.message = format_text(
        "{} is {}, in a column of numbers. If it denotes a missing value, add it to CsvOptions::missing. If the "
        "line "
        "holds units, totals or a note, add it to CsvOptions::skip_lines",
        quote(cell.text), cell.text.starts_with('#') ? "a spreadsheet error" : "not a number");
    error.hints.push_back({"CsvOptions::missing", std::string(cell.text)});
    error.suggests_skipping_lines = true;
    if (!rules_.type) {
      error.message +=
          format_text(". If the column is text, add {} to CsvOptions::text_columns", quote(column_.name));
      error.hints.push_back({"CsvOptions::text_columns", column_.name});
    }
    return error;
  }

  std::expected<void, CellError> check_no_words() const {
    return reject_cells([](const Cell& cell) { return cell.kind == CellKind::text; },
                        [&](const Cell& cell) { return describe_word(cell); });
  }

  /// Returns the decimal mark, or 0 if no cell determines it.
  char infer_decimal() {
    if (rules_.decimal != 0) return rules_.decimal;
    std::map<CellKind, Index> counts;
    for (const Cell& cell : get_numbers()) counts[cell.kind] += cell.count;
    if (counts[CellKind::comma] + counts[CellKind::point] > 0)
      return counts[CellKind::comma] > counts[CellKind::point] ? ',' : '.';
    const auto ambiguous = std::ranges::find(cells_, CellKind::ambiguous, &Cell::kind);
    if (ambiguous == cells_.end()) return 0;
    const bool has_comma = ambiguous->token.digits.contains(',');
    if (has_comma && is_currency(ambiguous->token.unit) && !is_digit(ambiguous->text[0])) return '.';  // $3,526
    // Fixed decimals would not leave integers, and trimmed ones would not always have three digits.
    constexpr Index min_grouped_count = 30;
    const bool has_hundreds =
        std::ranges::any_of(plain_values_, [](double value) { return std::abs(value) >= 100; }) ||
        std::ranges::any_of(get_numbers(),
                            [](const Cell& cell) { return !has_mark(cell) && cell.token.digits.size() == 3; });
    if (has_comma && has_hundreds && counts[CellKind::ambiguous] >= min_grouped_count) return '.';
    return rules_.expected_format.decimal;
  }

  std::expected<void, CellError> convert_to_numbers() {
    format_.decimal = infer_decimal();
    const char decimal = format_.decimal == 0 ? '.' : format_.decimal;
    // A mark groups digits if some cell can be read in no other way, or if none has a fraction.
    bool is_grouping_proven = rules_.is_decimal_given ||
                              (rules_.expected_format.has_grouping && rules_.expected_format.decimal == decimal) ||
                              is_currency(format_.unit.value_or(""));
    bool has_fractions = has_plain_fraction_;
    for (Cell& cell : get_numbers()) {
      const int exponent =
          (format_.has_magnitudes ? cell.token.magnitude_exponent : 0) - (cell.token.unit == "%" ? 2 : 0);
      const std::optional<ParsedDigits> parsed = parse_digits(cell.token.digits, decimal, exponent);
      if (!parsed) continue;
      cell.value = cell.token.is_negative ? -parsed->value : parsed->value;
      format_.has_grouping = format_.has_grouping || parsed->is_grouped_by_mark;
      is_grouping_proven = is_grouping_proven || (parsed->is_grouped_by_mark && cell.kind != CellKind::ambiguous);
      has_fractions = has_fractions || (has_mark(cell) && !parsed->is_grouped_by_mark);
    }
    const auto is_unresolved = [&](const Cell& cell) {
      if (cell.kind != CellKind::ambiguous) return false;
      if (cell.token.digits.contains(decimal)) return format_.decimal == 0 && rules_.is_point_ambiguous;
      return format_.decimal == 0 || (has_fractions && !is_grouping_proven);
    };
    const auto is_unparsed = [](const Cell& cell) { return is_number(cell.kind) && !is_finite(cell.value); };
    const auto make_decimal_error = [](std::string message) {
      return CellError{.rows = {}, .message = std::move(message), .hints = {{"CsvOptions::decimal"}}};
    };
    const auto describe_unparsed = [&](const Cell& cell) {
      return make_decimal_error(
          format_text("{} does not fit the decimal mark '{}'; correct the cell, or set CsvOptions::decimal",
                      quote(cell.text), decimal));
    };
    const auto describe_unresolved = [&](const Cell& cell) {
      const auto format_with_mark = [&](char mark) {
        return format_number(parse_digits(cell.token.digits, mark).value_or(ParsedDigits{}).value);
      };
      return make_decimal_error(format_text("{} could be {} or {}; set the decimal mark with CsvOptions::decimal",
                                            quote(cell.text), format_with_mark('.'), format_with_mark(',')));
    };
    if (auto status = reject_cells(is_unparsed, describe_unparsed); !status) return status;
    if (auto status = reject_cells(is_unresolved, describe_unresolved); !status) return status;

    for (const auto [row, id] : std::views::enumerate(column_.source_text_ids)) {
      if (id > 0) column_.values[row] = cells_[id - 1].value;
    }
    column_.is_decimal_assumed =
        format_.decimal == 0 && std::ranges::contains(cells_, CellKind::ambiguous, &Cell::kind);
    column_.format = format_;
    return {};
  }

  /// Converts the cells to categories. Only the words for a missing value remain in Column::source_texts.
  std::expected<void, CellError> convert_to_text() {
    std::vector<std::string> missing_words;
    std::vector<std::uint32_t> new_source_text_ids(cells_.size());
    for (const auto& [index, cell] : std::views::enumerate(cells_)) {
      if (is_missing_word(cell.text) && (cell.text.empty() || !(cell.is_quoted || rules_.is_verbatim))) {
        missing_words.emplace_back(cell.text);
        new_source_text_ids[index] = static_cast<std::uint32_t>(missing_words.size());
      } else {
        cell.value = static_cast<double>(column_.categories.size());
        column_.categories.emplace_back(cell.text);
      }
    }
    std::unordered_map<double, double> category_index_by_value;
    for (const auto& [row, value] : std::views::enumerate(column_.values)) {
      if (const std::uint32_t id = column_.get_source_text_id(row); id > 0) {
        value = cells_[id - 1].value;
        column_.source_text_ids[row] = new_source_text_ids[id - 1];
      } else if (is_finite(value)) {
        const auto [entry, is_new] =
            category_index_by_value.try_emplace(value, static_cast<double>(column_.categories.size()));
        if (is_new) column_.categories.push_back(format_number(value));
        value = entry->second;
      }
    }
    if (missing_words.empty()) column_.source_text_ids = std::vector<std::uint32_t>();
    column_.source_texts = std::move(missing_words);
    column_.sort_categories();
    column_.format = CellFormat{.type = ValueType::text};
    column_.is_verbatim = rules_.is_verbatim;
    return {};
  }

  Column& column_;
  const ParsingRules& rules_;
  std::vector<Cell> cells_;  // one for each source text
  CellFormat format_;
  Index plain_count_ = 0;
  std::unordered_set<double> plain_values_;
  bool has_plain_fraction_ = false;
  bool has_mixed_units_ = false;
};

NEURITE_API std::expected<void, CellError> parse_column(Column& column, const ParsingRules& rules,
                                                        const std::vector<bool>& is_quoted) {
  return NumberParser(column, rules, is_quoted).parse();
}

NEURITE_API std::expected<Column, CellError> parse_text_column(const Column& source, const ParsingRules& rules) {
  Column column{source.name, std::vector<double>(source.values.size(), missing_value)};
  for (const std::string& cell : source.categories) column.source_texts.emplace_back(trim(cell));
  for (Index row = 0; row < std::ssize(source.values); ++row) {
    column.source_text_ids.push_back(source.is_missing(row) ? 0
                                                            : static_cast<std::uint32_t>(source.values[row]) + 1);
  }
  return parse_column(column, rules, {}).transform([&] { return std::move(column); });
}

}  // namespace neurite::inline NEURITE_ABI::detail
