#include <neurite/io/model_file.hpp>

#include "cli/summary.hpp"
#include "output_files.hpp"

namespace cli {

void evaluate(const Settings& settings) {
  check_outputs(settings);
  const auto model = load_model(settings.model_file);
  const nr::Schema& schema = model.schema();
  const nr::Table table = read_table(settings.read, make_csv_options(schema),
                                     [&](nr::CsvReader& reader) { set_column_types(reader, schema, true); });
  Summary summary{.model = model, .table = table, .outcomes = nr::evaluate(model, table)};
  const nr::Index rows = std::ssize(summary.outcomes->rows);
  summary.test_rows_description =
      std::format("{}{}", rows, summary.outcomes->weights.size() > 0 ? " weighted rows" : " rows");
  summary.notes = describe_input_counts(schema, summary.outcomes->counts);
  if (rows < table.rows())
    summary.notes.push_back(std::format("rows skipped because the target is missing: {}", table.rows() - rows));
  if (!schema.weight.empty() && summary.outcomes->weights.size() == 0) {
    summary.notes.push_back(
        std::format("there is no column {} of weights, so every row counts once", nr::quote(schema.weight)));
  }
  for (const std::string& note : summary.notes) print_message("Note: " + note);
  print_summary(summary, settings);
}

}  // namespace cli
