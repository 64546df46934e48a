// Any bytes as CSV either give a table, the same whole as in parts, or throw nr::Error. So does planning on that
// table.
#include <ranges>
#include <sstream>

#include <neurite/io/csv.hpp>
#include <neurite/tabular/table_plan.hpp>

namespace nr = neurite;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  const std::string text(reinterpret_cast<const char*>(bytes), size);
  nr::CsvOptions options;
  if (size % 8 == 1) options = {.decimal = ',', .header = true, .skip_lines = {2}, .missing = {"-9"}};
  if (size % 8 == 2) options = {.separator = ' ', .header = false, .source_text_columns = {"1"}};
  if (size % 8 == 3) options.all_text = true;
  std::istringstream full(text);
  const nr::Table table = nr::read_csv(full, options);

  std::istringstream again(text);
  nr::CsvReader reader(again, options);
  nr::Index first_row = 0;
  for (nr::Table part = reader.read(7); part.rows() > 0; part = reader.read(7)) {
    if (part.names() != table.names() || first_row + part.rows() > table.rows()) std::abort();
    for (const auto& [whole_column, column] : std::views::zip(table.columns(), part.columns())) {
      for (nr::Index row = 0; row < part.rows(); ++row) {
        if (column.is_missing(row) != whole_column.is_missing(first_row + row)) std::abort();
        if (column.is_missing(row)) continue;
        const bool is_equal = column.is_text() ? column.text(row) == whole_column.text(first_row + row)
                                               : column.values[row] == whole_column.values[first_row + row];
        if (!is_equal || column.is_text() != whole_column.is_text()) std::abort();
      }
    }
    first_row += part.rows();
  }
  if (first_row != table.rows()) std::abort();

  const nr::TablePlan plan(table, {.targets = {table.names().back()}});
  const nr::Schema schema = plan.schema(plan.split(0.25).training);
  plan.leaks(plan.rows());
  const nr::Matrix<double> raw = nr::Schema::read_raw_values(schema.make_readers(table), plan.rows());
  nr::Matrix<float> features(raw.rows(), schema.feature_count());
  schema.encode(nr::detail::make_view(raw), nr::detail::make_view(features));
  if (!features.allFinite()) std::abort();
  return 0;
} catch (const nr::Error&) {
  return 0;
}
