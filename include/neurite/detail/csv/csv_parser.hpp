// Buffers a CSV stream, and distributes the fields of its records to the column builders.
#pragma once

#include <algorithm>
#include <bit>
#include <expected>
#include <istream>
#include <limits>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/cells/number_parser.hpp"
#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/csv/column_builder.hpp"
#include "neurite/detail/csv/format_detection.hpp"
#include "neurite/detail/csv/layout_detection.hpp"
#include "neurite/detail/csv/limits.hpp"
#include "neurite/detail/csv/record_reader.hpp"
#include "neurite/io/csv_options.hpp"
#include "neurite/tabular/name_index.hpp"
#include "neurite/tabular/table.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Implements CsvReader, which documents the public member functions.
class CsvParser {
 public:
  CsvParser(std::istream& stream, CsvOptions options)
      : stream_(stream), options_(std::move(options)), missing_cells_(options_.missing) {
    check_options();
    std::sort(options_.skip_lines.begin(), options_.skip_lines.end());
    while (fill_buffer() && get_complete_lines().size() < csv_block_bytes / 2) continue;
    if (const auto format = describe_table_format(buffer_))
      throw_error("this is not a CSV file; it is {}", *format);
    if (buffer_.starts_with(utf8_byte_order_mark)) consumed_size_ = utf8_byte_order_mark.size();
    check_utf8(get_complete_lines(), 1);
    parse_separator_line();

    const auto read_sample = [&](char separator, Index cell_count = CsvSample::separator_cell_count) {
      return CsvSample(make_record_reader(separator), separator, missing_cells_, cell_count);
    };
    const char separator = options_.separator ? *options_.separator : select_separator(read_sample);
    CsvLayout layout(read_sample(separator, CsvSample::layout_cell_count), options_);
    create_column_builders(layout);
    dialect_ = layout.dialect;
    names_ = std::move(layout.names);
    notes_ = std::move(layout.notes);
    first_data_line_ = layout.first_data_line;
    min_field_count_ = layout.min_field_count;
  }

  const CsvDialect& get_dialect() const { return dialect_; }
  const std::vector<std::string>& get_names() const { return names_; }
  const std::vector<std::string>& get_notes() const { return notes_; }
  const std::string& get_file_name() const { return file_name_; }
  const std::vector<std::string>& get_copied_cells(Index copy_index) const {
    return copied_columns_.at(copy_index).cells;
  }

  void set_column(Index column_index, std::string name, const CellFormat& format) {
    CsvColumnBuilder& builder = builders_.at(column_index);
    builder.set_name(std::move(name));
    builder.set_skipped(false);
    builder.adopt_format(format.type == ValueType::number ? format : CellFormat{.type = ValueType::text});
  }

  void skip_column(Index column_index, std::string name) {
    builders_.at(column_index).set_name(std::move(name));
    builders_.at(column_index).set_skipped(true);
  }

  void set_file_name(std::string name) { file_name_ = std::move(name); }
  void copy_column(Index column_index) { copied_columns_.push_back({column_index, {}}); }

  Table read_rows(Index max_rows) {
    const bool is_first_read = !has_started_;
    has_started_ = true;
    if (is_first_read && max_rows < std::numeric_limits<Index>::max()) infer_types_from_buffer();
    for (CopiedColumn& copy : copied_columns_) copy.cells.clear();
    Index row_count = 0;
    bool has_more = true;
    for (Index block_count = 1; has_more; ++block_count) {
      has_more = read_buffered_rows(row_count, max_rows);
      if (has_more && row_count == max_rows) break;
      if (std::has_single_bit(static_cast<std::size_t>(block_count)))
        reserve_rows(row_count, block_count, max_rows);
      if (!has_more) has_more = fill_buffer();
    }
    std::vector<Column> columns = finish_columns();
    origins_.set_file_name(file_name_);
    return Table(std::move(columns), dialect_.header, std::exchange(origins_, {}));
  }

 private:
  struct CopiedColumn {
    Index column_index;
    std::vector<std::string> cells;
  };

  void check_options() const {
    if (options_.decimal && *options_.decimal != '.' && *options_.decimal != ',') {
      throw_detailed_error({.parameter = "CsvOptions::decimal", .value = std::string(1, *options_.decimal)},
                           "CsvOptions::decimal is {:?}; expected '.' or ','", *options_.decimal);
    }
    if (options_.separator && std::string_view("\"\r\n").contains(*options_.separator)) {
      throw_detailed_error(
          {.parameter = "CsvOptions::separator", .value = std::string(1, *options_.separator)},
          "CsvOptions::separator is {:?}; expected a character other than a quote or a line terminator",
          *options_.separator);
    }
  }

  [[noreturn]] void throw_field_count_error(Index line) const {
    const Index field_count = std::ssize(fields_);
    const Index width = std::ssize(builders_);
    const Index column_number = std::min(field_count, width) + 1;
    throw_detailed_error(
        {.line = line,
         .column = field_count < width ? builders_[field_count].get_name() : std::to_string(column_number),
         .hints = {{"CsvOptions::skip_lines", std::to_string(line)}}},
        "line {0} has {1} fields, but the table has {2} columns, so column {3} is {4}; correct the line, or add "
        "{0} to CsvOptions::skip_lines",
        line, field_count, width, column_number, field_count < width ? "absent" : "unexpected");
  }

  void create_column_builders(const CsvLayout& layout) {
    // A column keeps enough source texts for the most classes that a model can have, unless the table is wide.
    constexpr std::size_t source_texts_per_table = 200'000;
    constexpr std::size_t min_texts_per_column = 32;
    constexpr std::size_t max_texts_per_column = 1024;
    const std::size_t max_source_text_count =
        std::clamp(source_texts_per_table / layout.names.size(), min_texts_per_column, max_texts_per_column);
    const ParsingRules rules{.decimal = layout.is_decimal_known ? layout.dialect.decimal : '\0',
                             .is_decimal_given = options_.decimal.has_value(),
                             .is_point_ambiguous = layout.dialect.separator == ';'};
    for (const auto& [j, name] : std::views::enumerate(layout.names))
      builders_.emplace_back(name, rules, max_source_text_count, layout.count_cells(j, CellKind::text) > 0);
    const auto set_verbatim = [](CsvColumnBuilder& builder) {
      builder.get_rules().type = ValueType::text;
      builder.get_rules().is_verbatim = true;
    };
    if (options_.all_text) std::ranges::for_each(builders_, set_verbatim);
    const NameIndex name_index(layout.names);
    for (const std::string& name : options_.text_columns) set_verbatim(builders_[name_index.get_index(name)]);
    for (const std::string& name : options_.source_text_columns)
      builders_[name_index.get_index(name)].keep_all_source_texts();
  }

  /// Parses the buffered rows without consuming them, so that every chunk gets the same types.
  void infer_types_from_buffer() {
    const std::pair start_position(consumed_size_, line_);
    Index row_count = 0;
    read_buffered_rows(row_count, std::numeric_limits<Index>::max());
    finish_columns();
    origins_ = {};
    std::tie(consumed_size_, line_) = start_position;
  }

  std::vector<Column> finish_columns() {
    std::vector<Column> columns;
    columns.reserve(builders_.size());
    for (CsvColumnBuilder& builder : builders_) {
      std::expected<Column, CellError> parsed = builder.finish_column(missing_cells_, options_);
      if (!parsed) origins_.throw_cell_error(builder.get_name(), parsed.error());
      columns.push_back(std::move(*parsed));
    }
    return columns;
  }

  /// Discards the consumed text, and reads another block. Returns false if the stream had already ended.
  bool fill_buffer() {
    if (is_at_end_) return false;
    buffer_.erase(0, consumed_size_);
    consumed_size_ = 0;
    const std::size_t retained_size = buffer_.size();
    if (retained_size > max_csv_record_bytes)
      throw_detailed_error({.line = line_},
                           "the record on line {} is longer than the limit of 64 MB; check for an unclosed quote",
                           line_);
    buffer_.resize(retained_size + std::max(retained_size, csv_block_bytes));
    stream_.read(&buffer_[retained_size], static_cast<std::streamsize>(buffer_.size() - retained_size));
    if (stream_.bad() || (stream_.fail() && !stream_.eof())) throw_error("the file cannot be read");
    is_at_end_ = stream_.eof();
    buffer_.resize(retained_size + stream_.gcount());
    if (is_at_end_ && buffer_.ends_with('\x1A')) buffer_.pop_back();  // the end-of-file mark of DOS
    return true;
  }

  /// Returns the unconsumed text up to the last line terminator. A final CR is excluded, because LF may follow it.
  std::string_view get_complete_lines() const {
    const std::string_view unconsumed = std::string_view(buffer_).substr(consumed_size_);
    if (is_at_end_) return unconsumed;
    const std::string_view searched =
        unconsumed.substr(0, unconsumed.size() - (unconsumed.ends_with('\r') ? 1 : 0));
    return unconsumed.substr(0, searched.find_last_of("\r\n") + 1);
  }

  CsvRecordReader make_record_reader(char separator) const {
    return {get_complete_lines(), is_at_end_, line_, separator, options_.skip_lines};
  }

  /// Takes the separator from a first line such as `sep=;`, which Excel uses, and skips that line.
  void parse_separator_line() {
    std::string_view line = get_complete_lines().substr(0, get_complete_lines().find_first_of("\r\n"));
    constexpr std::string_view prefix = "sep=";
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
    if (line.size() != prefix.size() + 1 || fold_case(line.substr(0, prefix.size())) != prefix ||
        line.back() == '"')
      return;
    options_.separator = options_.separator.value_or(line.back());
    options_.skip_lines.insert(std::upper_bound(options_.skip_lines.begin(), options_.skip_lines.end(), 1), 1);
  }

  /// Adds the buffered records to the columns, incrementing `row_count`. Returns true if it reached `max_rows` with
  /// a complete record still in the buffer.
  bool read_buffered_rows(Index& row_count, Index max_rows) {
    CsvRecordReader reader = make_record_reader(dialect_.separator);
    const Index width = std::ssize(builders_);
    while (true) {
      consumed_size_ = reader.get_position() - buffer_.data();
      line_ = reader.get_next_line();
      if (!reader.read_record(fields_)) break;
      if (reader.get_line() < first_data_line_) continue;
      if (row_count == max_rows) return true;
      const Index line = reader.get_line();
      while (std::ssize(fields_) > width && fields_.back().empty()) fields_.pop_back();
      if (std::ssize(fields_) < width &&
          (std::ssize(fields_) >= min_field_count_ || std::ranges::all_of(fields_, &std::string_view::empty)))
        fields_.resize(width);
      if (std::ssize(fields_) != width) throw_field_count_error(line);
      for (Index j = 0; j < width; ++j) {
        if (!builders_[j].try_add_number(fields_[j]))
          builders_[j].add_text(fields_[j], reader.is_quoted(fields_[j]), line, missing_cells_);
      }
      origins_.add_row(row_count, line);
      for (auto& [column_index, cells] : copied_columns_) {
        cells.emplace_back(fields_.at(column_index));
        check_utf8(cells.back(), line);
      }
      ++row_count;
    }
    consumed_size_ = reader.get_position() - buffer_.data();
    line_ = reader.get_next_line();
    return false;
  }

  /// Reserves for the rows that the rest of the stream probably holds, which avoids copying the columns as they
  /// grow.
  void reserve_rows(Index row_count, Index block_count, Index max_rows) {
    // Later rows may be far longer, so the extrapolation is limited to this multiple of the blocks read.
    constexpr Index max_extrapolation_factor = 32;
    constexpr Index slack_divisor = 16;
    const Index unread_size = std::max<Index>(stream_.rdbuf()->in_avail(), 0);
    const Index remaining_block_count =
        std::min(ceil_div(unread_size, csv_block_bytes), max_extrapolation_factor * block_count);
    const Index estimated_row_count =
        std::min(row_count + row_count * remaining_block_count / block_count, max_rows);
    for (CsvColumnBuilder& builder : builders_)
      builder.reserve_rows(std::min(estimated_row_count, 2 * row_count),
                           estimated_row_count + estimated_row_count / slack_divisor);
  }

  std::istream& stream_;
  CsvOptions options_;
  MissingCells missing_cells_;
  std::string buffer_;
  std::size_t consumed_size_ = 0;
  Index line_ = 1;  // of the first unconsumed byte
  bool is_at_end_ = false;
  CsvDialect dialect_;
  std::vector<std::string> names_;
  std::vector<std::string> notes_;
  Index first_data_line_ = 0;
  std::vector<CsvColumnBuilder> builders_;
  std::vector<std::string_view> fields_;
  std::vector<CopiedColumn> copied_columns_;
  Index min_field_count_ = 0;
  bool has_started_ = false;
  RowOrigins origins_;
  std::string file_name_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
