// Signal against background, as in particle physics: rectangular cuts against networks, on weighted events.
//
// With no arguments it simulates the events. Or: signal_background FILE LABEL_COLUMN [WEIGHT_COLUMN], where the
// larger label, or the later in the alphabet, is the signal, and all other columns are inputs.
#include <print>

#include <neurite/io/csv.hpp>
#include <neurite/neurite.hpp>

#include "common/example.hpp"

namespace {

using Events = nr::LabeledData<double>;

/// The inputs are correlated one way in the signal and the other way in the background, which rectangular cuts
/// cannot separate. The weights add up to about 200 signal and 10,000 background events.
Events simulate_events(nr::Index count) {
  nr::Random random(1);
  Events events{nr::Matrix<double>(count, 4), Eigen::VectorXi(count), Eigen::VectorXd(count)};
  for (nr::Index i = 0; i < count; ++i) {
    const auto signal = static_cast<int>(i % 2);
    events.y[i] = signal;
    const double a = random.normal();
    const double b = random.normal();
    events.x(i, 0) = a + 0.7 * signal;
    events.x(i, 1) = (signal == 1 ? 0.8 : -0.5) * a + 0.6 * b + 0.5 * signal;
    events.x(i, 2) = signal == 1 ? 125 + 3 * a * b + 6 * random.normal() : 90 - 40 * std::log(1 - random.uniform());
    events.x(i, 3) = random.normal() * (signal == 1 ? 0.7 : 1.2) + 0.4 * b * b;
    events.weights[i] = random.uniform(0.5, 1.5) * (signal == 1 ? 400 : 20'000) / static_cast<double>(count);
  }
  return events;
}

Events read_events(const std::vector<std::string>& arguments) {
  const nr::Table table = nr::read_csv(arguments[0]);
  Events events{table.numbers<double>(table.names_except({arguments.begin() + 1, arguments.end()})),
                table.labels(arguments[1], table.column(arguments[1]).categories),
                Eigen::VectorXd::Ones(table.rows())};
  events.y = (events.y.array() == events.y.maxCoeff()).cast<int>();
  if (arguments.size() > 2) events.weights = table.numbers<double>({arguments[2]});
  return events;
}

/// A lower and an upper limit for each input.
struct Box {
  nr::Matrix<double> limits;

  /// Returns the minimum distance to a limit, which is negative outside.
  Eigen::VectorXd compute_margin(const nr::Matrix<double>& x) const {
    return (x.rowwise() - limits.row(0)).cwiseMin((-x).rowwise() + limits.row(1)).rowwise().minCoeff();
  }
};

/// Maximizes s / sqrt(s + b) by coordinate ascent over the limits.
Box optimize_box(const Events& events, const nr::Yields& yields) {
  constexpr double unbounded = 1e30;
  Box box{Eigen::Vector2d(-unbounded, unbounded).replicate(1, events.x.cols())};
  for (nr::Index step = 0; step < 8 * events.x.cols(); ++step) {
    const nr::Index side = step % 2;
    const nr::Index input = step / 2 % events.x.cols();
    const double sign = side == 0 ? 1 : -1;
    box.limits(side, input) = -sign * unbounded;
    const Eigen::VectorXd scores =
        (box.compute_margin(events.x).array() >= 0).select(sign * events.x.col(input), -2 * unbounded);
    box.limits(side, input) =
        sign * std::max(nr::most_significant_cut(nr::roc_curve(events.y, scores, events.weights), yields).threshold,
                        -unbounded);
  }
  return box;
}

example::Series make_output_histogram(const std::string& label, const Eigen::VectorXd& scores, const Events& events,
                                      int signal, example::Mark mark) {
  example::Series series = example::make_histogram(
      label, scores, [&](nr::Index i) { return events.y[i] == signal ? events.weights[i] : 0; }, -0.25, 1.25, 30);
  series.mark = mark;
  return series;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 2 || argc > 4) throw nr::Error("usage: signal_background [FILE LABEL_COLUMN [WEIGHT_COLUMN]]");
  const Events events = argc > 1 ? read_events({argv + 1, argv + argc}) : simulate_events(40'000);
  const nr::Split split = nr::split_rows(events, {.test_fraction = 0.5});
  const Events training = events.subset(split.training);
  const Events test = events.subset(split.test);
  const double signal = events.weights.dot(events.y.cast<double>());
  const nr::Yields yields{signal, events.weights.sum() - signal};

  example::Chart roc{"ROC curves", {"background efficiency", true}, {"signal efficiency"}};
  example::Chart learning{"Learning curves", {"epoch or iteration", true}, {"validation chi-squared", true}};
  // Each cut is chosen on the training events, and evaluated on the test events.
  const auto evaluate_cut = [&](const Eigen::VectorXd& scores, double cut) {
    const nr::RocPoint passed =
        nr::roc_curve(test.y, (scores.array() >= cut).cast<double>(), test.weights).points[1];
    const double s = passed.signal_efficiency * yields.signal;
    return std::pair(passed, s / std::sqrt(s + passed.background_efficiency * yields.background));
  };

  std::println("{:26} {:>7} {:>13} {:>9}", "method", "AUC", "s/sqrt(s+b)", "train ms");
  example::Stopwatch stopwatch;
  const auto [box_point, box_significance] = evaluate_cut(optimize_box(training, yields).compute_margin(test.x), 0);
  std::println("{:26} {:>7} {:13.2f} {:9.0f}", "rectangular cuts", "", box_significance, stopwatch.restart());

  const auto print_result = [&](const char* name, const nr::MlpClassifier& learner, const auto& trainer) {
    stopwatch.restart();
    auto model = learner.fit(training, trainer);
    const double time = stopwatch.restart();
    const double cut = nr::most_significant_cut(
                           nr::roc_curve(training.y, model.decision_function(training.x), training.weights), yields)
                           .threshold;
    const Eigen::VectorXd scores = model.decision_function(test.x);
    const nr::RocCurve curve = nr::roc_curve(test.y, scores, test.weights);
    std::println("{:26} {:7.4f} {:13.2f} {:9.0f}", name, curve.auc(), evaluate_cut(scores, cut).second, time);
    if (learner.loss == nr::Loss::chi_squared)
      learning.series.push_back(example::make_indexed_series(name, model.report().validation_loss));
    roc.series.push_back({name});
    for (const nr::RocPoint& point : curve.points) {
      if (point.background_efficiency > 1e-3)
        roc.series.back().points.push_back({point.background_efficiency, point.signal_efficiency});
    }
    return model;
  };
  const auto make_chi_squared_learner = [](const nr::HiddenLayers& hidden) {
    return nr::MlpClassifier{.hidden = hidden, .activation = nr::Tanh{}, .loss = nr::Loss::chi_squared};
  };
  print_result("stochastic, 20 units", make_chi_squared_learner({20}), nr::Sgd{.batch_size = 1, .epochs = 100});
  print_result("hybrid, 20 units", make_chi_squared_learner({20}), nr::HybridBfgs{.max_iterations = 150});
  const auto best = print_result("hybrid, 12 + 8 units", make_chi_squared_learner({12, 8}),
                                 nr::HybridBfgs{.max_iterations = 150});
  // A rare signal's cut lies among the purest events, which cross-entropy ranks better than chi-squared.
  print_result("default MLP", {}, nr::Adam{});
  roc.series.push_back(
      {"rectangular cuts", {{box_point.background_efficiency, box_point.signal_efficiency}}, example::Mark::dots});

  const std::vector<nr::KsTest> ks_tests = nr::check_overtraining(best, training, test);
  std::println("\nTraining against test outputs, Kolmogorov-Smirnov p: background {:.2f}, signal {:.2f}",
               ks_tests[0].p_value, ks_tests[1].p_value);
  const Eigen::VectorXd training_scores = best.decision_function(training.x);
  const Eigen::VectorXd test_scores = best.decision_function(test.x);
  example::Chart outputs{
      "Outputs of the two-layer network",
      {"output"},
      {"fraction of the class"},
      {make_output_histogram("signal, test", test_scores, test, 1, example::Mark::line),
       make_output_histogram("background, test", test_scores, test, 0, example::Mark::line),
       make_output_histogram("signal, training", training_scores, training, 1, example::Mark::dashes),
       make_output_histogram("background, training", training_scores, training, 0, example::Mark::dashes)}};
  example::save_svg("signal_background_learning", learning.render_svg());
  example::save_svg("signal_background_roc", roc.render_svg());
  example::save_svg("signal_background_outputs", outputs.render_svg());
} catch (const nr::Error& error) {
  std::println(stderr, "{}", error.what());
  return 1;
}
