// The report: one HTML page with no script and no outside file. All of the user's text passes through `escape_xml`.

#include "cli/summary.hpp"
#include "common/svg.hpp"

namespace cli {
namespace {

using example::Chart;
using example::escape_xml;
using example::format_number;
using example::Mark;

// Limits that keep the page legible and small.
constexpr nr::Index max_shown_classes = 40;
constexpr nr::Index max_shown_targets = 6;
constexpr nr::Index max_scatter_points = 1500;
constexpr std::size_t max_label_bytes = 20;

/// Returns min(count, max_count) evenly spaced indices below `count`.
std::vector<nr::Index> select_evenly_spaced(nr::Index count, nr::Index max_count) {
  std::vector<nr::Index> indices(std::min(count, max_count));
  for (nr::Index i = 0; i < std::ssize(indices); ++i) indices[i] = i * count / std::ssize(indices);
  return indices;
}

constexpr const char* style = R"(
body { font: 16px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 68rem; margin: auto; padding: 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin-bottom: .2rem; }
h2 { font-size: 1.1rem; margin: 0 0 .4rem; }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 2rem; margin-top: 1.5rem; }
make_section { min-width: 0; overflow-x: auto; }
make_section p { color: #555; font-size: .9rem; margin: .3rem 0; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .5rem; border-bottom: 1px solid #ddd; text-align: right; overflow-wrap: break-word; max-width: 16rem; }
th:first-child, .words th, .words td { text-align: left; }
tr + tr th { font-weight: normal; }
render_svg { width: 100%; height: auto; }
.bar { background: #0072b2; height: .8rem; }
.warning { background: #fff3e0; border-left: 4px solid #d55e00; padding: .5rem .8rem; }
)";

std::string make_section(const std::string& title, const std::string& description, const std::string& body) {
  return std::format("<section><h2>{}</h2>{}{}</section>\n", escape_xml(title),
                     description.empty() ? "" : std::format("<p>{}</p>", escape_xml(description)), body);
}

std::string make_chart_section(Chart chart) { return std::format("<section>{}</section>\n", chart.render_svg()); }

/// get_attributes(i, j) returns extra attributes for a cell's tag.
std::string make_html_table(const TextTable& table, const char* css_class = "",
                            const std::function<std::string(std::size_t, std::size_t)>& get_attributes = {}) {
  std::string html = std::format("<table class='{}'>", css_class);
  for (std::size_t i = 0; i < table.size(); ++i) {
    html += "<tr>";
    for (std::size_t j = 0; j < table[i].size(); ++j) {
      const bool is_heading = i == 0 || j == 0;
      html += std::format("{}{}>{}{}", is_heading ? "<th" : "<td",
                          get_attributes && !is_heading ? get_attributes(i, j) : "", escape_xml(table[i][j]),
                          is_heading ? "</th>" : "</td>");
    }
    html += "</tr>\n";
  }
  return html + "</table>";
}

std::string make_confusion_section(const nr::Schema& schema, const nr::EvaluationResult& outcomes) {
  const nr::ConfusionMatrix confusion = nr::confusion_matrix(
      outcomes.labels(), schema.select_min_cost_classes(outcomes.predictions), outcomes.weights);
  const nr::Index shown_class_count = std::min<nr::Index>(confusion.classes.size(), max_shown_classes);
  TextTable table{{""}};
  for (nr::Index i = 0; i < shown_class_count; ++i) {
    table[0].push_back(schema.classes.names()[confusion.classes[i]]);
    table.push_back({table[0].back()});
    for (nr::Index j = 0; j < shown_class_count; ++j)
      table.back().push_back(format_number(confusion.counts(i, j), outcomes.weights.size() > 0 ? 4 : 12));
  }
  const auto get_shading = [&](std::size_t i, std::size_t j) {
    const auto row = confusion.counts.row(static_cast<nr::Index>(i) - 1);
    return std::format(" style='background: rgb(0 114 178 / {})'",
                       format_number(row.sum() > 0 ? 0.45 * row[static_cast<nr::Index>(j) - 1] / row.sum() : 0, 2));
  };
  return make_section("Confusion matrix",
                      std::format("A row for each true class, a column for each decision.{}",
                                  shown_class_count < confusion.classes.size()
                                      ? std::format(" The first {} classes.", max_shown_classes)
                                      : ""),
                      make_html_table(table, "", get_shading));
}

std::string make_classification_sections(const nr::Schema& schema, const nr::EvaluationResult& outcomes) {
  std::string html = make_confusion_section(schema, outcomes);
  const std::optional<nr::RocCurve> curve = outcomes.compute_roc_curve(schema);
  if (!curve) return html;
  const std::string name = nr::quote(schema.classes.names()[schema.positive], max_label_bytes);
  Chart roc{std::format("ROC curve of {}", name),
            {"false positive rate"},
            {"true positive rate"},
            {{"", {{0, 0}, {1, 1}}, Mark::dashes}, {std::format("AUC {}", format_number(curve->auc()))}}};
  for (const nr::RocPoint& point : curve->points)
    roc.series[1].points.push_back({point.background_efficiency, point.signal_efficiency});
  const Eigen::VectorXd probabilities = outcomes.predictions.col(schema.positive);
  const auto make_output_histogram = [&](const std::string& label, bool positive) {
    const auto weight = [&](nr::Index i) {
      return (outcomes.targets(i, 0) == static_cast<double>(schema.positive)) != positive ? 0
             : outcomes.weights.size() > 0                                                ? outcomes.weights[i]
                                                                                          : 1;
    };
    return example::make_histogram(label, probabilities, weight, 0, 1, 20);
  };
  return html + make_chart_section(roc) +
         make_chart_section({"Output distributions",
                             {std::format("probability of {}", name)},
                             {"fraction of the rows"},
                             {make_output_histogram(std::format("truly {}", name), true),
                              make_output_histogram("the others", false)}});
}

std::string make_residual_sections(const nr::Schema& schema, const nr::EvaluationResult& outcomes) {
  std::string html;
  for (nr::Index k = 0; k < std::min<nr::Index>(schema.output_count(), max_shown_targets); ++k) {
    const Eigen::VectorXd predicted = outcomes.predictions.col(k);
    const Eigen::VectorXd residuals = outcomes.targets.col(k) - predicted;
    const std::string name = nr::quote(schema.targets[k], max_label_bytes);
    Chart scatter{
        std::format("Residuals of {}", name),
        {"predicted"},
        {"true minus predicted"},
        {{"", {{predicted.minCoeff(), 0}, {predicted.maxCoeff(), 0}}, Mark::dashes}, {"a row", {}, Mark::dots}}};
    for (const nr::Index i : select_evenly_spaced(predicted.size(), max_scatter_points))
      scatter.series[1].points.push_back({predicted[i], residuals[i]});
    const auto distribution = example::make_histogram(
        "all rows", residuals, [](nr::Index /*row*/) { return 1.0; }, residuals.minCoeff(), residuals.maxCoeff());
    html += make_chart_section(scatter) + make_chart_section({std::format("Spread of the residuals of {}", name),
                                                              {"true minus predicted"},
                                                              {"fraction of the rows"},
                                                              {distribution}});
  }
  return html;
}

std::string make_importance_section(const Summary& summary, const nr::EvaluationResult& outcomes) {
  const nr::Schema& schema = summary.model.schema();
  // The work grows with rows times inputs, so a wide table gets fewer rows and repeats.
  const nr::Index input_count = std::ssize(schema.inputs);
  constexpr nr::Index max_cell_count = 100'000;
  constexpr nr::Index max_cell_count_for_repeats = 20'000;
  constexpr nr::Index min_row_count = 20;
  std::vector<nr::Index> rows =
      select_evenly_spaced(std::ssize(outcomes.rows), std::max(max_cell_count / input_count, min_row_count));
  for (nr::Index& row : rows) row = outcomes.rows[row];
  constexpr nr::Index shown_count = 12;
  const std::vector<nr::InputImportance> ranking = nr::find_important_inputs(
      summary.model, summary.table, rows, shown_count,
      {.repeat_count = input_count * std::ssize(rows) > max_cell_count_for_repeats ? 1 : 5});
  std::string html = "<table><tr><th>input</th><th></th><th>change</th></tr>";
  for (const auto& [input_index, drops] : ranking) {
    const double fraction = drops.mean() > 0 ? drops.mean() / ranking[0].drops.mean() : 0;
    html += std::format(
        "<tr><th>{}</th><td style='width: 35%'><div class='bar' style='width: {}%'></div></td><td>{}</td></tr>\n",
        escape_xml(schema.inputs[input_index].name), format_number(100 * fraction, 3),
        format_number(drops.mean(), 2));
  }
  return make_section("The inputs that matter most",
                      std::format("How far {} when a column is shuffled.",
                                  schema.task() == nr::TableTask::classify ? "the log loss rises" : "R^2 falls"),
                      html + "</table>");
}

}  // namespace

std::string make_html_report(const Summary& summary) {
  const nr::Schema& schema = summary.model.schema();
  const std::string targets = escape_xml(nr::format_list(schema.targets));
  std::string html =
      std::format("{}{}</title><style>{}</style></head><body>\n<h1>Predicting {}</h1><p>{}{}.</p>\n", report_prefix,
                  targets, style, targets, escape_xml(describe_model(summary.model)),
                  summary.training_rows > 0 ? std::format(". Trained on {} rows", summary.training_rows) : "");
  for (const std::string& warning : summary.warnings)
    html += std::format("<p class='warning'>Warning: {}</p>\n", escape_xml(warning));
  html += "<main>\n";
  if (summary.outcomes) {
    html += make_section("Scores",
                         std::format("On {}. The baseline ignores the inputs.", summary.test_rows_description),
                         make_html_table(make_score_table(summary)));
    html += schema.task() == nr::TableTask::classify ? make_classification_sections(schema, *summary.outcomes)
                                                     : make_residual_sections(schema, *summary.outcomes);
    html += make_importance_section(summary, *summary.outcomes);
  } else {
    html += make_section("Scores", "No rows were held out, so there are none.", "");
  }
  if (!summary.split.empty()) {
    html += make_section(
        "Split", "",
        std::format("<p>{}: {}.</p><p>This page describes the model trained on {} rows. The saved model was "
                    "trained on {}.</p>",
                    summary.split, escape_xml(summary.split_reason), summary.training_rows,
                    summary.saved_model_rows));
  }
  if (!summary.folds.empty())
    html += make_section("Cross-validation", "", make_html_table(make_fold_table(summary)));
  if (!get_ranking(summary.model).empty())
    html += make_section("Ranking", "By cross-validation within the training rows.",
                         make_html_table(make_ranking_table(summary.model)));
  if (const nr::TrainingReport* report = find_training_report(summary.model)) {
    Chart curve{std::format("Learning curve; epoch {} was kept", report->best_epoch),
                {"epoch"},
                {"loss"},
                {example::make_indexed_series("training", report->training_loss)}};
    if (!report->validation_loss.empty())
      curve.series.push_back(example::make_indexed_series("validation", report->validation_loss));
    html += make_chart_section(curve);
  }
  std::string notes;
  for (const std::string& note : summary.notes) notes += std::format("<li>{}</li>", escape_xml(note));
  if (!notes.empty()) html += make_section("Notes", "", std::format("<ul>{}</ul>", notes));
  TextTable columns{{"column", "role"}};
  for (std::size_t j = 0; j < summary.roles.size(); ++j) columns.push_back({schema.columns[j], summary.roles[j]});
  if (columns.size() > 1)
    html += make_section(
        "Columns", "",
        std::format("{}<summary>All {}</summary>{}</details>", columns.size() > 16 ? "<details>" : "<details open>",
                    summary.roles.size(), make_html_table(columns, "words")));
  return html + "</main></body></html>\n";
}

}  // namespace cli
