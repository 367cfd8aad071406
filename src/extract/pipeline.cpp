#include "extract/pipeline.h"

#include "extract/grey_page.h"
#include "extract/text_mask.h"

namespace texelnet::extract {

PageResult process_page(io::Page scan, const RunNetwork& network, const PageOptions& options) {
  PageResult page{std::move(scan)};
  find_text_mask(page, network(page.scan, options.probability), options.guard);
  if (options.regions) page.regions = find_text(page.mask, page.pictures);
  if (options.grey) page.grey = grey_page(page);
  return page;
}

}  // namespace texelnet::extract
