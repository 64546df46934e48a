// Definitions for tabular/column.hpp.
#pragma once

#include <algorithm>
#include <utility>

#include "neurite/detail/cells/text.hpp"
#include "neurite/tabular/column.hpp"

namespace neurite::inline NEURITE_ABI {

NEURITE_API std::string Column::get_source_text(Index row) const {
  if (const std::uint32_t id = get_source_text_id(row); id > 0) return source_texts[id - 1];
  if (is_missing(row)) return {};
  return is_text() ? categories[static_cast<Index>(values[row])] : detail::format_number(values[row]);
}

NEURITE_API void Column::sort_categories() {
  if (!is_text()) return;
  std::vector<Index> order = detail::make_index_range(std::ssize(categories));
  std::ranges::sort(order, [&](Index a, Index b) { return categories[a] < categories[b]; });
  std::vector<std::string> sorted_categories;
  std::vector<double> new_indices(order.size());
  for (const Index old_index : order) {
    if (sorted_categories.empty() || sorted_categories.back() != categories[old_index])
      sorted_categories.push_back(std::move(categories[old_index]));
    new_indices[old_index] = static_cast<double>(sorted_categories.size() - 1);
  }
  categories = std::move(sorted_categories);
  for (double& value : values) {
    if (detail::is_finite(value)) value = new_indices[static_cast<Index>(value)];
  }
}

NEURITE_API Column Column::of_text(std::string name, const std::vector<std::string>& cells) {
  Column column{std::move(name)};
  for (const std::string& cell : cells) {
    column.values.push_back(cell.empty() ? missing_value : static_cast<double>(column.categories.size()));
    if (!cell.empty()) column.categories.push_back(cell);
  }
  column.sort_categories();
  return column;
}

}  // namespace neurite::inline NEURITE_ABI
