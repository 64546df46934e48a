// The parsed command line, and the commands.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// Ends the program with status 2; any other error gives 1.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Ends the program with status 130, after Ctrl-C has left requested results incomplete.
struct InterruptError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// How every report starts, by which an existing one is recognized.
inline constexpr std::string_view report_prefix =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'><meta name='viewport' "
    "content='width=device-width, initial-scale=1'>\n<title>Predicting ";

struct ReadSettings {
  std::vector<std::string> files;
  std::optional<char> separator;
  std::optional<char> decimal;
  std::optional<bool> header;
  std::vector<std::ptrdiff_t> skip_lines;
  std::vector<std::string> missing;
  std::vector<std::string> text;
  std::string encoding;
};

struct LearnerSettings {
  std::string model = "mlp";
  std::optional<std::vector<std::ptrdiff_t>> hidden;
  std::vector<std::string> activations;
  std::string trainer = "adam";
  std::optional<std::ptrdiff_t> epochs;
  std::optional<std::ptrdiff_t> batch_size;
  std::optional<double> learning_rate;
  std::optional<double> weight_decay;
  std::optional<double> dropout;
  std::optional<std::ptrdiff_t> k;
  std::string metric = "euclidean";
  std::optional<std::ptrdiff_t> centers;
  std::optional<double> width;
  std::optional<double> time_budget;
  bool exportable = false;
  std::uint64_t seed = 0;
};

struct Settings {
  ReadSettings read;
  LearnerSettings learner;
  std::string model_file;
  std::string output;
  std::string report;
  bool json = false;
  bool force = false;
  int threads = 0;

  // train
  std::vector<std::string> targets;
  std::string task;
  std::string weight;
  std::string group;
  std::string time;
  std::string date_order;
  std::vector<std::string> ignored;
  std::vector<std::string> used;
  std::vector<std::string> categorical;
  bool keep_case = false;
  std::string positive;
  std::vector<std::string> costs;
  std::optional<double> test_fraction;
  std::string split = "auto";
  int folds = 0;

  // predict
  std::vector<std::string> ids;
  bool same_dialect = false;

  // export
  std::string format;
  std::string c_name = "model";
};

void train(const Settings& settings);
void predict(const Settings& settings);
void evaluate(const Settings& settings);
void info(const Settings& settings);
void export_model(const Settings& settings);

}  // namespace cli
