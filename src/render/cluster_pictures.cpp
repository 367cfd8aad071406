#include "render/cluster_pictures.h"

#include <glm/common.hpp>
#include <numbers>
#include <numeric>

#include "core/error.h"
#include "data/row_kernels.h"
#include "render/legend.h"
#include "render/tree_layout.h"

namespace texelnet::render {
namespace {

constexpr Rgb outline{70, 70, 70};

/// Clockwise from the top, in whole turns.
glm::vec2 direction_at(float turns) {
  const float angle = 2 * std::numbers::pi_v<float> * turns;
  return {std::sin(angle), -std::cos(angle)};
}

void fill_sector(Surface& surface, glm::vec2 centre, float radius, float from, float to,
                 Rgb colour) {
  if (to <= from) return;
  std::vector<glm::vec2> corners{centre};
  const int steps = 1 + int(40 * (to - from));
  for (int step = 0; step <= steps; ++step) {
    corners.push_back(centre +
                      radius * direction_at(std::lerp(from, to, float(step) / float(steps))));
  }
  surface.fill(corners, colour);
}

/// Edges are as long as their units are apart, within limits that leave room for the glyphs.
std::vector<TreeEdge> tree_of(const Matrix<float>& units) {
  std::vector<TreeEdge> edges;
  float total = 0;
  for (const auto& [parent, child] : som::spanning_tree(units)) {
    edges.push_back(
        {parent, child, std::sqrt(simd::squared_distance(units.row(parent), units.row(child)))});
    total += edges.back().length;
  }
  for (TreeEdge& edge : edges) {
    const float of_mean = total > 0 ? edge.length * float(edges.size()) / total : 1;
    edge.length = std::clamp(of_mean, 1.0F, 1.6F);
  }
  return edges;
}

std::vector<std::string> titles_of(const std::vector<Plane>& planes) {
  std::vector<std::string> titles(planes.size());
  std::ranges::transform(planes, titles.begin(), &Plane::title);
  return titles;
}

using DrawGlyph = std::function<void(Surface&, int unit, glm::vec2 centre, float radius)>;

std::string draw_tree(const std::string& title, const som::Map& map,
                      std::span<const Index> clusters, const std::vector<Plane>& planes,
                      const DrawGlyph& draw_glyph, PictureFormat format) {
  if (map.grid.units() > 2500) throw Error("a tree suits up to 2,500 units; train a smaller map");
  const std::vector<TreeEdge> edges = tree_of(map.units);
  std::vector<glm::vec2> places = lay_out_tree(edges);
  glm::vec2 low = places[0];
  glm::vec2 high = low;
  for (const glm::vec2 place : places) {
    low = glm::min(low, place);
    high = glm::max(high, place);
  }
  const glm::vec2 extent = high - low + 1.0F;
  const float scale =
      std::min(std::clamp(1400 / extent.x, 30.0F, 52.0F), 3000 / std::max(extent.x, extent.y));
  const glm::vec2 corner(margin, margin + 2 * title_height);
  for (glm::vec2& place : places) place = corner + scale * (place - low + 0.5F);

  std::vector<std::string> cluster_names(std::ranges::max(clusters) + 1);
  for (std::size_t i = 0; i < cluster_names.size(); ++i)
    cluster_names[i] = fmt::format("cluster {}", i);
  const float room = std::max(scale * extent.y, legend_line * float(planes.size()));
  const Legend sectors(titles_of(planes), room);
  const Legend rings(cluster_names, room);
  const glm::vec2 size(
      std::max(scale * extent.x + sectors.size().x + rings.size().x, text_width(title)),
      std::max({scale * extent.y, sectors.size().y, rings.size().y}));
  Surface surface(corner + size + margin, format);
  surface.text({margin, margin + 8}, title, Align::left);
  glm::vec2 legend_corner = corner + glm::vec2(scale * extent.x, 0);
  for (const auto& [heading, legend] :
       {std::pair("Sectors", &sectors), std::pair("Rings", &rings)}) {
    surface.text(legend_corner + glm::vec2(margin, -legend_line / 2), heading, Align::left);
    legend->draw(surface, legend_corner);
    legend_corner.x += legend->size().x;
  }

  for (const TreeEdge& edge : edges)
    surface.line(places[edge.parent], places[edge.child], outline, 1);
  const auto most = float(std::max<Index>(std::ranges::max(map.hits), 1));
  for (int unit = 0; unit < map.grid.units(); ++unit) {
    const float radius =
        scale * std::lerp(0.17F, 0.4F, std::sqrt(std::max(float(map.hits[unit]), 0.0F) / most));
    fill_sector(surface, places[unit], radius + 0.1F * scale, 0, 1,
                category_colour(clusters[unit]));
    fill_sector(surface, places[unit], radius, 0, 1, outline);
    draw_glyph(surface, unit, places[unit], radius - 1);
  }
  return surface.finish();
}

/// Units with no hits count only if the cluster has no others.
float weighted_median(const Plane& plane, std::vector<int> units, std::span<const Index> hits) {
  std::ranges::sort(units, {}, [&](int unit) { return plane.values[unit]; });
  double left = 0;
  for (const int unit : units) left += double(hits[unit]) / 2;
  for (const int unit : units) {
    if (left > 0 && left <= double(hits[unit])) return plane.values[unit];
    left -= double(hits[unit]);
  }
  return plane.values[units[units.size() / 2]];
}

}  // namespace

std::string draw_star_tree(const som::Map& map, std::span<const Index> clusters,
                           const std::vector<Plane>& planes, PictureFormat format) {
  std::vector<std::ranges::minmax_result<float>> ranges;
  ranges.reserve(planes.size());
  for (const Plane& plane : planes) ranges.push_back(std::ranges::minmax(plane.values));
  const float turn = 1 / float(planes.size());
  const auto star = [&](Surface& surface, int unit, glm::vec2 centre, float radius) {
    for (Index i = 0; i < std::ssize(planes); ++i) {
      const auto [low, high] = ranges[i];
      const float share = high > low ? (planes[i].values[unit] - low) / (high - low) : 0;
      fill_sector(surface, centre, share * radius, float(i) * turn, float(i + 1) * turn,
                  category_colour(i));
    }
  };
  return draw_tree(
      "Minimum spanning tree: sectors run clockwise from the top, and grow with their column's "
      "value",
      map, clusters, planes, star, format);
}

std::string draw_pie_tree(const som::Map& map, std::span<const Index> clusters,
                          const std::vector<Plane>& planes, PictureFormat format) {
  const auto pie = [&](Surface& surface, int unit, glm::vec2 centre, float radius) {
    float total = 0;
    for (const Plane& plane : planes) total += std::max(plane.values[unit], 0.0F);
    float done = 0;
    for (Index i = 0; i < std::ssize(planes) && total > 0; ++i) {
      const float next = done + std::max(planes[i].values[unit], 0.0F) / total;
      fill_sector(surface, centre, radius, done, next, category_colour(i));
      done = next;
    }
  };
  return draw_tree("Minimum spanning tree: the labels of each unit's training rows", map, clusters,
                   planes, pie, format);
}

std::string draw_heat_map(std::span<const Index> hits, std::span<const Index> clusters,
                          const std::vector<Plane>& planes, PictureFormat format) {
  std::vector<std::vector<int>> members(std::ranges::max(clusters) + 1);
  if (members.size() > 500) throw Error("a heat map suits up to 500 clusters");
  for (int unit = 0; unit < std::ssize(clusters); ++unit) members[clusters[unit]].push_back(unit);
  float longest = 0;
  for (const Plane& plane : planes)
    longest = std::max(longest, text_width(plane.title, longest_name));

  const std::string title =
      "Medians of each cluster's units, from each column's least unit (0) to its greatest (1)";
  const glm::vec2 cell(30, 24);
  const glm::vec2 corner(margin + text_width("cluster 000, 100.0%") + 8,
                         margin + title_height + longest + 8);
  const glm::vec2 size = cell * glm::vec2(planes.size(), members.size());
  const float scale_height = std::clamp(size.y, 80.0F, 240.0F);
  Surface surface(glm::vec2(std::max(corner.x + size.x + 90, margin + text_width(title)),
                            corner.y + std::max(size.y, scale_height)) +
                      margin,
                  format);
  surface.text({margin, margin + 8}, title, Align::left);
  const double all = std::max(std::reduce(hits.begin(), hits.end(), 0.0), 1.0);
  for (Index y = 0; y < std::ssize(members); ++y) {
    double rows = 0;
    for (const int unit : members[y]) rows += double(hits[unit]);
    surface.text(corner + glm::vec2(-8, cell.y * (float(y) + 0.5F)),
                 fmt::format("cluster {}, {:.1f}%", y, 100 * rows / all), Align::right);
  }
  for (Index x = 0; x < std::ssize(planes); ++x) {
    const Plane& plane = planes[x];
    surface.text(corner + glm::vec2(cell.x * (float(x) + 0.5F),
                                    -8 - text_width(plane.title, longest_name) / 2),
                 plane.title, Align::upwards, longest_name);
    const auto [low, high] = std::ranges::minmax(plane.values);
    for (Index y = 0; y < std::ssize(members); ++y) {
      const float median = weighted_median(plane, members[y], hits);
      surface.box(corner + cell * glm::vec2(x, y), cell - 1.0F,
                  viridis(high > low ? (median - low) / (high - low) : 0));
    }
  }
  draw_colour_scale(surface, corner + glm::vec2(size.x + 10, 0), scale_height, 0, 1);
  return surface.finish();
}

}  // namespace texelnet::render
