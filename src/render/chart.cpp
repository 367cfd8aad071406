#include "render/chart.h"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "render/surface.h"

namespace texelnet::render {
namespace {

constexpr float chart_height = 380, plot_height = 270, left_margin = 90, legend_width = 190;
constexpr Rgb axis_colour{0, 0, 0}, grid_colour{220, 220, 220};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr std::array<Rgb, 7> palette{{{0, 114, 178},
                                      {213, 94, 0},
                                      {0, 158, 115},
                                      {204, 121, 167},
                                      {230, 159, 0},
                                      {86, 180, 233},
                                      {0, 0, 0}}};

float plot_width(const Chart& chart) {
  float widest = 0;
  for (const std::string& place : chart.places) widest = std::max(widest, text_width(place));
  return std::max(520.0F, float(chart.places.size()) * (widest + 8));
}

/// The powers of ten below and above all the values.
std::pair<int, int> decades(const Chart& chart) {
  double least = INFINITY;
  double most = 0;
  for (const Chart::Series& series : chart.series) {
    for (const double value : series.values) {
      if (value > 0)
        std::tie(least, most) = std::pair(std::min(least, value), std::max(most, value));
    }
  }
  if (most == 0) return {0, 1};
  return {int(std::floor(std::log10(least))), int(std::floor(std::log10(most))) + 1};
}

void draw(Surface& surface, const Chart& chart, float top, float width) {
  const auto [low, high] = decades(chart);
  const glm::vec2 origin(left_margin, top + 45 + plot_height);
  const auto x_of = [&](std::size_t place) {
    return origin.x + width * (float(place) + 0.5F) / float(chart.places.size());
  };
  const auto y_of = [&, low = low, high = high](double value) {
    return origin.y - plot_height * float(std::log10(value) - low) / float(high - low);
  };
  const auto mark = [&](glm::vec2 at, Rgb colour) {
    surface.line(at - glm::vec2(4, 0), at + glm::vec2(4, 0), colour, 8);
  };

  surface.text({origin.x, top + 20}, chart.title, Align::left);
  for (int power = low; power <= high; ++power) {
    for (const int digit : {1, 3}) {
      if (digit > 1 && (power == high || high - low > 4)) continue;
      const double value = digit * std::pow(10.0, power);
      surface.line({origin.x, y_of(value)}, {origin.x + width, y_of(value)}, grid_colour, 1);
      surface.text({origin.x - 6, y_of(value)}, fmt::format("{:.7g}", value), Align::right);
    }
  }
  surface.line(origin, origin + glm::vec2(width, 0), axis_colour, 1);
  surface.line(origin, origin - glm::vec2(0, plot_height), axis_colour, 1);
  for (std::size_t place = 0; place < chart.places.size(); ++place) {
    surface.text({x_of(place), origin.y + 16}, chart.places[place], Align::centre);
  }
  surface.text({origin.x + width / 2, origin.y + 42}, chart.x_label, Align::centre);
  surface.text({14, origin.y - plot_height / 2}, chart.y_label, Align::upwards);

  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    const Chart::Series& series = chart.series[i];
    const Rgb colour = palette.at(i % palette.size());
    const glm::vec2 key(origin.x + width + 20, top + 55 + 22 * float(i));
    mark(key, colour);
    surface.text(key + glm::vec2(12, 0), series.name, Align::left);
    std::optional<glm::vec2> before;
    for (std::size_t place = 0; place < series.values.size(); ++place) {
      if (!(series.values[place] > 0)) continue;
      const float aside = chart.joined ? 0 : 9 * (float(i) - float(chart.series.size() - 1) / 2);
      const glm::vec2 point(x_of(place) + aside, y_of(series.values[place]));
      if (before && chart.joined) surface.line(*before, point, colour, 2);
      mark(point, colour);
      before = point;
    }
  }
}

}  // namespace

void Chart::add(const std::string& series_name, const std::string& place, double value) {
  const auto index = std::size_t(std::ranges::find(places, place) - places.begin());
  if (index == places.size()) places.push_back(place);
  auto found = std::ranges::find(series, series_name, &Series::name);
  if (found == series.end()) found = series.insert(found, {series_name});
  found->values.resize(places.size(), NAN);
  found->values[index] = value;
}

std::string draw_charts(const std::vector<Chart>& charts, PictureFormat format) {
  float width = 0;
  for (const Chart& chart : charts) width = std::max(width, plot_width(chart));
  const glm::ivec2 size(left_margin + width + legend_width, chart_height * float(charts.size()));
  Surface surface(size, format);
  for (std::size_t i = 0; i < charts.size(); ++i)
    draw(surface, charts[i], chart_height * float(i), width);
  return surface.finish();
}

}  // namespace texelnet::render
