#pragma once

#include "extract/page_result.h"

namespace texelnet::extract {

/// Runs the network, and fills in the page's mask, probability, pictures, doubts and warnings.
void find_text_mask(PageResult& page, const RunNetwork& network, bool keep_probability, bool guard);

}  // namespace texelnet::extract
