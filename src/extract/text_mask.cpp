#include "extract/text_mask.h"

#include "extract/audit.h"
#include "extract/colour_guard.h"
#include "extract/faded_text.h"
#include "extract/overview.h"
#include "extract/score.h"

namespace texelnet::extract {
namespace {

void guard_and_audit(PageResult& page, Extraction& extraction, const PageInk& ink,
                     const GreyImage& large_pictures, bool guard) {
  const std::vector<MissedMark> marks =
      find_missed_marks(page.scan, extraction, ink, large_pictures);
  const auto [places, place_of_mark] = find_missed_text(marks, ink);

  // For each place, the pixels that the guard restores and those that stay out of the mask.
  std::vector<double> restored(places.size());
  std::vector<double> dropped(places.size());
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const MissedMark& mark = marks[i];
    const bool is_restored = guard && mark.is_certain;
    if (is_restored) paint(mark, extraction.mask);
    const int place = place_of_mark[i];
    if (place < 0) continue;
    (is_restored ? restored : dropped)[place] += mark.box.pixels;
    if (is_restored) continue;
    if (page.doubts.empty())
      page.doubts = {page.scan.grey.rows(), page.scan.grey.columns(), mlp::ground_tone};
    paint(mark, page.doubts);
  }

  Warning lost{"marks that look like text were left out of the mask"};
  Warning saved{"the guard restored strokes that the network had dropped"};
  for (std::size_t i = 0; i < places.size(); ++i)
    (4 * dropped[i] > restored[i] ? lost : saved).places.push_back(places[i]);
  for (const Rect& place : find_faded_text(page.scan.grey, ink, extraction, page.doubts))
    lost.places.push_back(place);
  for (Warning* warning : {&lost, &saved}) {
    if (!warning->places.empty()) page.warnings.push_back(std::move(*warning));
  }
}

void correct(PageResult& page, Extraction& extraction, const RunNetwork& network, bool guard) {
  PageInk ink(page.scan, extraction.mask);
  if (guard && !ink.hue_steps.empty()) trim_strokes_of_hue(page.scan.colour, ink, extraction.mask);
  if (!Overview::is_needed(extraction, ink))
    return guard_and_audit(page, extraction, ink, {}, guard);
  const Overview overview(page.scan, network);
  if (guard && overview.clear_blots(extraction, ink)) ink = PageInk(page.scan, extraction.mask);
  guard_and_audit(page, extraction, ink, overview.pictures(), guard);
  overview.complete_pictures(extraction, ink);
}

}  // namespace

void find_text_mask(PageResult& page, const RunNetwork& network, bool keep_probability,
                    bool guard) {
  Extraction extraction = network(page.scan, keep_probability);
  if (extraction.is_guarded) correct(page, extraction, network, guard);
  page.pictures = find_pictures(extraction);
  page.mask = std::move(extraction.mask);
  page.probability = std::move(extraction.probability);
  if (std::ranges::none_of(page.mask.values(), is_text) && has_content(page.scan))
    page.warnings.push_back({"the page is not blank, but no text was found in it"});
}

}  // namespace texelnet::extract
