/// @file
/// Options for learning from a table.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "neurite/tabular/cell_format.hpp"
#include "neurite/tabular/schema.hpp"

namespace neurite::inline NEURITE_ABI {

/// How rows are assigned to the test set and to cross-validation folds.
enum class TableSplit {
  automatic,   ///< `time` for autocorrelated rows with dates, `blocks` for those without, else `stratified`.
  random,      ///< At random.
  stratified,  ///< At random, preserving the class proportions.
  blocks,      ///< Contiguous rows; of each class separately, if the classes come in runs.
  time,        ///< The latest rows are held out, and a fold is predicted only from the rows before it.
};

/// Options of TablePlan and `fit_table`. A column is given by name, in any letter case, or by number from 1.
struct TableOptions {
  std::vector<std::string> targets = {};  ///< The columns to predict: one, or for regression one or more.
  /// If unset, a single target is classified if it has text, two values, or a few recurring integers.
  std::optional<TableTask> task = {};
  std::string weight = {};  ///< A column of row weights, none negative. Rows of weight 0 are excluded.
  std::string group = {};   ///< Rows with the same value in this column stay on one side of every split.
  std::string time = {};    ///< A column of dates or numbers that orders the rows for splitting.
  std::vector<std::string> ignored = {};  ///< Columns that are never inputs.
  /// Columns that are exempt from the detection of identifiers, free text, target leakage and sentinel values.
  std::vector<std::string> used = {};
  std::vector<std::string> categorical = {};  ///< Columns whose numbers are categories rather than quantities.
  /// The value of `CsvOptions::missing` for the training file. The model stores it for reading later files.
  std::vector<std::string> missing_cells = {};
  std::vector<double> missing_codes = {};  ///< Sentinel values that are read as missing in every numeric column.
  bool keep_case = false;                  ///< Whether "Yes" and "yes" are different categories.
  /// The name of the positive class. If empty: of two classes, the larger number or a word such as "yes" or "true";
  /// otherwise the rarest class.
  std::string positive = {};
  /// The positive cost of misclassifying a row, by the name of its class; 1 for a class that is not listed. Costs
  /// change the predicted labels, and not the probabilities.
  std::map<std::string, double> costs = {};
  /// The field order of dates such as 01/03/2024, for a column in which no cell determines it.
  DateFormat date_format = DateFormat::automatic;
  TableSplit split = TableSplit::automatic;  ///< How rows are held out.
  std::uint64_t seed = 0;                    ///< The random seed of the splits and folds.
};

}  // namespace neurite::inline NEURITE_ABI
