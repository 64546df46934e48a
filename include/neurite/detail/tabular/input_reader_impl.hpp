// Definitions for detail/tabular/input_reader.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <expected>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/core/error.hpp"
#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/number_parser.hpp"
#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/cells/time_parser.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/tabular/input_reader.hpp"

namespace neurite::inline NEURITE_ABI::detail {

NEURITE_API InputReader::InputReader(const InputColumn& input, const Column& column, const RowOrigins& origins)
    : input_(&input), source_(&column) {
  if (input.is_categorical()) {
    read_categories();
  } else {
    read_quantities(origins);
  }
}

NEURITE_API void InputReader::read_categories() {
  converted_.emplace();
  converted_->values.reserve(source_->values.size());
  for (const auto [row, category_index] : std::views::enumerate(input_->categories.codes(*source_))) {
    const bool is_missing_code =
        !source_->is_text() && std::ranges::contains(input_->missing_codes, source_->values[row]);
    converted_->values.push_back(category_index == Categories::missing || is_missing_code ? missing_value
                                                                                          : category_index);
  }
}

NEURITE_API void InputReader::read_quantities(const RowOrigins& origins) {
  const CellFormat& format = input_->format;
  if (format.type != ValueType::number || source_->is_text()) {
    std::expected<Column, CellError> parsed =
        format.type == ValueType::number
            ? parse_text_column(*source_, {.type = ValueType::number, .expected_format = format})
            : parse_time_column(*source_, format);
    if (!parsed) origins.throw_cell_error(input_->name, parsed.error());
    converted_ = std::move(*parsed);
  }
  if (format.type == ValueType::number) check_number_format(origins);
}

/// Rejects numbers whose decimal mark or unit may differ from that of the training cells.
NEURITE_API void InputReader::check_number_format(const RowOrigins& origins) const {
  const Column& column = get_column();
  const CellFormat& training_format = input_->format;
  // Throws for the first nonzero value that satisfies `predicate`, if there is one.
  const auto reject_if = [&](const auto& predicate, std::string_view reason,
                             const std::vector<OptionHint>& hints = {}) {
    const auto match = std::ranges::find_if(
        column.values, [&](double value) { return !input_->is_missing(value) && value != 0 && predicate(value); });
    if (match == column.values.end()) return;
    const Index row = match - column.values.begin();
    origins.throw_cell_error(
        input_->name,
        {{row}, format_text("{} is ambiguous: {}", quote(column.text(row)), reason), column.text(row), hints});
  };
  const auto is_any_value = [](double /*value*/) { return true; };

  if (column.is_decimal_assumed && training_format.decimal == ',' && training_format.has_grouping) {
    reject_if([](double value) { return value != std::floor(value); },
              "in training a point separated thousands; set the decimal mark with CsvOptions::decimal",
              {{"CsvOptions::decimal"}});
    return;
  }
  if (!training_format.unit) return;
  const std::string& training_unit = *training_format.unit;
  constexpr std::string_view missing_percent_sign_reason =
      "the column had percent signs in training, so a number without one could be a percentage or a fraction; "
      "write it with %";
  if (!column.format) {  // a double from C++ is the parsed value, unless it can only be a percentage
    const auto is_percentage = [&](double value) {
      return input_->is_out_of_range(value) && !input_->is_out_of_range(value / 100);
    };
    if (training_unit == "%") reject_if(is_percentage, missing_percent_sign_reason);
    return;
  }
  const std::string unit = column.format->unit.value_or("");
  if (unit.empty()) {
    if (training_unit == "%") reject_if(is_any_value, missing_percent_sign_reason);
    return;
  }
  if (is_same_unit(unit, training_unit) || (training_unit.empty() && is_currency(unit))) return;
  reject_if(is_any_value, format_text("the column has the unit {} here, but had {} in training; convert it",
                                      quote(unit), training_unit.empty() ? "none" : quote(training_unit)));
}

}  // namespace neurite::inline NEURITE_ABI::detail
