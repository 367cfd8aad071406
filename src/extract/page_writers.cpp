#include "extract/page_writers.h"

#include "extract/clean_page.h"
#include "extract/region_files.h"
#include "extract/score.h"
#include "io/table/table_file.h"

namespace texelnet::extract {
namespace {

constexpr Rgb stroke_colour{217, 0, 77}, text_colour{0, 114, 178}, picture_colour{0, 158, 115};

void draw_outline(ColourImage& image, const TextRegion& region, Rgb colour) {
  const std::vector<std::array<Index, 2>> corners = region.outline();
  const Index half = 1 + std::max(image.rows(), image.columns()) / 2000;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const auto& [a, b] = std::pair(corners[i], corners[(i + 1) % corners.size()]);
    for (Index y = std::min(a[1], b[1]) - half; y < std::max(a[1], b[1]) + half; ++y) {
      for (Index x = std::min(a[0], b[0]) - half; x < std::max(a[0], b[0]) + half; ++x) {
        image.view().clamped(y, x) = colour;
      }
    }
  }
}

void write_overlay(const io::Path& path, const io::Page& scan, const GreyImage& mask,
                   const Layout& layout) {
  ColourImage image(mask.rows(), mask.columns());
  std::ranges::transform(scan.grey.values(), mask.values(), image.values().begin(),
                         [](std::uint8_t tone, std::uint8_t mark) {
                           const auto pale = std::uint8_t(85 + 2 * tone / 3);
                           return is_text(mark) ? stroke_colour : Rgb{pale, pale, pale};
                         });
  for (const TextRegion& region : layout.text) draw_outline(image, region, text_colour);
  for (const Rect& box : layout.pictures) draw_outline(image, {box, {box}}, picture_colour);
  if (io::is_jpeg_name(path)) return io::write_jpeg(path, image, scan.resolution, 90);
  io::write_colour(path, image, scan.resolution);
}

void write_probability(const io::Path& path, const Matrix<float>& values,
                       io::Resolution resolution) {
  if (io::extension(path) == ".npy") return io::write_table(path, values);
  io::write_grey(path, shade(values), resolution);
}

void paste_pictures(io::Page& page, const io::Page& scan, std::span<const Rect> pictures) {
  if (!pictures.empty() && !scan.colour.empty()) page.colour = io::coloured(page.grey);
  for (const Rect& found : pictures) {
    constexpr Index margin = 8;  // A picture is found only to the nearest cell.
    const Index left = std::max<Index>(found.x - margin, 0);
    const Index top = std::max<Index>(found.y - margin, 0);
    const Rect box{left, top, std::min(found.x + found.width + margin, page.grey.columns()) - left,
                   std::min(found.y + found.height + margin, page.grey.rows()) - top};
    copy(scan.grey.view().block(box), page.grey.view().block(box));
    copy(scan.colour.view().block(box), page.colour.view().block(box));
  }
}

}  // namespace

std::optional<io::PackedPage> write_products(const Task& task, const Options& options,
                                             const io::Page& scan, Extraction extraction) {
  for (const io::Path& path : {task.output, task.probability, task.regions, task.overlay}) {
    if (path.has_parent_path()) create_directories(path.parent_path());
  }
  Layout layout{scan.grey.columns(), scan.grey.rows()};
  const bool needs_text = !task.regions.empty() || !task.overlay.empty();
  if (needs_text || options.keep_pictures) layout.pictures = find_pictures(extraction);
  if (needs_text) layout.text = find_text(extraction.mask, layout.pictures);
  if (!task.regions.empty()) write_regions(task, layout);
  if (!task.overlay.empty()) write_overlay(task.overlay, scan, extraction.mask, layout);
  if (!task.probability.empty())
    write_probability(task.probability, extraction.probability, scan.resolution);

  io::Page page{options.grey ? clean_page(scan.grey, extraction.mask) : std::move(extraction.mask),
                scan.resolution};
  if (options.keep_pictures) paste_pictures(page, scan, layout.pictures);
  const bool is_mask = !options.grey && (!options.keep_pictures || layout.pictures.empty());
  if (io::is_book_name(task.output)) return io::pack_page(page, is_mask);
  if (!page.colour.empty() && io::extension(task.output) != ".pgm") {
    io::write_colour(task.output, page.colour, page.resolution);
  } else {
    (is_mask ? io::write_mask : io::write_grey)(task.output, page.grey, page.resolution);
  }
  return {};
}

}  // namespace texelnet::extract
