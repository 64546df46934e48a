// Small SVG charts: charts of lines, steps and dots, and grids of shaded cells.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <string>
#include <vector>

#include <neurite/io/files.hpp>

namespace example {

/// Makes any text safe between tags and inside attributes.
inline std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped +=
        is_markup ? std::format("&#{};", int{c}) : std::string(1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  }
  return escaped;
}

inline std::string format_number(double value, int digits = 4) {
  return std::format("{:.{}g}", value + 0.0, digits);
}

/// Okabe and Ito's colors, which are distinguishable for color-blind readers.
inline constexpr std::array<const char*, 6> colors{"#0072b2", "#d55e00", "#009e73",
                                                   "#cc79a7", "#e69f00", "#56b4e9"};

inline std::string render_text(double x, double y, std::string_view text, const char* anchor = "middle",
                               const std::string& attributes = "") {
  return std::format("<text x='{}' y='{}' text-anchor='{}' {}>{}</text>\n", format_number(x), format_number(y),
                     anchor, attributes, escape_xml(text));
}

inline std::string render_document(double width, double height, const std::string& title, const std::string& body) {
  return std::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {} {}' role='img' aria-label='{}' "
      "font-family='sans-serif' font-size='13' fill='#222'>\n<rect width='100%' height='100%' "
      "fill='#fff'/>\n{}{}</svg>\n",
      width, height, escape_xml(title),
      render_text(width / 2, 20, title, "middle", "font-size='15' font-weight='bold'"), body);
}

enum class Mark { line, dashes, dots };

struct Series {
  std::string label;  // empty: a reference line, in gray
  std::vector<std::array<double, 2>> points = {};
  Mark mark = Mark::line;
};

/// Returns the values plotted against 1, 2, 3, ...
template <class Values>
Series make_indexed_series(std::string label, const Values& values, Mark mark = Mark::line) {
  Series series{std::move(label), {}, mark};
  for (const auto value : values)
    series.points.push_back({static_cast<double>(series.points.size() + 1), static_cast<double>(value)});
  return series;
}

/// Returns each bin's fraction of the total weight, as a step curve. weight(i) is that of values[i].
template <class Values, class Weight>
Series make_histogram(std::string label, const Values& values, const Weight& weight, double low, double high,
                      int bin_count = 25) {
  std::vector<double> bin_weights(bin_count);
  double total = 0;
  for (std::ptrdiff_t i = 0; i < std::ssize(values); ++i) {
    const double position = high > low ? (static_cast<double>(values[i]) - low) / (high - low) : 0;
    bin_weights[static_cast<int>(std::clamp(position * bin_count, 0.0, bin_count - 1.0))] += weight(i);
    total += weight(i);
  }
  Series steps{std::move(label)};
  for (int bin = 0; bin < bin_count && total > 0; ++bin) {
    for (const int edge : {bin, bin + 1})
      steps.points.push_back({low + (high - low) * edge / bin_count, bin_weights[bin] / total});
  }
  return steps;
}

struct Axis {
  std::string label;
  bool logarithmic = false;
  double low = HUGE_VAL;  // of the values, or of their logarithms
  double high = -HUGE_VAL;

  bool is_plottable(double value) const { return std::isfinite(value) && (!logarithmic || value > 0); }
  double transform(double value) const { return logarithmic ? std::log10(value) : value; }
  /// Returns a position from 0 to 1 along the axis, with a small margin.
  double get_relative_position(double value) const {
    return high > low ? 0.02 + 0.96 * (transform(value) - low) / (high - low) : 0.5;
  }

  void include(double value) {
    low = std::min(low, transform(value));
    high = std::max(high, transform(value));
  }

  std::vector<double> compute_ticks() const {
    if (high <= low)
      return low == high ? std::vector{logarithmic ? std::pow(10, low) : low} : std::vector<double>();
    std::vector<double> ticks;
    if (logarithmic && high - low > 0.7) {
      for (int power = static_cast<int>(std::floor(low)); power <= high;
           power += 1 + static_cast<int>(high - low) / 8) {
        for (const int leading_digit : high - low > 2.5 ? std::vector{1} : std::vector{1, 2, 5})
          ticks.push_back(leading_digit * std::pow(10, power));
      }
    } else {
      const double start = logarithmic ? std::pow(10, low) : low;
      const double span = (logarithmic ? std::pow(10, high) : high) - start;
      const double unit = std::pow(10, std::floor(std::log10(span / 3)));
      const double step = unit * (span / unit > 15 ? 5 : span / unit > 7 ? 2 : 1);
      for (int n = 0; n < 9; ++n) ticks.push_back((std::ceil(start / step - 1e-9) + n) * step);
    }
    std::erase_if(ticks,
                  [&](double tick) { return get_relative_position(tick) < 0 || get_relative_position(tick) > 1; });
    return ticks;
  }
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series = {};

  std::string render_svg() {
    for (Series& curve : series) {
      std::erase_if(curve.points,
                    [&](const auto& point) { return !x.is_plottable(point[0]) || !y.is_plottable(point[1]); });
      for (const auto& point : curve.points) {
        x.include(point[0]);
        y.include(point[1]);
      }
    }
    std::string body;
    for (const double tick : x.compute_ticks())
      body += render_grid_line(get_pixel_x(tick), top, get_pixel_x(tick), bottom) +
              render_text(get_pixel_x(tick), bottom + 17, format_number(tick, 6));
    for (const double tick : y.compute_ticks())
      body += render_grid_line(left, get_pixel_y(tick), right, get_pixel_y(tick)) +
              render_text(left - 6, get_pixel_y(tick) + 4, format_number(tick, 6), "end");
    body += render_text((left + right) / 2, bottom + 37, x.label) +
            render_text(-(top + bottom) / 2, 15, y.label, "middle", "transform='rotate(-90)'");
    int labeled_count = 0;
    for (const Series& curve : series) {
      const char* color = curve.label.empty() ? "#888" : colors[labeled_count % colors.size()];
      body += render_series(curve, color);
      if (curve.label.empty()) continue;
      const int row = labeled_count / 2;
      const double legend_x = left + 215 * (labeled_count % 2);
      ++labeled_count;
      const double legend_y = bottom + 58 + 18 * row;
      body += std::format("<path d='M{} {}h18' stroke-width='3' {}/>", legend_x, legend_y - 4,
                          format_stroke(curve, color)) +
              render_text(legend_x + 24, legend_y, curve.label, "start");
    }
    const int legend_row_count = (labeled_count + 1) / 2;
    return render_document(right + 24, bottom + 48 + 18 * legend_row_count, title, body);
  }

 private:
  static constexpr double left = 72;
  static constexpr double right = 496;
  static constexpr double top = 34;
  static constexpr double bottom = 290;

  double get_pixel_x(double value) const { return left + (right - left) * x.get_relative_position(value); }
  double get_pixel_y(double value) const { return bottom - (bottom - top) * y.get_relative_position(value); }

  static std::string render_grid_line(double x1, double y1, double x2, double y2) {
    return std::format("<path d='M{} {}L{} {}' stroke='#e4e4e4'/>", format_number(x1), format_number(y1),
                       format_number(x2), format_number(y2));
  }
  static std::string format_stroke(const Series& curve, const char* color) {
    return std::format("fill='none' stroke='{}{}", color,
                       curve.mark == Mark::dashes ? "' stroke-dasharray='5 3'" : "'");
  }

  /// Points that fall on the pixel of the one before are skipped, which keeps the file small.
  std::string render_series(const Series& curve, const char* color) const {
    std::string path;
    std::array<double, 2> previous_pixel{-9, -9};
    for (const auto& point : curve.points) {
      const std::array<double, 2> pixel{get_pixel_x(point[0]), get_pixel_y(point[1])};
      if (std::hypot(pixel[0] - previous_pixel[0], pixel[1] - previous_pixel[1]) < 0.7) continue;
      path += std::format("{}{} {}{}", path.empty() || curve.mark == Mark::dots ? "M" : "L",
                          format_number(pixel[0]), format_number(pixel[1]), curve.mark == Mark::dots ? "h0" : "");
      previous_pixel = pixel;
    }
    const char* line_style = curve.mark == Mark::dots ? "stroke-width='5' stroke-linecap='round' opacity='0.55' "
                                                      : "stroke-width='1.8' stroke-linejoin='round' ";
    return std::format("<path d='{}' {}{}/>\n", path, line_style, format_stroke(curve, color));
  }
};

/// Returns a grid of cells, darker where the matrix is higher, with a label in each if there are any.
template <class Matrix>
std::string render_heat_map(const std::string& title, const Matrix& values,
                            const std::vector<std::string>& labels = {}) {
  const double cell_size = 480 / static_cast<double>(values.cols());
  const auto low = static_cast<double>(values.minCoeff());
  const double range = std::max(static_cast<double>(values.maxCoeff()) - low, 1e-300);
  std::string body;
  for (std::ptrdiff_t cell = 0; cell < values.size(); ++cell) {
    const std::ptrdiff_t row = cell / values.cols();
    const double x = 20 + cell_size * static_cast<double>(cell % values.cols());
    const double y = 34 + cell_size * static_cast<double>(row);
    const double shade = (static_cast<double>(values(row, cell % values.cols())) - low) / range;
    body += std::format("<rect x='{}' y='{}' width='{}' height='{}' fill='{}' opacity='{}'/>", format_number(x),
                        format_number(y), format_number(cell_size), format_number(cell_size), colors[0],
                        format_number(0.05 + 0.8 * shade, 2));
    if (!labels.empty()) body += render_text(x + cell_size / 2, y + cell_size / 2 + 4, labels[cell]);
  }
  return render_document(520, 48 + cell_size * static_cast<double>(values.rows()), title, body);
}

}  // namespace example
