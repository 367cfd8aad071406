// The method of projection profiles (W. Postl, 1986), on letters alone, so that the edge of a book
// or a frame does not decide. It looks along both axes, since the page may lie on its side.

#include "clean/skew.h"

#include <cmath>
#include <random>

#include "clean/colour_grid.h"
#include "clean/homography.h"
#include "clean/marks.h"

namespace texelnet::clean {
namespace {

constexpr double widest_skew = 20, sweep_step = 0.4, least_skew = 0.1;  // degrees

/// How many times sharper than the usual direction's the best profile must be.
constexpr double least_contrast = 3;

constexpr Index least_letters = 20, most_points = 60'000;

/// Each lies at random within its pixel, or the rows of pixels would look like lines of text.
std::vector<Point> ink_points(GreyView mask, std::span<const Rect> letters) {
  Index area = 0;
  for (const Rect& box : letters) area += box.width * box.height;
  const double share = 2.0 * most_points / double(area);  // Ink fills about half of a box.
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): results must repeat
  const auto uniform = [&] { return double(random()) / std::minstd_rand::max(); };
  std::vector<Point> points;
  for (const Rect& box : letters) {
    for (Index y = box.y; y < box.y + box.height; ++y) {
      for (Index x = box.x; x < box.x + box.width; ++x) {
        if (mask(y, x) < 128 && uniform() < share)
          points.push_back({double(x) + uniform(), double(y) + uniform()});
      }
    }
  }
  return points;
}

struct Profiles {
  std::vector<Point> points;
  double bin = 1, diagonal = 0;  ///< in pixels

  /// The sum of the squared steps in the ink per row, once the page is turned by `degrees`.
  double sharpness(double degrees) const {
    const Homography turn = Homography::rotation(degrees);
    std::vector<float> rows(std::size_t(2 * diagonal / bin) + 4);
    for (const Point& point : points) {
      const double row = (turn.m[3] * point.x + turn.m[4] * point.y + diagonal) / bin;
      const auto first = Index(row);
      rows[first] += float(double(first + 1) - row);
      rows[first + 1] += float(row - double(first));
    }
    double sum = 0;
    for (std::size_t i = 2; i < rows.size(); ++i) sum += std::pow(rows[i] - rows[i - 2], 2);
    return sum;
  }
};

}  // namespace

double find_skew(GreyView mask, std::span<const Rect> letters) {
  if (std::ssize(letters) < least_letters) return 0;
  const Profiles profiles{ink_points(mask, letters), std::max(letter_size(letters) / 10, 1.0),
                          std::hypot(mask.rows(), mask.columns()) + 2};
  double best = 0;
  double best_score = 0;
  const auto attempt = [&](double degrees) {
    const double score = profiles.sharpness(degrees);
    if (score > best_score) std::tie(best, best_score) = std::pair(degrees, score);
    return float(score);
  };
  std::vector<float> scores;
  for (const double axis : {0, 90}) {
    for (double skew = -widest_skew; skew <= widest_skew; skew += sweep_step)
      scores.push_back(attempt(axis + skew));
  }
  const double centre = best;
  for (double offset = -sweep_step; offset <= sweep_step; offset += 0.02) attempt(centre + offset);
  const double skew = std::round(100 * std::remainder(best, 90)) / 100;
  const bool is_clear = best_score > least_contrast * quantile(scores, 0.5);
  return is_clear && std::abs(skew) >= least_skew && std::abs(skew) < widest_skew ? skew : 0;
}

}  // namespace texelnet::clean
