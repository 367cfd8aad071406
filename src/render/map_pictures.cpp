#include "render/map_pictures.h"

#include <glm/common.hpp>

#include "core/error.h"
#include "data/columns.h"
#include "render/colours.h"
#include "render/legend.h"
#include "render/sheets.h"
#include "render/surface.h"

namespace texelnet::render {
namespace {

constexpr float longest_title = 480;
constexpr Rgb blank{244, 244, 244};

/// Where the units of a grid lie on the sheet.
class Cells {
 public:
  /// The longer side gets about `extent` pixels, and a unit at most `largest`.
  Cells(const som::Grid& grid, float extent, float largest)
      : grid_(grid), side_(std::min(extent / float(std::max(grid.width, grid.height)), largest)) {
    if (side_ >= 1) side_ = std::floor(side_);
  }

  float side() const { return side_; }

  glm::vec2 size() const {
    const glm::vec2 units(grid_.width, grid_.height);
    return side_ * (grid_.hexagonal ? glm::vec2(units.x + 0.5F, units.y * pitch + tip / 2) : units);
  }

  glm::vec2 centre(int unit) const {
    const int row = unit / grid_.width;
    const float y = grid_.hexagonal ? float(row) * pitch + tip : float(row) + 0.5F;
    return side_ * glm::vec2(float(unit % grid_.width) + 0.5F + grid_.shift(row), y);
  }

  /// `gap` pixels are left between neighbours.
  void fill(Surface& surface, glm::vec2 origin, int unit, Rgb colour, float gap = 0) const {
    std::vector<glm::vec2> corners{{-0.5F, -0.5F}, {0.5F, -0.5F}, {0.5F, 0.5F}, {-0.5F, 0.5F}};
    if (grid_.hexagonal) {
      corners = {{0, -tip}, {0.5F, -tip / 2}, {0.5F, tip / 2},
                 {0, tip},  {-0.5F, tip / 2}, {-0.5F, -tip / 2}};
    }
    for (glm::vec2& corner : corners) corner = origin + centre(unit) + (side_ - gap) * corner;
    surface.fill(corners, colour);
  }

 private:
  static constexpr float pitch = 0.8660254F, tip = 0.5773503F;  // of a hexagon of width 1

  som::Grid grid_;
  float side_;
};

constexpr glm::vec2 map_corner{margin, margin + title_height};

/// A sheet with its title and its legend; the map goes at `map_corner`.
Surface titled_sheet(const std::string& title, const Cells& cells,
                     std::span<const std::string> names, PictureFormat format) {
  const Legend legend(names, cells.size().y);
  const glm::vec2 size(std::max(cells.size().x + legend.size().x, text_width(title)),
                       std::max(cells.size().y, legend.size().y));
  Surface surface(map_corner + size + margin, format);
  surface.text({margin, margin + 8}, title, Align::left);
  legend.draw(surface, map_corner + glm::vec2(cells.size().x, 0));
  return surface;
}

}  // namespace

std::string draw_planes(const som::Grid& grid, const std::vector<Plane>& planes,
                        PictureFormat format) {
  const Cells cells(grid, planes.size() == 1 ? 600 : 200, 48);
  const float height = std::max(cells.size().y, 80.0F);
  glm::vec2 panel(cells.size().x + 110, height + title_height + margin);
  for (const Plane& plane : planes) {
    panel.x = std::max(panel.x, text_width(plane.title, longest_title) + margin);
  }
  const int count = int(planes.size());
  const int across = int(std::ceil(std::sqrt(count)));
  Surface surface(margin + panel * glm::vec2(across, divide_up(count, across)), format);
  for (int i = 0; i < count; ++i) {
    const glm::vec2 corner = map_corner + panel * glm::vec2(i % across, i / across);
    const auto [low, high] = std::ranges::minmax(planes[i].values);
    surface.text(corner - glm::vec2(0, title_height - 12), planes[i].title, Align::left,
                 longest_title);
    for (int unit = 0; unit < grid.units(); ++unit) {
      cells.fill(surface, corner, unit,
                 viridis(high > low ? (planes[i].values[unit] - low) / (high - low) : 0));
    }
    draw_colour_scale(surface, corner + glm::vec2(cells.size().x + 10, 0), height, low, high);
  }
  return surface.finish();
}

std::string draw_classes(const som::Grid& grid, const std::string& title,
                         std::span<const Index> classes, std::span<const std::string> names,
                         PictureFormat format) {
  const Cells cells(grid, 720, 72);
  Surface surface = titled_sheet(title, cells, names, format);
  const float room = cells.side() - 4;
  for (int unit = 0; unit < grid.units(); ++unit) {
    const Index which = classes[unit];
    cells.fill(surface, map_corner, unit, which < 0 ? blank : category_colour(which),
               cells.side() > 8 ? 1 : 0);
    // A name is cut short only where a few of its letters fit. The legend has all of them.
    if (which < 0 || room < 10 || (room < 36 && text_width(names[which]) > room)) continue;
    surface.text(map_corner + cells.centre(unit), names[which], Align::centre, room);
  }
  return surface.finish();
}

std::string draw_codebook(const som::Map& map, PictureFormat format) {
  const Matrix<float> vectors = map.preparation.restore(map.units);
  if (map.preparation.picture_width > 0) {
    return draw_units(map.grid, vectors, map.preparation.picture_width, format);
  }
  if (vectors.columns() > 48 || std::max(map.grid.width, map.grid.height) > 64) {
    throw Error("bars suit up to 48 columns and 64x64 units; draw components instead");
  }
  const std::vector<std::string> names = map.inputs.titles(vectors.columns());
  const Cells cells(map.grid, 1600, std::max(64.0F, 3 * float(vectors.columns())));
  Surface surface = titled_sheet("Units: each bar runs from its column's least to its greatest",
                                 cells, names, format);
  const std::vector<data::Column> ranges = data::describe_columns(vectors);
  const glm::vec2 box = cells.side() * glm::vec2(0.84F, map.grid.hexagonal ? 0.6F : 0.8F);
  const float bar = box.x / float(vectors.columns());
  for (int unit = 0; unit < map.grid.units(); ++unit) {
    cells.fill(surface, map_corner, unit, {60, 60, 66}, 2);
    const glm::vec2 foot = map_corner + cells.centre(unit) + box * glm::vec2(-0.5F, 0.5F);
    for (Index x = 0; x < vectors.columns(); ++x) {
      const float range = ranges[x].high - ranges[x].low;
      const float height =
          1 + (range > 0 ? (box.y - 1) * (vectors(unit, x) - ranges[x].low) / range : 0);
      surface.box(foot + glm::vec2(bar * float(x), -height), {bar, height}, category_colour(x));
    }
  }
  return surface.finish();
}

}  // namespace texelnet::render
