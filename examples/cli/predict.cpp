#include <neurite/io/model_file.hpp>
#include <neurite/tabular/cell_parsing.hpp>

#include "cli/summary.hpp"

namespace cli {
namespace {

/// Builds rows of CSV.
class CsvWriter {
 public:
  explicit CsvWriter(const nr::CsvDialect& dialect) : dialect_(dialect) {}

  /// Text that a spreadsheet would run as a formula gets an apostrophe in front. A number, or a sign alone, is no
  /// formula.
  std::string escape_cell(std::string text) const {
    const bool starts_formula =
        text.size() > 1 && std::string_view("=+-@\t\r\n").find(text[0]) != std::string_view::npos;
    if (starts_formula && !nr::is_numeric_cell(text)) text.insert(0, "'");
    if (text.find_first_of(std::string(",;\t\"\r\n") + dialect_.separator) == std::string::npos &&
        (!text.empty() || dialect_.separator != ' '))
      return text;
    std::string quoted = "\"";
    for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
  }

  void add(std::string_view escaped_cell) { text_.append(escaped_cell) += dialect_.separator; }

  template <nr::Real T>
  void add(T number) {
    std::array<char, 32> digits{};
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    const std::string_view text(digits.data(), end - digits.data());
    if (dialect_.decimal != '.') std::replace(digits.data(), end, '.', dialect_.decimal);
    if (dialect_.decimal == dialect_.separator) return add(escape_cell(std::string(text)));
    add(text);
  }

  void end_row() { text_.back() = '\n'; }

  void flush() {
    if (std::fwrite(text_.data(), 1, text_.size(), stdout) != text_.size())
      throw std::runtime_error("cannot write to standard output");
    text_.clear();
  }

 private:
  nr::CsvDialect dialect_;
  std::string text_;
};

/// Rounds a value to the digits that a float model resolves, which is about a millionth of the target's spread.
double round_to_resolution(double value, double spread) {
  const int decimal_places = 6 - static_cast<int>(std::floor(std::log10(spread)));
  if (std::abs(decimal_places) > 22) return value;  // 10^22 is the largest exact power
  const double unit = std::pow(10.0, std::abs(decimal_places));
  return 0.0 + (decimal_places >= 0 ? std::round(value * unit) / unit : std::round(value / unit) * unit);
}

void write_rows(CsvWriter& writer, const nr::Schema& schema, const nr::Matrix<double>& predictions,
                const nr::CsvReader& reader, nr::Index id_count) {
  std::vector<std::string> labels;
  labels.reserve(schema.classes.size());
  for (const std::string& name : schema.classes.names()) labels.push_back(writer.escape_cell(name));
  const Eigen::VectorXi decisions =
      labels.empty() ? Eigen::VectorXi() : schema.select_min_cost_classes(predictions);
  for (nr::Index i = 0; i < predictions.rows(); ++i) {
    for (nr::Index n = 0; n < id_count; ++n) writer.add(writer.escape_cell(reader.get_copied_cells(n)[i]));
    if (!labels.empty()) writer.add(labels[decisions[i]]);
    for (nr::Index k = 0; k < predictions.cols(); ++k) {
      if (labels.empty()) {
        writer.add(round_to_resolution(predictions(i, k), schema.target_spreads[k]));
      } else {
        writer.add(static_cast<float>(predictions(i, k)));
      }
    }
    writer.end_row();
  }
}

}  // namespace

void predict(const Settings& settings) {
  const auto model = load_model(settings.model_file);
  const nr::Schema& schema = model.schema();
  std::optional<CsvWriter> writer;
  nr::InputCounts counts;
  for_each_file(settings.read, make_csv_options(schema), [&](nr::CsvReader& reader) {
    set_column_types(reader, schema, false);
    const nr::NameIndex index(schema.resolve_column_names(reader.names(), reader.get_dialect().header));
    for (const std::string& id : settings.ids) reader.copy_column(index.get_index(id));
    if (!writer) {
      writer.emplace(settings.same_dialect ? reader.get_dialect() : nr::CsvDialect{});
      for (const std::string& id : settings.ids)
        writer->add(writer->escape_cell(index.names()[index.get_index(id)]));
      for (const std::string& target : schema.targets)
        writer->add(writer->escape_cell(schema.targets.size() == 1 ? "prediction" : "prediction_" + target));
      for (const std::string& name : model.classes()) writer->add(writer->escape_cell("p_" + name));
      writer->end_row();
    }
    // The chunk size bounds the memory, whatever the number of rows and columns.
    constexpr nr::Index max_chunk_cells = 1'000'000;
    constexpr nr::Index max_chunk_rows = 16'384;
    const nr::Index chunk_row_count = std::clamp<nr::Index>(
        max_chunk_cells / (std::ssize(reader.names()) + schema.output_count()), 1, max_chunk_rows);
    for (nr::Index row_count = chunk_row_count; row_count == chunk_row_count;) {
      const nr::Table chunk = reader.read(chunk_row_count);
      row_count = chunk.rows();
      write_rows(*writer, schema, model.predict_outputs(chunk, &counts), reader, std::ssize(settings.ids));
      writer->flush();
    }
  });
  for (const std::string& note : describe_input_counts(schema, counts)) print_message("Note: " + note);
}

}  // namespace cli
