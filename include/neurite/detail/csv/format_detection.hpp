// Recognizes table files that are not delimited text.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/csv/file_signatures.hpp"

namespace neurite::inline NEURITE_ABI::detail {

inline constexpr std::string_view utf8_byte_order_mark = "\xEF\xBB\xBF";

/// Formats that are mistaken for CSV.
inline constexpr auto table_file_signatures = std::to_array<FileSignature>({
    {"PK\x03\x04", "an Excel workbook (.xlsx) or another ZIP archive; save the sheet as CSV in UTF-8, or unzip it"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook (.xls); save the sheet as CSV in UTF-8"},
    {"\x1F\x8B", "a gzip archive; decompress it with gunzip, or read it with the command-line tool"},
    {"BZh91AY", "a bzip2 archive; decompress it with bunzip2"},
    {"\xFD"
     "7zXZ",
     "an xz archive; decompress it with unxz"},
    {"\x28\xB5\x2F\xFD", "a Zstandard archive; decompress it with unzstd"},
    {"PAR1\x15", "a Parquet file; convert it with pandas.read_parquet(path).to_csv(output, index=False)"},
    {"ARROW1", "an Arrow or Feather file; convert it with pandas.read_feather(path).to_csv(output, index=False)"},
    {"\x89HDF", "an HDF5 file; export the table as CSV"},
    {"\x93NUMPY", "a NumPy array; write it with numpy.savetxt(output, array, delimiter=',')"},
    {"SQLite format 3", "an SQLite database; export the table with sqlite3 -csv -header"},
    {"%PDF-", "a PDF document; export the table as CSV"},
    {"<?xml", "an XML document; export the table as CSV"},
});

/// Whether the line is a label and then index:value pairs, with indices that ascend.
inline bool is_libsvm_line(std::string_view line) {
  const std::size_t label_end = line.find_first_of(" \t");
  if (label_end == std::string_view::npos || !is_number(classify_cell(line.substr(0, label_end)))) return false;
  line = trim(line.substr(label_end));
  double previous_index = -1;
  for (; !line.empty(); line = trim(line)) {
    const double index = parse_decimal(consume_digits(line)).value_or(-1);
    if (index <= previous_index || !consume_prefix(line, {":"})) return false;
    const std::string_view value = line.substr(0, line.find_first_of(" \t"));
    if (!parse_decimal(value)) return false;
    line.remove_prefix(value.size());
    previous_index = index;
  }
  return previous_index >= 0;
}

/// Returns the format and the remedy, if the start of a file shows that it is not delimited text.
inline std::optional<std::string_view> describe_table_format(std::string_view text) {
  if (const auto description = find_signature(text, table_file_signatures)) return description;
  consume_prefix(text, {utf8_byte_order_mark});
  while (text.starts_with('%') || text.starts_with('\n') || text.starts_with("\r\n")) {  // ARFF's comments
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  const std::string_view line = trim(text.substr(0, text.find_first_of("\r\n")));
  const auto starts_with_keyword = [&](std::string_view keyword) {
    return is_keyword(line.substr(0, keyword.size()), {keyword});
  };
  if (starts_with_keyword("@relation"))
    return "an ARFF file; convert it to CSV, as with scipy.io.arff.loadarff and pandas";
  if (starts_with_keyword("<!doctype html") || line.starts_with("<html"))
    return "an HTML page; download the raw CSV file";
  if (line == "[" || line == "{" || line.starts_with("[{") || line.starts_with("{\""))
    return "JSON; convert it with pandas.read_json(path).to_csv(output, index=False)";
  if (is_libsvm_line(line))
    return "in the sparse LIBSVM format; convert it to CSV, as with sklearn.datasets.load_svmlight_file and pandas";
  return std::nullopt;
}

}  // namespace neurite::inline NEURITE_ABI::detail
