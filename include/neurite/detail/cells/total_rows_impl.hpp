// Definitions for detail/cells/total_rows.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/cells/row_origins.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/cells/total_rows.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/tabular/table.hpp"

namespace neurite::inline NEURITE_ABI::detail {

class TotalRowFinder {
 public:
  explicit TotalRowFinder(const Table& table) : table_(table) {
    for (const Column& column : table.columns()) {
      const auto is_nonzero = [](double value) { return is_finite(value) && value != 0; };
      if (!column.is_text() && numeric_columns_.size() < max_checked_column_count &&
          std::ranges::any_of(column.values, is_nonzero))
        numeric_columns_.push_back(&column);
    }
  }

  /// Returns the indices of the rows of totals or averages, in ascending order.
  std::vector<Index> find_rows() const {
    std::vector<Index> rows = find_unlabeled_rows();
    for (const Column& column : table_.columns()) {
      if (column.is_text()) rows.append_range(find_labeled_rows(column));
    }
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    return rows;
  }

 private:
  static constexpr std::size_t max_checked_column_count = 6;  // a row of totals is detectable in most columns
  static constexpr double relative_tolerance = 1e-3;          // cells and totals are rounded separately
  // Without a label, a total needs this many terms, and must exceed the largest of them by this factor.
  static constexpr Index min_unlabeled_term_count = 4;
  static constexpr double min_outlier_ratio = 1.5;
  // A column that includes its own total sums to twice that total. The excess over 2 allows for rounding.
  static constexpr double max_sum_ratio = 2.01;

  struct RunningSum {
    double sum = 0;
    double min_value = max_finite<double>;
    double max_value = -max_finite<double>;
    Index count = 0;

    void add(double value) {
      if (!is_finite(value)) return;
      sum += value;
      min_value = std::min(min_value, value);
      max_value = std::max(max_value, value);
      ++count;
    }
    bool matches_sum(double value) const {
      return count > 1 && sum != 0 && std::abs(value - sum) <= relative_tolerance * std::abs(sum);
    }
    bool matches_mean(double value) const {
      return count > 2 && min_value < max_value &&
             std::abs(value - sum / static_cast<double>(count)) <= 2 * relative_tolerance * (max_value - min_value);
    }
    bool matches_outlying_sum(double value) const {
      return count >= min_unlabeled_term_count &&
             std::abs(value) > min_outlier_ratio * std::max(max_value, -min_value) && matches_sum(value);
    }
  };

  static bool is_total_word(std::string_view word) {
    return is_keyword(word, {"total", "totals", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "overall",
                             "итого", "всего", "合计", "合計"});
  }

  static bool is_label(const std::string& cell) {
    constexpr std::size_t max_label_size = 80;
    if (cell.size() > max_label_size) return false;
    const auto is_label_word = [](const std::string& word) {
      return is_total_word(word) || is_keyword(word, {"average", "avg", "mean", "mittelwert"});
    };
    const std::vector<std::string> words = split_words(cell);
    return !words.empty() && (is_label_word(words.front()) || is_label_word(words.back()));
  }

  /// Returns the rows in which most numbers are the sums of the rows since the last such row, or of all the other
  /// rows.
  std::vector<Index> find_unlabeled_rows() const {
    const std::size_t column_count = numeric_columns_.size();
    std::vector<RunningSum> block_sums(column_count);
    std::vector<RunningSum> cumulative_sums(column_count);

    std::vector<Index> rows;
    const auto is_total = [&](Index row, const std::vector<RunningSum>& sums) {
      int present_count = 0;
      int match_count = 0;
      for (const auto& [column, sum] : std::views::zip(numeric_columns_, sums)) {
        if (column->is_missing(row)) continue;
        ++present_count;
        if (sum.matches_outlying_sum(column->values[row])) ++match_count;
      }
      // In the middle of a table, one column can match by chance.
      return 2 * match_count > present_count && (match_count > 1 || row == 0 || row + 1 == table_.rows());
    };
    for (Index row = 0; row < table_.rows(); ++row) {
      if (is_total(row, block_sums) || (!rows.empty() && is_total(row, cumulative_sums))) {
        rows.push_back(row);
        std::ranges::fill(block_sums, RunningSum{});
        continue;
      }
      for (std::size_t j = 0; j < column_count; ++j) {
        const double value = numeric_columns_[j]->values[row];
        block_sums[j].add(value);
        cumulative_sums[j].add(value);
      }
    }
    // The total of all other rows is the extreme of its column. The first column may be an index.
    if (column_count == 0 || !rows.empty()) return rows;
    for (const auto& [column, total] : std::views::zip(numeric_columns_, cumulative_sums) | std::views::take(2)) {
      if (std::abs(total.sum) > max_sum_ratio * std::max(total.max_value, -total.min_value))
        continue;  // no value is half of it
      const Index candidate =
          std::ranges::max_element(column->values, {},
                                   [](double value) { return is_finite(value) ? std::abs(value) : 0; }) -
          column->values.begin();
      std::vector<RunningSum> other_sums(column_count);
      for (const auto& [numeric_column, sum] : std::views::zip(numeric_columns_, other_sums)) {
        for (const auto [row, value] : std::views::enumerate(numeric_column->values)) {
          if (row != candidate) sum.add(value);
        }
      }
      if (is_total(candidate, other_sums)) return {candidate};
    }
    return rows;
  }

  /// Returns the rows with a label such as "Total" or "North average" in this column, if the numbers of most of
  /// them confirm it. A single "Total" in the first or last row needs no confirmation.
  std::vector<Index> find_labeled_rows(const Column& column) const {
    const std::vector<bool> is_label_category =
        column.categories | std::views::transform(is_label) | std::ranges::to<std::vector<bool>>();
    if (!std::ranges::contains(is_label_category, true)) return {};
    std::vector<Index> rows = make_index_range(table_.rows());
    std::erase_if(rows, [&](Index row) {
      return column.is_missing(row) || !is_label_category[static_cast<Index>(column.values[row])];
    });
    if (rows.size() == 1 && (rows[0] == 0 || rows[0] + 1 == table_.rows())) {
      const std::vector<std::string> words = split_words(column.text(rows[0]));
      if (is_total_word(words.back()) && (words.size() == 1 || words[0] == "grand")) return rows;
    }

    std::vector<int> total_votes(rows.size());
    std::vector<int> mean_votes(rows.size());
    std::vector<int> present_counts(rows.size());
    for (const Column* numeric_column : numeric_columns_) {
      std::vector<RunningSum> block_sums(rows.size() + 1);  // block n lies before labeled row n
      RunningSum overall;
      for (Index row = 0, block = 0; row < table_.rows(); ++row) {
        if (block < std::ssize(rows) && row == rows[block]) {
          ++block;
          continue;
        }
        block_sums[block].add(numeric_column->values[row]);
        overall.add(numeric_column->values[row]);
      }
      for (std::size_t n = 0, previous_block = 0; n < rows.size(); ++n) {
        if (block_sums[n].count > 0) previous_block = n;  // a total and an average may follow one block
        if (numeric_column->is_missing(rows[n])) continue;
        const double value = numeric_column->values[rows[n]];
        const std::array candidates{block_sums[previous_block], block_sums[n + 1], overall};
        ++present_counts[n];
        total_votes[n] +=
            std::ranges::any_of(candidates, [&](const RunningSum& sum) { return sum.matches_sum(value); }) ? 1 : 0;
        mean_votes[n] +=
            std::ranges::any_of(candidates, [&](const RunningSum& sum) { return sum.matches_mean(value); }) ? 1 : 0;
      }
    }
    std::size_t confirmed_count = 0;
    for (std::size_t n = 0; n < rows.size(); ++n) {
      if (total_votes[n] > 0 || 2 * mean_votes[n] > present_counts[n]) ++confirmed_count;
    }
    return 2 * confirmed_count > rows.size() ? rows : std::vector<Index>();
  }

  const Table& table_;
  std::vector<const Column*> numeric_columns_;
};

NEURITE_API void check_no_total_rows(const Table& table) {
  constexpr std::size_t max_listed_lines = 10'000;
  const std::vector<Index> rows = TotalRowFinder(table).find_rows();
  if (rows.empty()) return;
  const RowOrigins& row_origins = table.get_origins();
  ErrorDetails details = row_origins.make_error_details(rows[0]);
  details.hints.push_back(row_origins.make_skip_lines_hint(rows, max_listed_lines));
  throw_detailed_error(
      details, "{}{} of totals or averages, which must not be used as data; add {} to CsvOptions::skip_lines",
      row_origins.format_location(rows[0]),
      rows.size() == 1 ? " is a row" : format_text(" is the first of {} rows", rows.size()),
      row_origins.format_lines(rows, max_listed_lines));
}

}  // namespace neurite::inline NEURITE_ABI::detail
