#pragma once

#include "extract/extractor.h"
#include "extract/score.h"
#include "extract/tone_cells.h"
#include "support/files.h"

/// Pages, and a stand-in for the network, for the tests of the guard and the audit.
namespace texelnet::extract {

inline io::Page ink_fixture(const std::string& name) {
  return io::read_page(test::source_folder() / "tests/fixtures/ink" / name, io::Colours::kept);
}

inline GreyImage thresholded(GreyImage grey, int level = 128) {
  for (std::uint8_t& tone : grey.values()) tone = tone < level ? 0 : 255;
  return grey;
}

inline void fill_box(GreyImage& image, const Rect& box, std::uint8_t tone) {
  for (Index y = box.y; y < box.y + box.height; ++y) std::fill_n(&image(y, box.x), box.width, tone);
}

inline double black_share(const GreyImage& image, const Rect& box) {
  Index black = 0;
  for (Index y = 0; y < box.height; ++y)
    black += std::ranges::count_if(image.view().block(box).row(y), is_text);
  return double(black) / double(box.width * box.height);
}

/// Stands in for a network. With no mask, and in an overview, it erases everything.
inline RunNetwork network_giving(const GreyImage& mask = {}, float picture = 0) {
  return [=](const io::Page& page, bool /*keep_probability*/) {
    const Index rows = page.grey.rows();
    const Index columns = page.grey.columns();
    return Extraction{mask.rows() != rows ? GreyImage(rows, columns, 255) : mask,
                      {},
                      {divide_up(rows, tone_cell), divide_up(columns, tone_cell), picture},
                      tone_cell,
                      true};
  };
}

/// Six lines of print over a row of boxes, of which one is filled.
struct FormPage {
  static constexpr Rect second_line{0, 100, 1200, 66}, filled_box{394, 504, 32, 32};
  static constexpr Rect free_space{300, 575, 600, 60};

  io::Page scan = ink_fixture("scan-filled-checkbox.jpg");
  GreyImage truth = thresholded(scan.grey);

  GreyImage truth_without(const Rect& box) const {
    GreyImage mask = truth;
    fill_box(mask, box, 255);
    return mask;
  }
};

}  // namespace texelnet::extract
