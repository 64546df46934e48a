// Infers the separator, header and decimal mark from the start of a file. An ambiguous header is an error that
// names the option that resolves it.
#pragma once

#include <algorithm>
#include <concepts>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/csv/column_builder.hpp"
#include "neurite/detail/csv/record_reader.hpp"
#include "neurite/io/csv_options.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// A record of the sample, with the kind of each cell.
struct SampleRecord {
  Index line;
  std::vector<std::string> cells;
  std::vector<CellKind> kinds = {};

  Index size() const { return std::ssize(cells); }
  Index count_nonempty() const { return size() - std::count(cells.begin(), cells.end(), ""); }
  Index count_numbers() const { return std::count_if(kinds.begin(), kinds.end(), is_number); }
  /// Returns whether the record has at least `width` cells, and any further cells are empty.
  bool fits_width(Index width) const {
    return size() >= width &&
           std::all_of(cells.begin() + width, cells.end(), [](const auto& cell) { return cell.empty(); });
  }
};

/// The first records of a file, split by one candidate separator.
struct CsvSample {
  static constexpr std::size_t min_record_count = 50;
  static constexpr Index separator_cell_count = 5000;  // the sample size for comparing separators
  static constexpr Index layout_cell_count = 50'000;   // the sample size for the selected separator

  char separator;
  std::vector<SampleRecord> records = {};
  Index width = 0;                 // the most frequent cell count, without trailing columns that are always empty
  double consistent_fraction = 0;  // the fraction of records that fit `width`
  double numeric_fraction = 0;     // the mean over records of the fraction of nonempty cells that are numbers

  /// Reads about `cell_count` cells. A quoting error ends the sample; if the separator is correct, reading the rows
  /// reports that error.
  CsvSample(CsvRecordReader reader, char candidate_separator, const MissingCells& missing_cells, Index cell_count)
      : separator(candidate_separator) {
    try {
      read_records(reader, missing_cells, cell_count);
    } catch (const Error&) {
      if (cell_count == layout_cell_count && records.empty()) throw;
    }
    if (records.empty()) return;
    width = infer_width();
    for (const SampleRecord& record : records) {
      consistent_fraction += record.fits_width(width) ? 1 / static_cast<double>(records.size()) : 0;
      numeric_fraction += static_cast<double>(record.count_numbers()) /
                          static_cast<double>(record.count_nonempty() * records.size());
    }
  }

  /// Returns the plausibility of the separator. Commas inside numbers can split most rows consistently, but not the
  /// header, so a header that fits the width adds a bonus.
  double compute_score() const {
    constexpr double header_bonus = 0.25;
    constexpr int header_candidate_count = 3;
    if (width <= 1) return 0;
    const auto is_fitting_header = [&](const SampleRecord& record) {
      return record.count_numbers() == 0 && record.fits_width(width) && record.count_nonempty() > 1;
    };
    const bool has_header =
        std::ranges::any_of(records | std::views::take(header_candidate_count), is_fitting_header);
    return consistent_fraction + numeric_fraction + (has_header ? header_bonus : 0);
  }

 private:
  void read_records(CsvRecordReader& reader, const MissingCells& missing_cells, Index cell_count) {
    std::vector<std::string_view> fields;
    Index read_count = 0;
    while ((read_count < cell_count || records.size() < min_record_count) && reader.read_record(fields)) {
      read_count += std::ssize(fields);
      if (std::ranges::all_of(fields, &std::string_view::empty)) continue;
      SampleRecord& record = records.emplace_back(SampleRecord{reader.get_line(), {fields.begin(), fields.end()}});
      for (const std::string_view field : fields)
        record.kinds.push_back(missing_cells.contains(field) ? CellKind::missing : classify_cell(field));
    }
  }

  Index infer_width() const {
    std::map<Index, Index> counts_by_size;
    for (const SampleRecord& record : records) ++counts_by_size[record.size()];
    Index modal_size = records.back().size();
    for (const auto& [size, count] : counts_by_size) {
      if (count > counts_by_size.at(modal_size)) modal_size = size;
    }
    Index used_width = 1;
    for (const SampleRecord& record : records) {
      for (Index j = used_width; j < std::min(modal_size, record.size()); ++j) {
        if (!record.cells[j].empty()) used_width = j + 1;
      }
    }
    return used_width;
  }
};

/// Returns the most plausible separator. `read_sample(separator)` returns a CsvSample.
template <std::invocable<char> ReadSample>
char select_separator(const ReadSample& read_sample) {
  constexpr double score_tolerance = 1e-9;  // rounding errors must not break a tie
  CsvSample best = read_sample('\t');
  for (const char separator : {';', ',', '|'}) {
    CsvSample candidate = read_sample(separator);
    if (candidate.compute_score() > best.compute_score() + score_tolerance) best = std::move(candidate);
  }
  // Spaces occur inside any text, so they must yield clearly more numbers, or split every record consistently.
  constexpr double min_numeric_fraction_gain = 0.25;
  constexpr double min_consistent_fraction = 0.999;
  const CsvSample space_sample = read_sample(' ');
  const bool has_more_numbers = space_sample.numeric_fraction > best.numeric_fraction + min_numeric_fraction_gain;
  const bool is_word_table =
      best.width < 2 && space_sample.consistent_fraction > min_consistent_fraction && space_sample.width > 2;
  if (space_sample.width > 1 && (has_more_numbers || is_word_table)) return ' ';
  // One name above 1,5 and 2,25 is one column with decimal commas.
  const auto is_all_numbers = [](const SampleRecord& record) { return record.count_numbers() == record.size(); };
  const bool is_single_column = best.separator == ',' && best.width == 2 && best.records[0].size() == 1 &&
                                std::all_of(best.records.begin() + 1, best.records.end(), is_all_numbers);
  if (is_single_column) return ';';
  return best.width > 1 ? best.separator : ',';
}

/// The dialect, column names and first data line of a file, inferred from a sample.
class CsvLayout {
 public:
  CsvDialect dialect;
  std::vector<std::string> names;
  std::vector<std::string> notes;
  Index first_data_line = 0;
  Index min_field_count = 0;  // a record may omit the columns from here on
  /// False if neither the options nor the sample determine the decimal mark.
  bool is_decimal_known = false;

  CsvLayout(CsvSample sample, const CsvOptions& options)
      : records_(std::move(sample.records)), width_(sample.width) {
    if (records_.empty()) throw_error("the file has no rows");
    dialect.separator = sample.separator;
    if (options.header != false) align_header();
    pad_short_records();
    find_data_start(options.header, options.all_text);
    assign_column_names(options);
    first_data_line =
        first_data_index_ < std::ssize(records_) ? records_[first_data_index_].line : records_.back().line + 1;
    if (dialect.header) first_data_line = records_[first_data_index_ - 1].line + 1;
    Index point_count = 0;
    Index comma_count = 0;
    for (Index j = 0; j < width_; ++j) {
      point_count += count_cells(j, CellKind::point);
      comma_count += count_cells(j, CellKind::comma);
    }
    dialect.decimal = options.decimal.value_or(comma_count > point_count ? ',' : '.');
    is_decimal_known = options.decimal || point_count + comma_count > 0;
  }

  /// Returns the number of cells of that kind in column j of the sample's data records.
  Index count_cells(Index j, CellKind kind) const {
    return std::count_if(records_.begin() + first_data_index_, records_.end(), [&](const SampleRecord& record) {
      return record.fits_width(width_) && record.kinds[j] == kind;
    });
  }

 private:
  static constexpr Index max_title_count = 5;

  /// Handles a header whose length differs from most rows'. With one name too few, the first column holds row
  /// names, as R writes them. With more names, the rows omit empty cells at their end, as Excel may.
  void align_header() {
    for (Index i = 0; i < std::min(max_title_count, std::ssize(records_) - 1); ++i) {
      SampleRecord& header = records_[i];
      if (header.count_numbers() > 0) return;
      if (header.count_nonempty() < header.size() || records_[i + 1].count_numbers() == 0) continue;
      const auto rows = records_ | std::views::drop(i + 1);
      if (header.size() > width_ && width_ > 1) {
        if (std::ranges::all_of(rows, [&](const SampleRecord& row) { return row.size() <= header.size(); }) &&
            std::ranges::any_of(rows, [&](const SampleRecord& row) { return row.size() == header.size(); })) {
          width_ = header.size();
        }
      } else if (header.size() == width_ - 1 && header.size() > 1) {
        std::set<std::string_view> row_names;
        if (std::ranges::all_of(rows,
                                [&](const SampleRecord& row) { return row_names.insert(row.cells[0]).second; })) {
          header.cells.insert(header.cells.begin(), "");
          header.kinds.insert(header.kinds.begin(), CellKind::missing);
        }
      }
      return;
    }
  }

  /// Columns at the end may be omitted if several rows leave them empty. Any other short record is an error.
  void pad_short_records() {
    const auto first_complete =
        std::ranges::find_if(records_, [&](const SampleRecord& record) { return record.fits_width(width_); });
    const std::ranges::subrange rows(first_complete, records_.end());
    for (min_field_count = width_; min_field_count > 1; --min_field_count) {
      const auto is_empty = [&](const SampleRecord& row) {
        return row.size() < min_field_count || row.cells[min_field_count - 1].empty();
      };
      if (std::ranges::count_if(rows, is_empty) < 2) break;
    }
    for (SampleRecord& row : rows) {
      if (row.size() < min_field_count || row.size() >= width_) continue;
      row.cells.resize(width_);
      row.kinds.resize(width_, CellKind::missing);
    }
  }

  /// Whether the record's numbers are 0, 1, 2, ..., the default column names of pandas, and unlike the cells below.
  bool has_default_names(const SampleRecord& record, bool has_unique_word) const {
    constexpr Index min_fractions_per_integer = 4;
    Index name_count = 0;
    bool are_above_fractions = true;
    for (Index j = 0; j < std::min(width_, record.size()); ++j) {
      if (!is_number(record.kinds[j])) continue;
      if (record.cells[j] != std::to_string(name_count)) return false;
      ++name_count;
      const Index fraction_count =
          count_cells(j, CellKind::point) + count_cells(j, CellKind::comma) + count_cells(j, CellKind::ambiguous);
      are_above_fractions =
          are_above_fractions && fraction_count > min_fractions_per_integer * count_cells(j, CellKind::number);
    }
    return name_count > 1 ? are_above_fractions || has_unique_word : are_above_fractions && has_unique_word;
  }

  /// Finds the header and the first data record. Titles are the records above the header that fill no more than
  /// half the columns, or do not fit them.
  void find_data_start(std::optional<bool> has_header, bool all_text) {
    const Index record_count = std::ssize(records_);
    const auto is_full = [&](const SampleRecord& record) {
      return record.fits_width(width_) && 2 * record.count_nonempty() > width_;
    };
    Index first_full_index = std::ranges::find_if(records_, is_full) - records_.begin();
    if (first_full_index == record_count) first_full_index = 0;
    first_data_index_ = first_full_index + 1;
    if (has_header != false && (all_text || is_header(first_full_index, has_header.has_value()))) {
      dialect.header = true;
    } else {
      const auto is_title = [&](const SampleRecord& record) {
        return record.cells[0].starts_with('#') ||
               (record.count_numbers() == 0 && record.count_nonempty() == 1 && !record.cells[0].empty());
      };
      first_data_index_ = 0;
      while (first_data_index_ < first_full_index && is_title(records_[first_data_index_])) ++first_data_index_;
      dialect.header = has_header.value_or(first_data_index_ < first_full_index &&
                                           records_[first_data_index_].count_numbers() == 0);
      first_data_index_ += dialect.header ? 1 : 0;
    }
    for (Index i = 0; i < first_data_index_ - (dialect.header ? 1 : 0); ++i)
      notes.push_back(format_text("line {} is a title, and was skipped", records_[i].line));
  }

  /// Returns whether a record is a header, by comparing it with the records below it.
  /// @throws Error if it could be a header or data.
  bool is_header(Index record_index, bool is_header_expected) const {
    const SampleRecord& record = records_[record_index];
    Index words_above_numbers = 0;
    Index number_count = 0;
    bool has_repeated_word = false;
    bool has_word = false;
    for (Index j = 0; j < std::min(width_, record.size()); ++j) {
      const Index words_below = count_cells(j, CellKind::text);
      const Index numbers_below = count_cells(j, CellKind::number) + count_cells(j, CellKind::point) +
                                  count_cells(j, CellKind::comma) + count_cells(j, CellKind::ambiguous);
      if (numbers_below > words_below && record.kinds[j] == CellKind::text) ++words_above_numbers;
      if (is_number(record.kinds[j])) ++number_count;
      has_word = has_word || record.kinds[j] == CellKind::text;
      const auto has_same_cell = [&](const SampleRecord& other) {
        return other.fits_width(width_) && other.cells[j] == record.cells[j];
      };
      has_repeated_word =
          has_repeated_word || (words_below > 0 && record.kinds[j] == CellKind::text &&
                                std::any_of(records_.begin() + first_data_index_, records_.end(), has_same_cell));
    }
    if (number_count == 0) return words_above_numbers > 0 || !has_repeated_word || is_header_expected;
    if (words_above_numbers > number_count || (is_header_expected && record_index == 0) ||
        has_default_names(record, has_word && !has_repeated_word))
      return true;
    const bool is_consecutive =
        has_consecutive_numbers(record) &&
        (first_data_index_ == std::ssize(records_) || !has_consecutive_numbers(records_[first_data_index_]));
    if (words_above_numbers > 0 && (is_consecutive || is_header_expected)) return true;
    if (words_above_numbers == 0 && !is_consecutive) return false;
    throw_detailed_error({.line = record.line, .hints = {{"CsvOptions::header"}}},
                         "line {} could be a header or a row of data{}; set CsvOptions::header", record.line,
                         words_above_numbers > 0 ? ": it has numbers, but also a word above a column of numbers"
                                                 : ": its numbers are consecutive, as years or indices are");
  }

  /// Returns whether the record's numbers increase in steps of 1, and are too many to do so by chance.
  static bool has_consecutive_numbers(const SampleRecord& record) {
    constexpr std::size_t min_number_count = 4;
    std::vector<double> numbers;
    for (const std::string& cell : record.cells) {
      if (const std::optional<double> number = parse_decimal(cell)) numbers.push_back(*number);
    }
    const auto is_not_successor = [](double previous, double current) { return current != previous + 1; };
    return numbers.size() >= min_number_count &&
           std::ranges::adjacent_find(numbers, is_not_successor) == numbers.end();
  }

  /// A column without a name gets its number. A repeated name gets its column's number added.
  void assign_column_names(const CsvOptions& options) {
    const SampleRecord& header = records_[std::max<Index>(first_data_index_ - 1, 0)];
    if (dialect.header && !header.fits_width(width_))
      throw_detailed_error({.line = header.line}, "the header on line {} has {} fields, but the rows have {}",
                           header.line, header.size(), width_);
    std::set<std::string> used_names;
    for (Index j = 0; j < width_; ++j) {
      std::string name = dialect.header && !header.cells[j].empty() ? header.cells[j] : format_text("{}", j + 1);
      if (options.normalize_text) name = options.normalize_text(name);
      if (used_names.contains(name)) {
        while (used_names.contains(name)) name += format_text("_{}", j + 1);
        notes.push_back(format_text("column {} repeats a name, and is called {}", j + 1, quote(name)));
      }
      used_names.insert(name);
      names.push_back(std::move(name));
    }
  }

  std::vector<SampleRecord> records_;
  Index width_;
  Index first_data_index_ = 0;  // into records_
};

}  // namespace neurite::inline NEURITE_ABI::detail
