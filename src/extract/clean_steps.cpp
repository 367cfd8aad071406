#include "extract/clean_steps.h"

#include "clean/layers.h"
#include "clean/marks.h"
#include "clean/paper.h"
#include "clean/sheet.h"
#include "extract/grey_page.h"
#include "io/image/book.h"
#include "io/pdf/jbig2.h"

namespace texelnet::extract {
namespace {

using io::pdf::Layer;

constexpr int picture_quality = 60;

/// Pixels: a picture is found only to the nearest cell.
constexpr Index picture_margin = 8;

/// Tesseract reads smaller letters better once they are enlarged.
constexpr double smallest_read_letter = 14;

Layer whole_page(io::pdf::Image image) {
  const Rect box{0, 0, image.width, image.height};
  return {std::move(image), io::pdf::onto(box)};
}

void add_pictures(std::vector<Layer>& layers, const PageResult& page, bool as_jpeg) {
  if (page.pictures.empty()) return;
  for (const auto& [box, picture] :
       cut_out_pictures(page, clean::whiten(page.scan, page.pictures))) {
    layers.push_back(
        {as_jpeg ? io::pack_jpeg(picture, picture_quality) : io::pack_lossless(picture, false),
         io::pdf::onto(box)});
  }
}

/// Sixteen tones are enough for the edges of letters, and deflate to half the size.
GreyImage posterised(GreyImage image) {
  for (std::uint8_t& tone : image.values()) tone = std::uint8_t((tone + 8) / 17 * 17);
  return image;
}

}  // namespace

bool is_one_bit(const io::Page& scan) {
  return scan.colour.empty() && std::ranges::all_of(scan.grey.values(), [](std::uint8_t tone) {
           return tone == 0 || tone == 255;
         });
}

io::pdf::Affine placement(const clean::Geometry& geometry) {
  const clean::Homography to_page = geometry.to_scan.inverse();
  const clean::Point origin = to_page({0, 0});
  const clean::Point right = to_page({double(geometry.scan_width), 0});
  const clean::Point down = to_page({0, double(geometry.scan_height)});
  return {right.x - origin.x, right.y - origin.y, down.x - origin.x,
          down.y - origin.y,  origin.x,           origin.y};
}

void straighten_page(PageResult& page, const clean::GeometryOptions& options) {
  clean::GeometryOptions allowed = options;
  allowed.crop &= !page.is_one_bit;
  page.geometry = clean::find_geometry(page.scan, allowed);
  if (page.is_one_bit && page.geometry.skew != 0)
    page.layers = {{io::pdf::encode_jbig2(page.scan.grey), placement(page.geometry)}};
  if (page.geometry.changes_page()) page.scan = clean::straighten(page.scan, page.geometry);
  if (!page.is_one_bit) return;
  page.mask = page.scan.grey;
  for (std::uint8_t& tone : page.mask.values()) tone = tone < 128 ? 0 : 255;
  if (page.layers.empty()) page.layers = {whole_page(io::pdf::encode_jbig2(page.mask))};
}

ocr::Text recognise_text(const PageResult& page, const ocr::Tesseract& tesseract) {
  io::Page image{page.is_one_bit ? page.scan.grey : grey_page(page)};
  const double letter = clean::letter_size(clean::find_letters(page.mask));
  const int scale =
      letter > 0 && letter < smallest_read_letter && image.grey.size() < 4'000'000 ? 2 : 1;
  if (scale > 1) {
    image = clean::warp(image, clean::Homography::scaling(1.0 / scale, 1.0 / scale),
                        scale * image.grey.columns(), scale * image.grey.rows());
  }
  // A file's own figure is often wrong, and Tesseract needs it only for the size of the print.
  constexpr double dpi_per_letter_pixel = 12;
  ocr::Text text = tesseract.read(
      image.grey, int(std::clamp(dpi_per_letter_pixel * letter * scale, 150.0, 600.0)),
      page.is_one_bit);
  for (io::pdf::Word& word : text.words) {
    for (double* value :
         {word.start.data(), &word.start[1], word.end.data(), &word.end[1], &word.size})
      *value /= scale;
  }
  return text;
}

std::vector<Layer> make_layers(const PageResult& page, CleanMode mode) {
  if (mode == CleanMode::layers) return clean::split_layers(page.scan, page.mask, page.pictures);
  if (mode == CleanMode::whiten)
    return {clean::plain_layer(clean::whiten(page.scan, page.pictures))};
  if (mode == CleanMode::mask) return mask_over_pictures(page, true);
  std::vector<Layer> layers{whole_page(io::pack_lossless({posterised(grey_page(page))}, false))};
  add_pictures(layers, page, true);
  return layers;
}

std::vector<std::pair<Rect, io::Page>> cut_out_pictures(const PageResult& page,
                                                        const io::Page& source) {
  std::vector<std::pair<Rect, io::Page>> pictures;
  if (page.pictures.empty()) return pictures;
  const std::optional<clean::Quad> sheet = clean::find_geometry(page.scan, {.crop = true}).corners;
  for (const Rect& found : page.pictures) {
    const Index left = std::max<Index>(found.x - picture_margin, 0);
    const Index top = std::max<Index>(found.y - picture_margin, 0);
    const Rect box{left, top,
                   std::min(found.x + found.width + picture_margin, source.grey.columns()) - left,
                   std::min(found.y + found.height + picture_margin, source.grey.rows()) - top};
    io::Page picture = clean::page_like(source, box.width, box.height);
    Index on_sheet = 0;
    for (Index y = 0; y < box.height; ++y) {
      for (Index x = 0; x < box.width; ++x) {
        const bool inside = !sheet || clean::contains(*sheet, {double(left + x), double(top + y)});
        clean::set_colour(picture, y, x,
                          inside ? clean::colour_at(source, top + y, left + x) : clean::white);
        on_sheet += Index{inside};
      }
    }
    if (2 * on_sheet > picture.grey.size()) pictures.emplace_back(box, std::move(picture));
  }
  return pictures;
}

std::vector<Layer> mask_over_pictures(const PageResult& page, bool as_jpeg) {
  std::vector<Layer> layers;
  add_pictures(layers, page, as_jpeg);
  if (layers.empty()) return {whole_page(io::pdf::encode_jbig2(page.mask))};

  // In a picture only lines of text stay one-bit, so that a drawing keeps its tones.
  GreyImage text = page.mask;
  for (const Layer& picture : layers) {
    const auto [left, top] = std::pair(Index(picture.place[4]), Index(picture.place[5]));
    for (Index y = top; y < top + picture.image.height; ++y)
      std::fill_n(&text(y, left), picture.image.width, 255);
  }
  for (const TextRegion& region : page.regions) {
    for (const Rect& line : region.lines)
      copy(page.mask.view().block(line), text.view().block(line));
  }
  layers.push_back({io::pack_lossless({GreyImage(1, 1)}, false), io::pdf::onto(clean::whole(text)),
                    io::pdf::encode_jbig2(text)});
  return layers;
}

}  // namespace texelnet::extract
