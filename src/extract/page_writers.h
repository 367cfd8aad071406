#pragma once

#include <optional>

#include "extract/extractor.h"
#include "extract/plan.h"
#include "io/image/book.h"

namespace texelnet::extract {

/// Writes all the files of one page. If its output is a book, that page is returned instead.
std::optional<io::PackedPage> write_products(const Task& task, const Options& options,
                                             const io::Page& scan, Extraction extraction);

}  // namespace texelnet::extract
