#include "extract/grey_page.h"

#include "extract/clean_page.h"

namespace texelnet::extract {

GreyImage grey_page(const PageResult& page) {
  if (page.doubts.empty()) return clean_page(page.scan.grey, page.mask);
  GreyImage kept = page.mask;
  std::ranges::transform(kept.values(), page.doubts.values(), kept.values().begin(),
                         std::ranges::min);
  return clean_page(page.scan.grey, kept);
}

}  // namespace texelnet::extract
