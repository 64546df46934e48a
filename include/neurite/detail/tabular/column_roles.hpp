// Heuristics that detect identifiers, row numbers, free text, numeric codes and missing-value sentinels.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/detail/cells/cell_numbers.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/data/column_statistics.hpp"
#include "neurite/detail/tabular/column_profile.hpp"
#include "neurite/tabular/column.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// Whether the name indicates an identifier of the row, or of the entity that the row describes.
inline bool has_identifier_name(std::string_view name) {
  const auto is_entity = [](std::string_view word) {
    return is_keyword(word, {"patient", "subject", "participant", "person", "speaker", "customer", "client", "user",
                             "session", "serial", "account", "mrn"});
  };
  const std::vector<std::string> words = split_words(name);
  if (words.empty()) return false;
  if (is_keyword(words.back(), {"id", "uid", "udi", "uuid", "guid"}) || words.front() == "id" ||
      (words.size() > 1 && words.back() == "key"))
    return true;
  if (words.size() == 1)
    return is_entity(words[0]) ||
           (words[0].ends_with("id") && is_entity(std::string_view(words[0]).substr(0, words[0].size() - 2)));
  return words.size() == 2 && is_entity(words[0]) &&
         is_keyword(words[1], {"no", "nr", "nbr", "number", "code", "name"});
}

/// Whether the name is that of a catalog, such as store_id, whose values recur in new rows.
inline bool has_catalog_name(std::string_view name) {
  return std::ranges::any_of(split_words(name), [](const std::string& word) {
    return is_keyword(word, {"store", "shop", "branch", "product", "item", "sku", "brand", "category", "type",
                             "department", "dept", "region", "city", "country"});
  });
}

/// Whether the name is a conventional one for a row index.
inline bool has_index_name(std::string_view name) {
  const std::vector<std::string> words = split_words(name);
  return words.size() == 1 &&
         is_keyword(words[0], {"no", "nr", "key", "row", "index", "idx", "unnamed", "rownames"});
}

/// Whether the values number the rows from 0 or 1: in any order, or in sorted order with some rows removed.
inline bool is_row_number_sequence(const ColumnProfile& profile, Index row_count) {
  // With fewer rows, a quantity could match each pattern by chance.
  constexpr Index min_sorted_row_count = 5;
  constexpr Index min_shuffled_row_count = 20;
  constexpr Index min_filtered_row_count = 50;
  if (!profile.is_integral || profile.distinct_count != row_count || profile.min_value < 0) return false;
  const double mean_step = (profile.max_value - profile.min_value) / static_cast<double>(row_count - 1);
  // Serial numbers start anywhere. A quantity such as a year rarely takes this many consecutive values, each once.
  constexpr Index min_serial_number_count = 500;
  if (mean_step == 1)
    return (profile.min_value <= 1 || row_count >= min_serial_number_count) &&
           row_count >= (profile.is_monotonic() ? min_sorted_row_count : min_shuffled_row_count);
  const bool starts_near_zero = profile.min_value <= 0.01 * profile.max_value + 5;
  return mean_step < 2 && profile.is_monotonic() && row_count >= min_filtered_row_count && starts_near_zero;
}

/// Returns the reason to exclude a text column, if its values repeat too rarely to be categories.
inline std::optional<std::string> get_text_exclusion_reason(const Column& column, const ColumnProfile& profile,
                                                            Index row_count) {
  constexpr Index max_small_category_count = 10;  // this many values are categories even if few of them repeat
  constexpr Index min_all_unique_row_count = 6;
  constexpr Index max_sample_size = 200;
  const bool is_mostly_unique =
      profile.distinct_count > std::max(max_small_category_count, profile.present_count / 2) ||
      (profile.distinct_count == row_count && row_count >= min_all_unique_row_count);
  if (!is_mostly_unique) return std::nullopt;
  const std::vector<Index> sample =
      subsample_rows(make_index_range(std::ssize(column.categories)), max_sample_size);
  Index space_count = 0;
  for (const Index index : sample) space_count += std::ranges::count(column.categories[index], ' ');
  return format_text("{}, with {} distinct values", space_count > std::ssize(sample) ? "free text" : "identifiers",
                     profile.distinct_count);
}

/// Whether the numbers are labels, because they have leading zeros as postal codes do, or too many digits for a
/// double. Zero-padded hours, months and angles have at most three digits, and stay quantities.
inline bool has_numeric_codes(const Column& column, const ColumnProfile& profile) {
  const std::vector<std::string> words = split_words(column.name);
  const bool is_postal_code = std::ranges::any_of(words, [](const std::string& word) {
    return is_keyword(word, {"zip", "zipcode", "postcode", "postal", "plz"});
  });
  return profile.is_integral &&
         (is_postal_code || std::ranges::any_of(column.source_texts, [](const std::string& cell) {
            return cell.size() > 3 && is_numeric_code(cell);
          }));
}

/// How strongly a value suggests a sentinel.
enum class SentinelEvidence { none, weak, conventional, strong };

/// The evidence is strong for -99, -999.9 and magnitudes from 1e20; weak for -1, -9 and 99; and conventional for
/// repeated digits, values such as 998, limits of 16-bit integers, and negative multiples of 100.
inline SentinelEvidence classify_sentinel(double value) {
  const double magnitude = std::abs(value);
  const std::string digits = format_number(magnitude);
  if (magnitude >= 1e20 || (value <= -99 && digits.find_first_not_of("9.") == std::string::npos))
    return SentinelEvidence::strong;
  if (value == -1 || value == -9 || value == 99) return SentinelEvidence::weak;
  if (magnitude < 111 || magnitude != std::floor(magnitude)) return SentinelEvidence::none;
  const bool is_repeated_digit = digits.find_first_not_of(digits[0]) == std::string::npos;
  const bool is_near_nines =
      digits.find_first_not_of('9') == digits.size() - 1 && digits.back() >= '7';  // 998, 9997
  const bool is_integer_limit = magnitude == 32'767 || magnitude == 32'768 || magnitude == 65'535;
  const bool is_conventional =
      is_repeated_digit || is_near_nines || is_integer_limit || (value < 0 && std::fmod(magnitude, 100) == 0);
  return is_conventional ? SentinelEvidence::conventional : SentinelEvidence::none;
}

/// Returns the sentinels that denote a missing value: up to three of the column's least or greatest values
/// that look like sentinels and lie far from all the others. Unless the evidence is strong, as for -999, they must
/// also recur, in a column of many values.
inline std::vector<double> find_missing_codes(const Column& column, std::span<const Index> rows) {
  constexpr std::size_t max_code_count = 3;
  constexpr Index min_recurrence_count = 3;
  constexpr Index min_distinct_count = 20;
  std::vector<double> codes;
  for (const double sign : {-1.0, 1.0}) {
    std::map<double, Index, std::greater<>> extremes;  // the greatest values times `sign`, with their counts
    double opposite_extreme = max_finite<double>;
    for (const Index row : rows) {
      if (column.is_missing(row)) continue;
      const double value = sign * column.values[row];
      opposite_extreme = std::min(opposite_extreme, value);
      if (extremes.size() > max_code_count && value < extremes.rbegin()->first) continue;
      ++extremes[value];
      if (extremes.size() > max_code_count + 1) extremes.erase(std::prev(extremes.end()));
    }
    std::vector<double> candidates;
    for (const auto& [entry, next_entry] : std::views::pairwise(extremes)) {
      const auto [extreme, count] = entry;
      const double next_value = next_entry.first;
      const SentinelEvidence evidence = extreme > 0 ? classify_sentinel(sign * extreme) : SentinelEvidence::none;
      if (evidence == SentinelEvidence::none) break;
      if (evidence != SentinelEvidence::strong &&
          (count < min_recurrence_count ||
           group_by_value(column, rows, true).count_groups(std::ssize(rows)) <= min_distinct_count))
        break;
      candidates.push_back(sign * extreme);
      // A large positive value is often real, as a price of 999 is, so it must lie further out.
      const double min_ratio = sign < 0 || evidence == SentinelEvidence::weak ? 2 : 4;
      const bool is_outlier = next_value <= extreme / min_ratio;
      const bool has_small_gap =
          extreme - next_value < (next_value - opposite_extreme) / 3;  // relative to the range of the rest
      if (!is_outlier || (evidence == SentinelEvidence::weak && has_small_gap)) continue;
      codes.append_range(candidates);
      candidates.clear();
    }
  }
  return codes;
}

}  // namespace neurite::inline NEURITE_ABI::detail
