// A few lines are read each way up, and the way wins in which they can be read. That takes a tenth
// of the time of Tesseract's own detector of orientation, which also errs on capitals and digits.
// But that detector knows every script, so it gets the pages that cannot be read.

#include "clean/orientation.h"

#include <cmath>

#include "clean/homography.h"
#include "clean/marks.h"
#include "clean/paper.h"

namespace texelnet::clean {
namespace {

/// In pixels: samples are scaled so that their letters have this size.
constexpr double sample_letter = 20;
constexpr Index sample_width = 520, sample_height = 180, script_sample_side = 700;
constexpr int most_samples = 3;

/// So many characters, read with confidence, settle the matter without a look at the other ways.
constexpr Index plainly_legible = 30;

/// Otherwise the best way needs so many, and this many times as many as any other way.
constexpr Index least_legible = 12, least_lead = 3;

constexpr double least_script_confidence = 5;

/// The middle of the densest circle of letters, which are then taken out.
Point take_densest(std::vector<Rect>& letters, double radius) {
  const auto is_near = [&](Point centre) {
    return [=](const Rect& box) { return distance(centre_of(box), centre) < radius; };
  };
  Point best;
  Index most = 0;
  for (std::size_t i = 0; i < letters.size(); i += letters.size() / 64 + 1) {
    const Index count = std::ranges::count_if(letters, is_near(centre_of(letters[i])));
    if (count > most) std::tie(best, most) = std::pair(centre_of(letters[i]), count);
  }
  std::erase_if(letters, is_near(best));
  return best;
}

}  // namespace

int OrientationFinder::find_turn(const io::Page& page, std::span<const Rect> letters,
                                 double skew) const {
  std::vector<Rect> writing = letters_in_rows({letters.begin(), letters.end()});
  if (writing.size() < 3) return 0;
  const double scale = std::max(letter_size(letters) / sample_letter, 0.4);
  const auto sample = [&](Point centre, int turn, Index width, Index height) {
    const Homography to_page = Homography::translation(centre.x, centre.y) *
                               Homography::rotation(-skew - turn) *
                               Homography::scaling(scale, scale) *
                               Homography::translation(-double(width) / 2, -double(height) / 2);
    const io::Page part = warp(page, to_page, width, height);
    return whiten({part.grey}, {}).grey;
  };

  std::array<Index, 4> legible{};  // by quarter turn
  std::vector<Point> places;
  while (!writing.empty() && std::ssize(places) < most_samples) {
    places.push_back(take_densest(writing, scale * sample_width / 2.5));
    for (const int quarter : {0, 2, 1, 3}) {
      const Index count = reader_.legible_characters(
          sample(places.back(), 90 * quarter, sample_width, sample_height));
      if (quarter == 0 && count >= plainly_legible) return 0;
      legible[quarter] += count;
    }
    std::array<Index, 4> sorted = legible;
    std::ranges::sort(sorted, std::greater());
    if (sorted[0] >= least_legible && sorted[0] >= least_lead * sorted[1])
      return 90 * int(std::ranges::max_element(legible) - legible.begin());
  }
  const ocr::Orientation found =
      script_.orientation(sample(places[0], 0, script_sample_side, script_sample_side));
  return found.confidence >= least_script_confidence ? found.turn : 0;
}

}  // namespace texelnet::clean
