// Tomorrow's highest temperature in Seattle. Each forecast is compared with the baseline "tomorrow equals today".
#include <print>

#include <neurite/io/csv.hpp>
#include <neurite/models/elman.hpp>
#include <neurite/neurite.hpp>

#include "common/example.hpp"

int main() {
  const auto days = nr::read_csv(example::get_data_path("seattle_weather.csv"))
                        .numbers<float>({"temp_max", "temp_min", "precipitation", "wind"});
  const auto windows = nr::LagWindows{.lags = 7, .targets = {0}}.dataset(days);
  const nr::Split split = nr::split_rows(windows);  // in time order: the test is the last year
  const auto test = windows.subset(split.test);
  const nr::Index training_day_count = days.rows() - test.rows() - 1;

  const nr::Matrix<float> today = days.col(0).segment(training_day_count, test.rows());
  const nr::Matrix<float> mlp = nr::MlpRegressor{}.fit(windows.subset(split.training)).predict(test.x);
  // The Elman network reads one day at a time, and keeps its own memory of the earlier ones.
  const auto recurrent =
      nr::Elman{.hidden = 8}.fit(days.topRows(training_day_count), days.col(0).segment(1, training_day_count));
  const nr::Matrix<float> elman = recurrent.predict(days).middleRows(training_day_count, test.rows());

  std::println("On the last {} days           RMSE   gain", test.rows());
  const auto print_result = [&](const char* name, const nr::Matrix<float>& forecast) {
    std::println("{:28} {:4.2f} C  {:4.1f}%", name, nr::rmse(test.y, forecast),
                 100 * (1 - nr::rmse(test.y, forecast) / nr::rmse(test.y, today)));
  };
  print_result("tomorrow equals today", today);
  print_result("MLP on the last 7 days", mlp);
  print_result("Elman network", elman);

  const auto take_last_days = [](const nr::Matrix<float>& values) {
    return Eigen::VectorXf(values.col(0).tail(60));
  };
  example::Chart chart{
      "The last 60 days",
      {"day"},
      {"highest temperature, C"},
      {example::make_indexed_series("measured", take_last_days(test.y)),
       example::make_indexed_series("Elman network", take_last_days(elman)),
       example::make_indexed_series("tomorrow equals today", take_last_days(today), example::Mark::dashes)}};
  example::save_svg("forecast", chart.render_svg());
}
