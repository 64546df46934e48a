// Learns the normal vibration of a simulated machine with a Kohonen map, and warns when a bearing starts to wear.
#include <print>

#include <complex>

#include <neurite/models/kohonen.hpp>

#include "common/example.hpp"

namespace {

constexpr int band_count = 12;

/// The log amplitude in each band of one second's vibration. The load varies freely; wear adds a high tone and
/// noise.
Eigen::RowVectorXf simulate_spectrum(double wear, nr::Random& random) {
  constexpr int sample_count = 512;
  constexpr double radians_per_sample = 2 * std::numbers::pi / sample_count;
  const double load = random.uniform(0.3, 1);
  std::array<std::complex<double>, band_count> coefficients{};
  for (int t = 0; t < sample_count; ++t) {
    const double shaft = load * std::sin(radians_per_sample * 10 * t) +
                         0.5 * load * load * std::sin(radians_per_sample * 20 * t) +
                         0.2 * (1.3 - load) * std::sin(radians_per_sample * 50 * t);
    const double value =
        shaft +
        wear * (0.3 * std::sin(radians_per_sample * 90 * t) + 0.2 * std::sin(radians_per_sample * 110 * t)) +
        0.1 * (1 + wear) * random.normal();
    for (int band = 0; band < band_count; ++band)
      coefficients[band] += value * std::polar(2.0 / sample_count, radians_per_sample * 10 * (band + 1) * t);
  }
  return Eigen::RowVectorXf::NullaryExpr(band_count, [&](nr::Index band) {
    return static_cast<float>(std::log(std::abs(coefficients[band]) + 0.02));
  });
}

}  // namespace

int main() {
  nr::Random random(1);
  nr::Matrix<float> healthy(1500, band_count);
  for (auto row : healthy.rowwise()) row = simulate_spectrum(0, random);
  const auto map = nr::KohonenMap{.grid = {8, 8}}.fit(healthy.topRows(1000));

  // The threshold comes from healthy rows that the map has not seen.
  const float threshold = map.distances(healthy.bottomRows(500)).maxCoeff();
  auto predictor = map.predictor();
  std::vector<float> distances;
  int consecutive_count = 0;
  int alarm_hour = 0;
  constexpr int wear_start_hour = 300;
  for (int hour = 1; hour <= 600; ++hour) {
    distances.push_back(predictor(simulate_spectrum(std::max(hour - wear_start_hour, 0) / 600.0, random))[1]);
    consecutive_count = distances.back() > threshold ? consecutive_count + 1 : 0;
    if (consecutive_count == 3 && alarm_hour == 0) alarm_hour = hour;
  }
  std::println("Wear starts at hour {}. Three readings in a row pass the limit of {:.2f} at hour {}.",
               wear_start_hour, static_cast<double>(threshold), alarm_hour);
  example::Chart chart{"Distance from normal vibration",
                       {"hour"},
                       {"distance to the nearest unit"},
                       {example::make_indexed_series("reading", distances),
                        example::make_indexed_series("limit", std::vector<float>(distances.size(), threshold),
                                                     example::Mark::dashes)}};
  example::save_svg("condition_monitoring", chart.render_svg());
}
