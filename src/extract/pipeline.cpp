#include "extract/pipeline.h"

#include "extract/grey_page.h"
#include "extract/text_mask.h"

namespace texelnet::extract {

PageResult process_page(io::Page scan, const RunNetwork& network, const PageOptions& options) {
  PageResult page{std::move(scan)};
  page.is_one_bit = options.layers && is_one_bit(page.scan);
  straighten_page(page, options.geometry);
  if (!page.is_one_bit) find_text_mask(page, network, options.probability, options.guard);
  if (options.regions) page.regions = find_text(page.mask, page.pictures);
  if (options.grey) page.grey = grey_page(page);
  if (options.ocr != nullptr) page.text = recognise_text(page, *options.ocr);
  if (options.layers && !page.is_one_bit) page.layers = make_layers(page, *options.layers);
  return page;
}

}  // namespace texelnet::extract
