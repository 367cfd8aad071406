// The page is shrunk, and its text removed. A Hough transform finds the strongest straight edges,
// and of the quadrilaterals that they form, the one wins that has most of its outline on an edge.

#include "clean/sheet.h"

#include <cmath>
#include <numbers>

#include "clean/colour_grid.h"
#include "clean/marks.h"

namespace texelnet::clean {
namespace {

constexpr Index sheet_cells = 400;  ///< along the longer side of the shrunk page
constexpr int most_lines = 20;
constexpr float least_step = 7;            ///< tones across an edge
constexpr double least_support = 0.65;     ///< the share of each side that must lie on an edge
constexpr double least_sheet_area = 0.08;  ///< of the photograph
constexpr double radians_per_degree = std::numbers::pi / 180;

Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y}; }
double dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }

template <class T>
const T& cell_at(const Matrix<T>& grid, Point p) {
  return grid.view().clamped(Index(p.y), Index(p.x));
}

/// The points p with dot(p, normal) = offset.
struct Line {
  Point normal;
  double offset = 0;
  std::vector<int> support;  ///< running count of the steps along it that lie on an edge

  Point direction() const { return {-normal.y, normal.x}; }
  Point at(double along) const { return offset * normal + along * direction(); }
};

Point meeting_point(const Line& a, const Line& b) {
  const double area = cross(a.normal, b.normal);
  return {(a.offset * b.normal.y - b.offset * a.normal.y) / area,
          (b.offset * a.normal.x - a.offset * b.normal.x) / area};
}

/// At each cell, the step in tone of the channel that changes most, and its direction.
Matrix<Point> find_gradients(MatrixView<const Colour> grid) {
  Matrix<Point> gradients(grid.rows(), grid.columns());
  for (Index y = 1; y + 1 < grid.rows(); ++y) {
    for (Index x = 1; x + 1 < grid.columns(); ++x) {
      Colour across{};
      Colour down{};
      for (Index i = -1; i <= 1; ++i) {
        const float weight = i == 0 ? 0.5F : 0.25F;
        across += weight * (grid(y + i, x + 1) - grid(y + i, x - 1));
        down += weight * (grid(y + 1, x + i) - grid(y - 1, x + i));
      }
      for (int channel = 0; channel < 3; ++channel) {
        const Point own{across[channel], down[channel]};
        if (dot(own, own) > dot(gradients(y, x), gradients(y, x))) gradients(y, x) = own;
      }
    }
  }
  return gradients;
}

/// The nearest place across `line`, within `reach`, where an edge along it is strongest.
std::optional<Point> edge_near(const Matrix<Point>& gradients, const Line& line, double along,
                               int reach) {
  Point sum;
  double weights = 0;
  for (int step = -reach; step <= reach; ++step) {
    const Point p = line.at(along) + step * line.normal;
    const Point gradient = cell_at(gradients, p);
    const double strength = std::abs(dot(gradient, line.normal));
    if (strength < least_step || strength < 2 * std::abs(cross(gradient, line.normal))) continue;
    sum = sum + strength * strength * p;
    weights += strength * strength;
  }
  return weights > 0 ? std::optional(1 / weights * sum) : std::nullopt;
}

std::vector<Line> strongest_lines(const Matrix<Point>& gradients) {
  const auto reach = Index(std::hypot(gradients.rows(), gradients.columns())) + 1;
  std::array<Point, 180> normals;
  for (int i = 0; i < 180; ++i)
    normals[i] = {std::cos(i * radians_per_degree), std::sin(i * radians_per_degree)};
  Matrix<float> votes(180, 2 * reach);
  for (Index i = 0; i < gradients.size(); ++i) {
    const Point gradient = gradients.values()[i];
    const auto strength = float(std::sqrt(dot(gradient, gradient)));
    if (strength < least_step) continue;
    const Index row = i / gradients.columns();
    const Point centre{double(i % gradients.columns()) + 0.5, double(row) + 0.5};
    const long own = std::lround(std::atan2(gradient.y, gradient.x) / radians_per_degree) + 360;
    for (long angle = own - 8; angle <= own + 8; ++angle) {
      votes(angle % 180, Index(dot(centre, normals[angle % 180]) + double(reach))) +=
          std::min(strength, 4 * least_step);
    }
  }
  std::vector<Line> lines;
  while (std::ssize(lines) < most_lines) {
    const Index peak = std::ranges::max_element(votes.values()) - votes.values().begin();
    if (votes.values()[peak] < 30 * least_step) break;
    Line line{normals[peak / votes.columns()], double(peak % votes.columns() - reach) + 0.5, {0}};
    Point middle;
    for (Index along = -reach; along < reach; ++along) {
      const bool on_edge = edge_near(gradients, line, double(along), 2).has_value();
      line.support.push_back(line.support.back() + int(on_edge));
      if (on_edge) middle = middle + line.at(double(along));
    }
    // Lines that cross this one at a slight angle, where its edge is, only repeat it.
    middle = 1.0 / std::max(line.support.back(), 1) * middle;
    votes.values()[peak] = 0;
    for (Index angle = peak / votes.columns() + 174; angle <= peak / votes.columns() + 186;
         ++angle) {
      const auto offset = Index(dot(middle, normals[angle % 180])) + reach;
      for (Index step = -6; step <= 6; ++step) votes.view().clamped(angle % 180, offset + step) = 0;
    }
    lines.push_back(std::move(line));
  }
  return lines;
}

using Sides = std::array<const Line*, 4>;

/// Side i runs from corner i to the next.
Quad corners_between(const Sides& sides) {
  Quad corners;
  for (int i = 0; i < 4; ++i) corners[i] = meeting_point(*sides[(i + 3) % 4], *sides[i]);
  return corners;
}

/// Paper is no darker than what it lies on, and has another colour.
bool parts_paper_from_desk(const ColourGrid& grid, Point from, Point to, Point centre) {
  Point inwards = 4 / distance(from, to) * Point{from.y - to.y, to.x - from.x};
  if (dot(inwards, centre - from) < 0) inwards = -1 * inwards;
  int agreeing = 0;
  constexpr int samples = 20;
  for (int i = 0; i < samples; ++i) {
    const Point p = from + (i + 0.5) / samples * (to - from);
    const Colour inside = cell_at(grid, p + inwards);
    const Colour outside = cell_at(grid, p - inwards);
    agreeing += int(colour_distance(inside, outside) > least_step &&
                    luma_of(inside) > 0.9F * luma_of(outside));
  }
  return agreeing >= least_support * samples;
}

/// The length of outline that lies on edges, less twice the rest; 0 for what cannot be a sheet.
double outline_score(const Sides& sides, const ColourGrid& grid) {
  const Quad corners = corners_between(sides);
  const double area = cross(corners[2] - corners[0], corners[3] - corners[1]) / 2;
  if (!(std::abs(area) >= least_sheet_area * double(grid.size()))) return 0;
  constexpr double overhang = 8;  // A corner may be just out of the picture.
  for (const Point& p : corners) {
    if (!(std::min({p.x, p.y, double(grid.columns()) - p.x, double(grid.rows()) - p.y}) >
          -overhang))
      return 0;
  }
  double score = 0;
  for (int i = 0; i < 4; ++i) {
    const Point from = corners[i];
    const Point to = corners[(i + 1) % 4];
    if (cross(to - from, corners[(i + 2) % 4] - to) * area <= 0) return 0;
    const std::vector<int>& support = sides[i]->support;
    const auto count_at = [&](Point p) {
      const Index step = Index(dot(p, sides[i]->direction())) + std::ssize(support) / 2;
      return support[std::clamp<Index>(step, 0, std::ssize(support) - 1)];
    };
    const double seen = std::abs(count_at(to) - count_at(from));
    if (seen < least_support * distance(from, to) ||
        !parts_paper_from_desk(grid, from, to, 0.5 * (corners[0] + corners[2])))
      return 0;
    score += 3 * seen - 2 * distance(from, to);
  }
  return score;
}

std::optional<Sides> best_outline(const std::vector<Line>& lines, const ColourGrid& grid) {
  std::vector<std::array<const Line*, 2>> opposite;
  for (const Line& a : lines) {
    for (const Line* b = lines.data(); b != &a; ++b) {
      if (std::abs(dot(a.normal, b->normal)) > std::cos(40 * radians_per_degree))
        opposite.push_back({&a, b});
    }
  }
  std::optional<Sides> best;
  double best_score = 0;
  for (const auto& first : opposite) {
    for (const auto* second = opposite.data(); second != &first; ++second) {
      if (std::abs(dot(first[0]->normal, (*second)[0]->normal)) > std::cos(45 * radians_per_degree))
        continue;
      const Sides sides{first[0], (*second)[0], first[1], (*second)[1]};
      if (const double score = outline_score(sides, grid); score > best_score)
        std::tie(best, best_score) = std::pair(sides, score);
    }
  }
  return best;
}

/// The least-squares line through the edge between two corners.
Line fitted_side(const Matrix<Point>& gradients, const Line& line, Point from, Point to) {
  const auto [start, end] = std::minmax({dot(from, line.direction()), dot(to, line.direction())});
  std::vector<Point> points;
  Point mean;
  for (double along = start + 2; along < end - 2; ++along) {
    if (const auto point = edge_near(gradients, line, along, 4)) points.push_back(*point);
  }
  if (points.size() < 2) return line;
  for (const Point& point : points) mean = mean + 1 / double(points.size()) * point;
  double rise = 0;
  double run = 0;
  for (const Point& point : points) {
    rise += dot(point - mean, line.direction()) * dot(point - mean, line.normal);
    run += std::pow(dot(point - mean, line.direction()), 2);
  }
  const Point normal =
      1 / std::hypot(1, rise / run) * (line.normal - rise / run * line.direction());
  return {normal, dot(normal, mean)};
}

/// Clockwise, from the corner at which the most nearly rightward side starts.
Quad in_reading_order(Quad corners) {
  if (cross(corners[2] - corners[0], corners[3] - corners[1]) < 0) std::ranges::reverse(corners);
  std::array<double, 4> rightness{};
  for (int i = 0; i < 4; ++i) {
    rightness[i] =
        (corners[(i + 1) % 4].x - corners[i].x) / distance(corners[(i + 1) % 4], corners[i]);
  }
  std::ranges::rotate(corners,
                      corners.begin() + (std::ranges::max_element(rightness) - rightness.begin()));
  return corners;
}

/// A page that lies square on a flatbed, or a box that is printed on one.
bool is_square_to_the_frame(const Quad& corners) {
  for (int i = 0; i < 4; ++i) {
    const Point side = corners[(i + 1) % 4] - corners[i];
    if (std::abs(std::remainder(std::atan2(side.y, side.x) / radians_per_degree, 90)) > 2)
      return false;
  }
  return true;
}

/// Of a desk's grain, little is as large as the sheet's letters, and little of that lies in rows.
bool has_writing_outside(const Quad& corners, std::span<const Rect> letters) {
  std::vector<Rect> inside;
  std::vector<Rect> outside;
  for (const Rect& box : letters)
    (contains(corners, centre_of(box)) ? inside : outside).push_back(box);
  const Index most_strays = 8 + std::ssize(outside) / 25;
  const double least_size = 0.6 * letter_size(inside);
  std::erase_if(outside, [&](const Rect& box) {
    return double(std::max(box.width, box.height)) < least_size;
  });
  return std::ssize(letters_in_rows(std::move(outside))) > most_strays;
}

}  // namespace

bool contains(const Quad& quad, Point point) {
  for (int i = 0; i < 4; ++i) {
    if (cross(quad[(i + 1) % 4] - quad[i], point - quad[i]) < 0) return false;
  }
  return true;
}

std::optional<Quad> find_sheet(const io::Page& page, std::span<const Rect> letters) {
  const Rect frame = whole(page.grey);
  const ColourGrid grid = without_dark_details(
      means(page, frame, divide_up(std::max(frame.width, frame.height), sheet_cells)), 3);
  const Matrix<Point> gradients = find_gradients(grid);
  const std::vector<Line> lines = strongest_lines(gradients);
  const std::optional<Sides> sides = best_outline(lines, grid);
  if (!sides) return {};

  Quad corners = corners_between(*sides);
  std::array<Line, 4> fitted;
  for (int i = 0; i < 4; ++i)
    fitted[i] = fitted_side(gradients, *(*sides)[i], corners[i], corners[(i + 1) % 4]);
  corners = corners_between({fitted.data(), &fitted[1], &fitted[2], &fitted[3]});
  std::ranges::transform(corners, corners.begin(),
                         Homography::scaling(double(frame.width) / double(grid.columns()),
                                             double(frame.height) / double(grid.rows())));
  corners = in_reading_order(corners);
  if (is_square_to_the_frame(corners) || has_writing_outside(corners, letters)) return {};
  return corners;
}

// The sides' true lengths follow from the camera's focal length (Z. Zhang and L. He, "Whiteboard
// scanning and image enhancement", 2007). Its estimate from four corners is unstable, so a phone's
// usual 29 mm equivalent is assumed.
std::array<Index, 2> flattened_size(const Quad& corners, GreyView photograph) {
  const Point end = corners_of(whole(photograph))[2];
  const double focal_length = 0.67 * std::hypot(end.x, end.y);
  const std::array<double, 9> m =
      (Homography::translation(-end.x / 2, -end.y / 2) * Homography::onto(corners)).m;
  const double aspect =
      std::hypot(m[0], m[3], focal_length * m[6]) / std::hypot(m[1], m[4], focal_length * m[7]);
  const auto& [a, b, c, d] = corners;
  const double width =
      std::max({distance(a, b), distance(d, c), aspect * distance(a, d), aspect * distance(b, c)});
  return {std::lround(width), std::lround(width / aspect)};
}

}  // namespace texelnet::clean
