#pragma once

#include "extract/page_result.h"

/// The steps of `process_page` that make a page for `texelnet clean`.
namespace texelnet::extract {

enum class CleanMode {
  layers,  ///< looks like the paper
  whiten,  ///< one image, with the paper and its shadows evened out
  grey,    ///< the text with its soft edges, and the pictures, on white
  mask,    ///< one-bit text, and the pictures, on white
};

/// Whether it has only black and white. Such a scan is its own mask.
bool is_one_bit(const io::Page& scan);

/// Replaces the scan by the straight page. A one-bit page gets its mask and its layer here. The
/// layer holds the scan's own bits, which the PDF's reader is left to deskew.
void straighten_page(PageResult& page, const clean::GeometryOptions& options);

/// From the unit square of the scan as it was read to the straight page, which has no corners.
io::pdf::Affine placement(const clean::Geometry& geometry);

ocr::Text recognise_text(const PageResult& page, const ocr::Tesseract& tesseract);

std::vector<io::pdf::Layer> make_layers(const PageResult& page, CleanMode mode);

/// Each of the page's pictures, from `source`, without what lies outside the sheet in a photograph.
std::vector<std::pair<Rect, io::Page>> cut_out_pictures(const PageResult& page,
                                                        const io::Page& source);

/// One-bit text over whole pictures on white. The page must have its regions.
std::vector<io::pdf::Layer> mask_over_pictures(const PageResult& page, bool as_jpeg);

}  // namespace texelnet::extract
