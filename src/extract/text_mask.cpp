#include "extract/text_mask.h"

#include "extract/score.h"

namespace texelnet::extract {

void find_text_mask(PageResult& page, Extraction extraction, bool /*guard*/) {
  page.pictures = find_pictures(extraction);
  page.mask = std::move(extraction.mask);
  page.probability = std::move(extraction.probability);
  constexpr int content_contrast = 40;
  if (std::ranges::none_of(page.mask.values(), is_text) &&
      mlp::page_contrast(page.scan.grey) > content_contrast) {
    page.warnings.push_back({"the page is not blank, but no text was found in it"});
  }
}

}  // namespace texelnet::extract
