// Definitions for io/csv.hpp.
#pragma once

#include <istream>
#include <utility>

#include "neurite/core/error.hpp"
#include "neurite/detail/csv/csv_parser.hpp"
#include "neurite/detail/serialization/file_reader.hpp"
#include "neurite/io/csv.hpp"
#include "neurite/io/files.hpp"

namespace neurite::inline NEURITE_ABI {

struct CsvReader::Implementation : detail::CsvParser {
  using CsvParser::CsvParser;
};

NEURITE_API CsvReader::CsvReader(std::istream& stream, CsvOptions options)
    : implementation_(std::make_unique<Implementation>(stream, std::move(options))) {}

NEURITE_API CsvReader::~CsvReader() = default;

NEURITE_API const CsvDialect& CsvReader::get_dialect_reference() const { return implementation_->get_dialect(); }

NEURITE_API const std::vector<std::string>& CsvReader::get_names_reference() const {
  return implementation_->get_names();
}

NEURITE_API const std::vector<std::string>& CsvReader::get_notes_reference() const {
  return implementation_->get_notes();
}

NEURITE_API const std::vector<std::string>& CsvReader::get_copied_cells_reference(Index copy_index) const {
  return implementation_->get_copied_cells(copy_index);
}

NEURITE_API void CsvReader::set_column(Index column_index, std::string name, const CellFormat& format) {
  implementation_->set_column(column_index, std::move(name), format);
}

NEURITE_API void CsvReader::skip_column(Index column_index, std::string name) {
  implementation_->skip_column(column_index, std::move(name));
}

NEURITE_API void CsvReader::set_file_name(std::string name) { implementation_->set_file_name(std::move(name)); }

NEURITE_API void CsvReader::copy_column(Index column_index) { implementation_->copy_column(column_index); }

NEURITE_API Table CsvReader::read(Index max_rows) {
  try {
    return implementation_->read_rows(max_rows);
  } catch (const Error& error) {
    if (implementation_->get_file_name().empty()) throw;
    detail::rethrow_with_path(error, implementation_->get_file_name());
  }
}

NEURITE_API Table read_csv(std::istream& stream, const CsvOptions& options) {
  Table table = CsvReader(stream, options).read();
  if (!options.all_text) table.check_no_total_rows();
  return table;
}

NEURITE_API Table read_csv(const std::filesystem::path& path, const CsvOptions& options) {
  Table table = detail::read_file(path, [&](std::istream& file) {
    CsvReader reader(file, options);
    reader.set_file_name(path.string());
    return reader.read();
  });
  if (!options.all_text) table.check_no_total_rows();
  return table;
}

}  // namespace neurite::inline NEURITE_ABI
