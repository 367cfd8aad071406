#pragma once

#include "extract/page_result.h"

namespace texelnet::extract {

/// From the network's output to the page's mask, probability, pictures, doubts and warnings.
void find_text_mask(PageResult& page, Extraction extraction, bool guard);

}  // namespace texelnet::extract
