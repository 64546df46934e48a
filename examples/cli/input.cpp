#include <print>
#include <set>

#include "cli/input.hpp"
#include "text_streams.hpp"

#include <iostream>

namespace cli {
using nr::quote;

void print_message(const std::string& message) { std::println(stderr, "{}", message); }

void for_each_file(const ReadSettings& settings, const nr::CsvOptions& extra_options,
                   const std::function<void(nr::CsvReader&)>& process_file) {
  nr::CsvOptions options{settings.separator,
                         settings.decimal,
                         settings.header ? settings.header : extra_options.header,
                         settings.skip_lines,
                         settings.missing,
                         settings.text,
                         extra_options.source_text_columns};
  options.missing.insert(options.missing.end(), extra_options.missing.begin(), extra_options.missing.end());
  options.normalize_text = normalize_unicode;
  for (const std::string& file : settings.files) {
    const std::string name = file == "-" ? "standard input" : file;
    try {
      GzipBuffer buffer(file);
      std::istream bytes(&buffer);
      bytes.exceptions(std::ios::badbit);  // else the streams swallow their buffers' errors
      std::optional<TranscodingBuffer> transcoder;
      std::istream text(settings.encoding.empty() ? bytes.rdbuf() : &transcoder.emplace(bytes, settings.encoding));
      text.exceptions(std::ios::badbit);
      nr::CsvReader reader(text, options);
      reader.set_file_name(name);
      for (const std::string& note : reader.notes()) print_message(std::format("{}: {}", name, note));
      process_file(reader);
    } catch (const nr::Error& error) {
      if (error.get_details().file == name) throw;
      throw nr::Error(std::format("{}: {}", name, error.what()), error.get_details());
    }
  }
}

nr::Table read_table(const ReadSettings& settings, const nr::CsvOptions& extra_options,
                     const std::function<void(nr::CsvReader&)>& prepare) {
  std::optional<nr::Table> table;
  for_each_file(settings, extra_options, [&](nr::CsvReader& reader) {
    prepare(reader);
    nr::Table file_table = reader.read();
    file_table.check_no_total_rows();
    if (table) return table->append(file_table);
    table = std::move(file_table);
  });
  if (!table || table->rows() == 0) throw nr::Error("the data has a header, but no rows");
  return std::move(*table);
}

nr::TableModel<float> load_model(const std::string& path) {
  const auto model = nr::load<nr::TableModel<float>>(path);
  nr::Schema schema = model.schema();
  const auto normalize = [](std::string& name) { name = normalize_unicode(name); };
  const auto normalize_categories = [&](nr::Categories& categories) {
    std::vector<std::string> names = categories.names();
    std::set<std::string> used_names(names.begin(), names.end());
    for (std::string& name : names) {
      if (used_names.insert(normalize_unicode(name)).second) normalize(name);
    }
    categories = {std::move(names), categories.numbers(), categories.is_case_sensitive()};
  };
  std::ranges::for_each(schema.columns, normalize);
  std::ranges::for_each(schema.targets, normalize);
  normalize(schema.weight);
  normalize_categories(schema.classes);
  for (nr::InputColumn& column : schema.target_columns) normalize(column.name);
  for (nr::InputColumn& input : schema.inputs) {
    normalize(input.name);
    normalize_categories(input.categories);
  }
  return {std::move(schema), model.inner()};
}

nr::CsvOptions make_csv_options(const nr::Schema& schema) {
  // A row of only text could be mistaken for a header.
  const bool has_only_text_inputs =
      std::all_of(schema.inputs.begin(), schema.inputs.end(), std::mem_fn(&nr::InputColumn::has_text_categories));
  return {.header = has_only_text_inputs && !schema.has_header ? std::optional(false) : std::nullopt,
          .missing = schema.missing_cells};
}

void set_column_types(nr::CsvReader& reader, const nr::Schema& schema, bool with_targets) {
  const nr::NameIndex index(schema.resolve_column_names(reader.names(), reader.get_dialect().header));
  for (nr::Index j = 0; j < std::ssize(index.names()); ++j) reader.skip_column(j, index.names()[j]);
  const auto set_format = [&](const nr::InputColumn& input) {
    if (const nr::Index j = index.find(input.name); j >= 0) {
      reader.set_column(j, input.name,
                        input.is_categorical() ? nr::CellFormat{.type = nr::ValueType::text} : input.format);
    }
  };
  std::ranges::for_each(schema.inputs, set_format);
  if (!with_targets) return;
  for (nr::Index k = 0; k < std::ssize(schema.targets); ++k) set_format(schema.get_target_column(k));
  if (!schema.weight.empty()) set_format({schema.weight});
}

std::vector<std::string> describe_input_counts(const nr::Schema& schema, const nr::InputCounts& counts) {
  std::vector<std::string> notes;
  for (std::size_t j = 0; j < counts.missing.size(); ++j) {
    const auto add_note = [&](nr::Index count, const char* description) {
      if (count > 0)
        notes.push_back(std::format("column {}: {}{}{}", quote(schema.inputs[j].name), count,
                                    count == 1 ? " cell " : " cells ", description));
    };
    add_note(counts.missing[j], "missing");
    add_note(counts.unseen[j], "with a category unseen in training");
    add_note(counts.out_of_range[j], "far outside the training range");
  }
  return notes;
}

}  // namespace cli
