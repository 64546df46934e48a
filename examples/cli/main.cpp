// The command-line tool: its options and its exit status.
#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>
#include <print>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "cli/flag_hints.hpp"
#include "cli/settings.hpp"
#include "text_streams.hpp"

namespace cli {
namespace {

CLI::Validator make_number_validator(const std::string& requirement, bool (*predicate)(double)) {
  return {[=](const std::string& text) {
            char* end = nullptr;
            const double value = std::strtod(text.c_str(), &end);
            return !text.empty() && *end == '\0' && std::isfinite(value) && predicate(value)
                       ? ""
                       : text + " is not " + requirement;
          },
          ""};
}

CLI::Validator require_positive() {
  return make_number_validator("a number above 0", [](double value) { return value > 0; });
}
CLI::Validator require_non_negative() {
  return make_number_validator("a number of 0 or more", [](double value) { return value >= 0; });
}
CLI::Validator require_fraction() {
  return make_number_validator("a fraction in [0, 1)", [](double value) { return value >= 0 && value < 1; });
}
CLI::IsMember require_one_of(std::vector<std::string> names) {
  return CLI::IsMember(std::move(names), CLI::ignore_case);
}

/// An option that takes one value each time, and may be given several times.
template <class Value>
CLI::Option* add_repeatable_option(CLI::App& command, const char* name, std::vector<Value>& values,
                                   const char* type, const char* help) {
  return command.add_option(name, values, help)->allow_extra_args(false)->type_name(type);
}

void add_read_options(CLI::App& command, Settings& settings) {
  ReadSettings& read = settings.read;
  command.add_option("DATA", read.files, "CSV or other delimited files, or - for standard input")
      ->required()
      ->type_name("");
  command.add_option("--threads", settings.threads, "Default: every core. Results do not depend on it")
      ->check(CLI::Range(1, 1024).description(""));
  const auto add_character_option = [&](const char* name, std::optional<char>& destination, const char* help) {
    const auto set = [&destination, name](const std::string& text) {
      const std::map<std::string, char> names{{"tab", '\t'},  {"\\t", '\t'},      {"space", ' '},
                                              {"comma", ','}, {"semicolon", ';'}, {"point", '.'}};
      if (text.size() != 1 && !names.contains(text))
        throw CLI::ValidationError(name, text + " is not one character");
      destination = text.size() == 1 ? text[0] : names.at(text);
    };
    return command.add_option_function<std::string>(name, set, help)->type_name("CHAR");
  };
  for (CLI::Option* option : {
           add_character_option("--separator", read.separator, "A character, tab, or space for runs of spaces"),
           add_character_option("--decimal", read.decimal, "The decimal mark: . or ,")
               ->check(CLI::IsMember({".", ",", "point", "comma"}).description("")),
           command.add_flag_callback(
               "--header", [&read] { read.header = true; }, "The first row names the columns"),
           command.add_flag_callback(
                      "--no-header", [&read] { read.header = false; }, "The first row is data")
               ->excludes("--header"),
           add_repeatable_option(command, "--skip-line", read.skip_lines, "N",
                                 "Skip line N, such as units or totals")
               ->delimiter(',')
               ->check(require_positive()),
           add_repeatable_option(command, "--missing", read.missing, "CELL",
                                 "Marks a missing value, as empty, NA, NaN, NULL, None and ? do"),
           add_repeatable_option(command, "--text", read.text, "COLUMN",
                                 "Read a column as text, whatever it holds"),
           command.add_option("--encoding", read.encoding, "If not UTF-8: windows-1252, UTF-16, ...")
               ->type_name("NAME"),
       }) {
    option->group("Reading the data (options that are not given are detected)");
  }
}

void add_force_flag(CLI::App& command, Settings& settings) {
  command.add_flag("--force", settings.force, "Replace an existing file even if it is of another kind");
}

void add_result_options(CLI::App& command, Settings& settings) {
  add_force_flag(command, settings);
  command.add_option("--report", settings.report, "Write a self-contained HTML report")->type_name("FILE.html");
  command.add_flag("--json", settings.json, "Print the results as JSON");
}

void add_column_options(CLI::App& train, Settings& settings) {
  for (CLI::Option* option : {
           train.add_option("--weight", settings.weight, "A column of row weights")->type_name("COLUMN"),
           add_repeatable_option(train, "--ignore", settings.ignored, "COLUMN", "Exclude a column from the inputs"),
           add_repeatable_option(train, "--use", settings.used, "COLUMN",
                                 "Use a column as an input, even if it looks like an id, free text or a leak"),
           add_repeatable_option(train, "--categorical", settings.categorical, "COLUMN",
                                 "Treat a column's numbers as categories"),
           train
               .add_option("--date-order", settings.date_order, "Whether 01/03/2024 has the day or the month first")
               ->transform(require_one_of({"dmy", "mdy"})),
           train.add_flag("--keep-case", settings.keep_case, "Yes and yes are different values"),
           train
               .add_option("--positive", settings.positive,
                           "The class that precision, recall and the ROC curve are about")
               ->type_name("CLASS"),
           add_repeatable_option(train, "--cost", settings.costs, "CLASS=COST",
                                 "The cost of misclassifying a row of that class; it changes decisions only"),
       }) {
    option->group("Columns and classes");
  }
  for (CLI::Option* option : {
           train
               .add_option("--test-fraction", settings.test_fraction,
                           "The fraction held out for the scores. Default: 0.2")
               ->check(require_fraction()),
           train
               .add_option("--split", settings.split, "Default: time or blocks for a time series, else stratified")
               ->transform(require_one_of({"auto", "random", "stratified", "blocks", "time"})),
           train.add_option("--group", settings.group, "Rows with the same value stay on one side of every split")
               ->type_name("COLUMN"),
           train.add_option("--time", settings.time, "Hold out the latest rows by this column")
               ->type_name("COLUMN"),
           train.add_option("--cv", settings.folds, "Also score by cross-validation with K folds")
               ->type_name("K")
               ->check(CLI::Range(2, 1000).description("")),
           train.add_option("--seed", settings.learner.seed, "The same seed gives the same model")
               ->check(require_non_negative()),
       }) {
    option->group("Held-out rows");
  }
}

/// An option that applies to some models is an error for the others, so that it is never silently ignored.
void add_learner_options(CLI::App& train, LearnerSettings& learner) {
  std::vector<std::pair<CLI::Option*, std::string>> models_by_option;
  const auto restrict_to_models = [&](const std::string& models, CLI::Option* option) {
    models_by_option.emplace_back(
        option->group("The model")->description(models + ": " + option->get_description()), models);
  };
  const auto set_hidden = [&learner](std::vector<std::ptrdiff_t> widths) {
    if (widths == std::vector<std::ptrdiff_t>{0}) widths.clear();
    if (std::count(widths.begin(), widths.end(), 0) > 0)
      throw CLI::ValidationError("--hidden", "0 must stand alone");
    learner.hidden = widths;
  };
  restrict_to_models("mlp", train
                                .add_option_function<std::vector<std::ptrdiff_t>>(
                                    "--hidden,--layers", set_hidden, "widths such as 64,32, or 0 for none")
                                ->delimiter(',')
                                ->allow_extra_args(false)
                                ->type_name("WIDTHS")
                                ->check(require_non_negative()));
  restrict_to_models(
      "mlp", add_repeatable_option(train, "--activation", learner.activations, "NAME", "one, or one for each layer")
                 ->delimiter(',')
                 ->transform(require_one_of({"relu", "leaky-relu", "silu", "tanh", "sigmoid", "linear"})));
  restrict_to_models("mlp", train.add_option("--trainer", learner.trainer, "default adam")
                                ->transform(require_one_of({"adam", "sgd", "bfgs", "lbfgs", "lm", "hybrid"})));
  restrict_to_models("mlp, perceptron",
                     train.add_option("--epochs", learner.epochs, "the maximum number of epochs or iterations")
                         ->check(require_positive()));
  restrict_to_models("mlp",
                     train.add_option("--batch-size", learner.batch_size, "rows for each step of adam or sgd")
                         ->check(require_positive()));
  restrict_to_models(
      "mlp",
      train.add_option("--learning-rate", learner.learning_rate, "of adam or sgd")->check(require_positive()));
  restrict_to_models("mlp",
                     train.add_option("--weight-decay", learner.weight_decay, "the strength of the L2 penalty")
                         ->check(require_non_negative()));
  restrict_to_models("mlp",
                     train.add_option("--dropout", learner.dropout, "the fraction of units dropped in training")
                         ->check(require_fraction()));
  restrict_to_models("knn",
                     train.add_option("-k,--k", learner.k, "the number of neighbors; default by leave-one-out")
                         ->check(require_positive()));
  restrict_to_models("knn", train.add_option("--metric", learner.metric, "default euclidean")
                                ->transform(require_one_of({"euclidean", "manhattan", "chebyshev", "cosine"})));
  restrict_to_models(
      "rbf", train.add_option("--centers", learner.centers, "the number of centers")->check(require_positive()));
  restrict_to_models(
      "rbf, pnn",
      train.add_option("--width", learner.width, "of the kernels, on scaled inputs")->check(require_positive()));
  restrict_to_models("auto",
                     train.add_option("--time-budget", learner.time_budget, "stop trying learners after this long")
                         ->type_name("SECONDS")
                         ->check(require_positive()));
  restrict_to_models("auto", train.add_flag("--exportable", learner.exportable, "try only what export can write"));
  train.parse_complete_callback([&learner, models_by_option] {
    for (const auto& [option, models] : models_by_option) {
      if (option->count() > 0 && models.find(learner.model) == std::string::npos)
        throw CLI::ValidationError(option->get_name(),
                                   "it is for " + models + ", but the model is " + learner.model);
    }
    if ((learner.batch_size || learner.learning_rate) && learner.trainer != "adam" && learner.trainer != "sgd") {
      throw CLI::ValidationError("--trainer", learner.trainer + " takes no batch size or learning rate");
    }
  });
}

int run(int argc, char** argv) {
  Settings settings;
  CLI::App app("Trains a model on a table, and uses it.", "neurite");
  app.set_version_flag("--version", NEURITE_VERSION);
  app.footer(
      "A COLUMN is a name in any letter case, or a number from 1.\nExit status: 0 success, 1 bad data or files, 2 "
      "bad usage, 130 incomplete after Ctrl-C.");
  app.require_subcommand(1);
  app.get_formatter()->column_width(32);
  std::map<CLI::App*, void (*)(const Settings&)> actions;
  const auto add_command = [&](const char* name, void (*action)(const Settings&), const char* help) -> CLI::App& {
    CLI::App* subcommand = actions.emplace(app.add_subcommand(name, help), action).first->first;
    if (action != train)
      subcommand->add_option("MODEL", settings.model_file, "A file that train wrote")->required()->type_name("");
    return *subcommand;
  };

  CLI::App& train_command =
      add_command("train", train, "Score a model on held-out rows, then train it on all rows and save it");
  add_repeatable_option(train_command, "--target", settings.targets, "COLUMN",
                        "What to predict; may repeat for regression")
      ->required();
  train_command.add_option("-o,--output", settings.output, "The model file to write")
      ->required()
      ->type_name("MODEL");
  train_command.add_option("--model", settings.learner.model, "Default: mlp. auto averages the best of several")
      ->transform(require_one_of({"mlp", "perceptron", "knn", "rbf", "pnn", "auto"}));
  train_command.add_option("--task", settings.task, "Default: from the target's values")
      ->transform(require_one_of({"classify", "regress"}));
  add_result_options(train_command, settings);
  add_read_options(train_command, settings);
  add_column_options(train_command, settings);
  add_learner_options(train_command, settings.learner);
  train_command.footer(
      "Example: neurite train loans.csv --target outcome -o loans.safetensors --report loans.html\nCtrl-C stops "
      "training, and saves the best weights so far.");

  CLI::App& predict_command =
      add_command("predict", predict, "Print a CSV row of predictions for each row of the data");
  add_repeatable_option(predict_command, "--id", settings.ids, "COLUMN",
                        "Copy a column to the front of the output");
  predict_command.add_flag("--same-dialect", settings.same_dialect, "Write the input's separator and decimal mark");
  add_read_options(predict_command, settings);

  CLI::App& evaluate_command = add_command("evaluate", evaluate, "Score a model on data that includes the target");
  add_result_options(evaluate_command, settings);
  add_read_options(evaluate_command, settings);

  add_command("info", info, "Describe a model and list its inputs");

  CLI::App& export_command = add_command("export", export_model, "Write a model as ONNX, or as a C header");
  export_command.add_option("--to", settings.format, "The format")
      ->required()
      ->transform(require_one_of({"onnx", "c"}));
  export_command.add_option("-o,--output", settings.output, "The file to write")->required()->type_name("FILE");
  add_force_flag(export_command, settings);
  export_command.add_option("--name", settings.c_name, "What the C names start with. Default: model");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  for (std::string* name : {&settings.weight, &settings.group, &settings.time, &settings.positive})
    *name = normalize_unicode(*name);
  for (auto* names : {&settings.targets, &settings.ignored, &settings.used, &settings.categorical, &settings.costs,
                      &settings.ids, &settings.read.text}) {
    std::ranges::transform(*names, names->begin(), normalize_unicode);
  }
#ifdef _OPENMP
  if (settings.threads > 0) omp_set_num_threads(settings.threads);
#endif
  actions.at(app.get_subcommands()[0])(settings);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::runtime_error("cannot write to standard output");
  return 0;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  try {
    return cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("neurite: there is not enough memory\n", stderr);
    return 1;
  } catch (const std::exception& error) {
    std::println(stderr, "neurite: {}", error.what());
    if (const auto* library_error = dynamic_cast<const neurite::Error*>(&error)) {
      for (const neurite::OptionHint& hint : library_error->get_details().hints) cli::print_flag_hint(hint);
    }
    if (dynamic_cast<const cli::InterruptError*>(&error) != nullptr) return 130;
    return dynamic_cast<const cli::UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
