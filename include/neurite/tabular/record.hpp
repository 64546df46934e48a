/// @file
/// One row of a table, given by column names.
#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "neurite/detail/cells/text.hpp"
#include "neurite/tabular/column.hpp"
#include "neurite/tabular/table.hpp"

namespace neurite::inline NEURITE_ABI {

/// One row with named fields, for prediction: `Record{{"age", 35}, {"purpose", "car"}}`.
class Record {
 public:
  /// A column name and its value.
  struct Field {
    /// Constructs a numeric field. NaN and infinities are missing values.
    template <class Number>
      requires std::is_arithmetic_v<Number>
    Field(std::string name, Number value) : column{std::move(name), {static_cast<double>(value)}} {
      if constexpr (std::integral<Number> && sizeof(Number) == 8) {  // a double may not hold all its digits
        column.source_texts = {std::to_string(value)};
        column.source_text_ids = {1};
      }
    }

    /// Constructs a field from text, which is parsed as a cell of a CSV file is.
    Field(std::string name, std::string_view text)
        : column(Column::of_text(std::move(name), {std::string(detail::trim(text))})) {}

    /// Constructs a field with a missing value.
    Field(std::string name, std::nullopt_t /*missing*/) : column{std::move(name), {missing_value}} {}

    Column column;  ///< The field as a column with one row.
  };

  /// Constructs a record with no fields.
  Record() = default;

  /// Constructs a record from fields. If a name is repeated, the last field is kept.
  Record(std::initializer_list<Field> fields) {
    for (const Field& field : fields) set(field);
  }

  /// Adds a field, replacing any field with exactly the same name.
  void set(Field field) {
    std::erase_if(columns_, [&](const Column& column) { return column.name == field.column.name; });
    columns_.push_back(std::move(field.column));
  }

  /// Returns the record as a table with one row.
  /// @throws Error if the record has no fields.
  Table table() const { return Table(columns_); }

 private:
  std::vector<Column> columns_;
};

}  // namespace neurite::inline NEURITE_ABI
