#pragma once

#include <regex>

#include "io/image/image.h"
#include "support/files.h"

/// PRImA's magazine page, whose regions are known.
namespace texelnet::test {

using Polygon = std::vector<std::array<double, 2>>;

/// Sets the pixels whose centres lie inside to 1.
inline void fill_polygon(GreyImage& area, const Polygon& polygon) {
  for (Index y = 0; y < area.rows(); ++y) {
    std::vector<Index> crossings;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const auto [ax, ay] = polygon[i];
      const auto [bx, by] = polygon[(i + 1) % polygon.size()];
      const double middle = double(y) + 0.5;
      if ((ay > middle) == (by > middle)) continue;
      crossings.push_back(std::clamp<Index>(std::lround(ax + (middle - ay) * (bx - ax) / (by - ay)),
                                            0, area.columns()));
    }
    std::ranges::sort(crossings);
    for (std::size_t i = 0; i < crossings.size(); i += 2) {
      std::fill(&area(y, 0) + crossings[i], &area(y, 0) + crossings[i + 1], 1);
    }
  }
}

struct Prima {
  /// At 1 / `reduction` of its size.
  explicit Prima(Index reduction) : scale(reduction) {
    const GreyImage full = io::read_page(data_folder() / "pages/prima-magazine.jpg").grey;
    page = {full.rows() / scale, full.columns() / scale};
    for (Index i = 0; i < page.size(); ++i) {
      Index sum = scale * scale / 2;
      for (Index k = 0; k < scale * scale; ++k) {
        sum += full(i / page.columns() * scale + k / scale, i % page.columns() * scale + k % scale);
      }
      page.values()[i] = std::uint8_t(sum / (scale * scale));
    }
  }

  /// 1 in the regions whose opening tag matches `tag`.
  GreyImage area(const std::string& tag) const {
    const std::regex opening(tag);
    const std::regex point(R"re(x="(\d+)" y="(\d+)")re");
    GreyImage inside(page.rows(), page.columns());
    for (std::sregex_iterator at(xml.begin(), xml.end(), opening), end; at != end; ++at) {
      const std::string body =
          xml.substr(at->position(), xml.find("</Coords>", at->position()) - at->position());
      Polygon polygon;
      for (std::sregex_iterator p(body.begin(), body.end(), point); p != end; ++p) {
        polygon.push_back({std::stod((*p)[1]) / double(scale), std::stod((*p)[2]) / double(scale)});
      }
      fill_polygon(inside, polygon);
    }
    return inside;
  }

  /// Of the pixels in those regions whose tone lies from `low` to `high`, the share that is marked.
  double marked_share(const GreyImage& mask, const std::string& tag, int low = 0,
                      int high = 255) const {
    const GreyImage inside = area(tag);
    double all = 0;
    double marked = 0;
    for (Index i = 0; i < page.size(); ++i) {
      if (inside.values()[i] == 0 || page.values()[i] < low || page.values()[i] > high) continue;
      ++all;
      if (mask.values()[i] == 0) ++marked;
    }
    return marked / all;
  }

  Index scale;
  GreyImage page;
  std::string xml = io::read_file(data_folder() / "pages/prima-magazine.xml");
};

}  // namespace texelnet::test
