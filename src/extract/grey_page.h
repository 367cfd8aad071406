#pragma once

#include "extract/page_result.h"

namespace texelnet::extract {

/// `clean_page` of the mask and of all that the audit doubts.
GreyImage grey_page(const PageResult& page);

}  // namespace texelnet::extract
