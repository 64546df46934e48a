/// @file
/// The two-dimensional grid of a Kohonen map's units.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/throw_error.hpp"

namespace neurite::inline NEURITE_ABI {

/// The lattice of a MapGrid.
enum class GridShape {
  rectangular,  ///< An interior unit has four neighbors.
  hexagonal,    ///< An interior unit has six neighbors; odd rows are shifted right by half the spacing.
};

/// The layout of a Kohonen map. Units are indexed in row-major order, and neighbors are at distance 1.
struct MapGrid {
  static constexpr Index max_units = Index{1} << 16U;  ///< The limit on `rows * columns`.

  Index rows = 10;                           ///< The height of the grid, at least 1.
  Index columns = 10;                        ///< The width of the grid, at least 1.
  GridShape shape = GridShape::rectangular;  ///< The lattice.

  /// Returns the number of units.
  Index unit_count() const { return rows * columns; }

  /// Returns the coordinates (x, y) of `unit`. Unit 0 is at the origin.
  std::array<double, 2> get_position(Index unit) const {
    const Index row = unit / columns;
    const auto x = static_cast<double>(unit % columns);
    if (shape == GridShape::rectangular) return {x, static_cast<double>(row)};
    return {x + (row % 2 == 1 ? 0.5 : 0), static_cast<double>(row) * std::numbers::sqrt3 / 2};
  }

  /// Returns the Euclidean distance between the positions of units `a` and `b`.
  double distance(Index a, Index b) const {
    return std::hypot(get_position(a)[0] - get_position(b)[0], get_position(a)[1] - get_position(b)[1]);
  }

  /// Returns the units at distance 1 from `unit`, in ascending order.
  std::vector<Index> get_neighbors(Index unit) const {
    constexpr double distance_limit = 1.1;  // 1, with a margin for rounding
    const Index first = std::max<Index>(unit - columns - 1, 0);
    const Index end = std::min(unit + columns + 2, unit_count());
    std::vector<Index> result;
    for (Index other = first; other < end; ++other) {
      if (other != unit && distance(unit, other) < distance_limit) result.push_back(other);
    }
    return result;
  }

  /// Returns whether units `a` and `b` are equal, are neighbors, or are diagonally adjacent in a rectangular grid.
  bool are_adjacent(Index a, Index b) const {
    constexpr double distance_limit = 1.5;  // above sqrt(2), and below a hexagonal grid's next distance, sqrt(3)
    return distance(a, b) < distance_limit;
  }

  /// Checks the size of the grid.
  /// @throws Error if `rows` or `columns` is below 1, or there are more than `max_units` units.
  void validate() const {
    detail::check_at_least("grid.rows", rows, 1);
    detail::check_at_least("grid.columns", columns, 1);
    if (rows > max_units / columns) {
      detail::throw_detailed_error({.parameter = "grid"}, "grid is {} x {}; expected at most {} units", rows,
                                   columns, max_units);
    }
  }
};

}  // namespace neurite::inline NEURITE_ABI
