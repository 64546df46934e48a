// The commands that only read a model: info and export.
#include <fstream>
#include <print>
#include <sstream>

#include <neurite/io/c_export.hpp>
#include <neurite/io/model_file.hpp>
#include <neurite/io/onnx.hpp>

#include "cli/summary.hpp"
#include "output_files.hpp"

namespace cli {
namespace {

std::string quote_in_full(const std::string& text) { return nr::quote(text, text.size()); }

std::string format_indexed_names(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t n = 0; n < names.size(); ++n)
    text += std::format("{}{} = {}", n > 0 ? ", " : "", n, quote_in_full(names[n]));
  return text;
}

std::string describe_quantity(const nr::CellFormat& format) {
  if (format.type == nr::ValueType::date) return "date, as seconds since 1970";
  if (format.type == nr::ValueType::duration) return "duration, as seconds";
  if (format.unit == "%") return "percentage, as a fraction";
  return format.unit.value_or("").empty() ? "number" : "number in " + quote_in_full(format.unit.value_or(""));
}

std::string describe_table_model(const Model& model) {
  const nr::Schema& schema = model.schema();
  std::string text = std::format("Task: {}\nTarget: {}\nModel: {}\n", get_task_name(schema),
                                 nr::format_list(schema.targets, schema.targets.size()), describe_model(model));
  if (const nr::TrainingReport* report = find_training_report(model);
      report != nullptr && get_ranking(model).empty()) {
    text += std::format("Training: {} after {} epochs; epoch {} was kept\n", nr::to_string(report->stop_reason),
                        report->epochs, report->best_epoch);
  }
  if (model.task() == nr::TableTask::classify)
    text += std::format("Classes: {}\nPositive class: {}\n", format_indexed_names(model.classes()),
                        quote_in_full(model.classes()[schema.positive]));
  for (std::size_t k = 0; k < schema.costs.size(); ++k)
    text += std::format("Cost of missing {}: {}\n", quote_in_full(model.classes()[k]), schema.costs[k]);
  if (!schema.weight.empty()) text += std::format("Row weights: {}\n", quote_in_full(schema.weight));
  text += "Inputs, in the order in which an exported model takes them:\n";
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    const nr::InputColumn& input = schema.inputs[j];
    text += std::format("  {} {}: {}", j, quote_in_full(input.name),
                        input.is_categorical() ? "category, " + format_indexed_names(input.categories.names())
                                               : describe_quantity(input.format));
    for (const double code : input.missing_codes) text += std::format("; {} means missing", code);
    text += "\n";
  }
  return text;
}

/// open_source() returns the model file as a path, or as a stream at its start.
void print_model_info(const auto& open_source) {
  const nr::ModelFileInfo file_info = nr::read_model_info(open_source());
  if (file_info.kind != "table" || file_info.scalar != "F32") {
    std::println("A model of the kind {} in {}, saved from C++. Its tensors:", quote_in_full(file_info.kind),
                 quote_in_full(file_info.scalar));
    for (const auto& [name, shape] : file_info.tensor_shapes) std::println("  {} {}", quote_in_full(name), shape);
    return;
  }
  const auto model = nr::load<Model>(open_source());
  std::print("{}", describe_table_model(model));
  if (get_ranking(model).empty()) return;
  std::println("Ranking:");
  print_table(stdout, make_ranking_table(model));
}

}  // namespace

void info(const Settings& settings) {
  const std::filesystem::path path = settings.model_file;
  if (!std::filesystem::is_fifo(path)) return print_model_info([&]() -> const auto& { return path; });
  std::stringstream bytes;  // a pipe can be read only once
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  print_model_info([&]() -> std::istream& { return bytes.seekg(0); });
}

void export_model(const Settings& settings) {
  check_outputs(settings);
  const auto model = nr::load<Model>(settings.model_file);
  if (settings.format == "c") {
    nr::export_c(model, settings.output, settings.c_name);
  } else {
    nr::export_onnx(model, settings.output);
  }
  print_message("Saved: " + settings.output);
}

}  // namespace cli
