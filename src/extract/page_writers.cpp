#include "extract/page_writers.h"

#include "extract/clean_steps.h"
#include "extract/overlay.h"
#include "extract/region_files.h"
#include "io/table/table_file.h"

namespace texelnet::extract {
namespace {

void create_parent(const io::Path& path) {
  if (path.has_parent_path()) create_directories(path.parent_path());
}

void write_overlay(const io::Path& path, const PageResult& result) {
  const ColourImage image = draw_overlay(result);
  if (io::is_jpeg_name(path)) return io::write_jpeg(path, image, result.scan.resolution, 90);
  io::write_colour(path, image, result.scan.resolution);
}

void write_probability(const io::Path& path, const Matrix<float>& values,
                       io::Resolution resolution) {
  if (io::extension(path) == ".npy") return io::write_table(path, values);
  io::write_grey(path, shade(values), resolution);
}

void paste_pictures(io::Page& page, std::span<const std::pair<Rect, io::Page>> pictures) {
  for (const auto& [box, picture] : pictures) {
    if (page.colour.empty() && !picture.colour.empty()) page.colour = io::coloured(page.grey);
    copy(picture.grey, page.grey.view().block(box));
    copy(picture.colour, page.colour.view().block(box));
  }
}

}  // namespace

void write_side_files(const Task& task, const PageResult& result) {
  for (const io::Path& path : {task.probability, task.regions, task.overlay}) create_parent(path);
  if (!task.regions.empty()) write_regions(task, result);
  if (!task.overlay.empty()) write_overlay(task.overlay, result);
  if (!task.probability.empty())
    write_probability(task.probability, result.probability, result.scan.resolution);
}

std::optional<io::PackedPage> write_page(const io::Path& output, PageResult result,
                                         bool keep_pictures, bool pictures_as_jpeg) {
  create_parent(output);
  if (!keep_pictures) result.pictures.clear();
  if (!result.pictures.empty() && result.grey.empty() && io::extension(output) == ".pdf") {
    io::PackedPage packed = io::empty_page(result.scan);
    packed.layers = mask_over_pictures(result, pictures_as_jpeg);
    return packed;
  }
  const auto pictures = cut_out_pictures(result, result.scan);
  const bool is_mask = result.grey.empty() && pictures.empty();
  io::Page page{std::move(result.grey.empty() ? result.mask : result.grey), result.scan.resolution};
  paste_pictures(page, pictures);
  if (io::is_book_name(output)) return io::pack_page(page, is_mask);
  if (!page.colour.empty() && io::extension(output) != ".pgm") {
    io::write_colour(output, page.colour, page.resolution);
  } else {
    (is_mask ? io::write_mask : io::write_grey)(output, page.grey, page.resolution);
  }
  return {};
}

}  // namespace texelnet::extract
