// Opening the data files.
#pragma once

#include <functional>

#include <neurite/io/csv.hpp>
#include <neurite/io/model_file.hpp>
#include <neurite/tabular/schema.hpp>

#include "cli/settings.hpp"

namespace cli {

namespace nr = neurite;

/// Prints a line to standard error.
void print_message(const std::string& message);

/// Calls process_file(reader) for each file. Error messages are prefixed with the file's name.
void for_each_file(const ReadSettings& settings, const nr::CsvOptions& extra_options,
                   const std::function<void(nr::CsvReader&)>& process_file);

/// Reads all the files as one table. prepare(reader) sets the columns' types.
nr::Table read_table(const ReadSettings& settings, const nr::CsvOptions& extra_options,
                     const std::function<void(nr::CsvReader&)>& prepare);

/// Loads a model with its names in the normalization form of the data. One trained in C++ may have another.
nr::TableModel<float> load_model(const std::string& path);

/// Returns the CSV options that a model's schema implies for the files that it scores.
nr::CsvOptions make_csv_options(const nr::Schema& schema);

/// Reads the model's inputs, and if asked its targets and weights, by their saved types, and skips all other
/// columns.
void set_column_types(nr::CsvReader& reader, const nr::Schema& schema, bool with_targets);

/// Returns a note for each column on how many cells were missing, unseen or out of range.
std::vector<std::string> describe_input_counts(const nr::Schema& schema, const nr::InputCounts& counts);

}  // namespace cli
