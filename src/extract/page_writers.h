#pragma once

#include <optional>

#include "extract/page_result.h"
#include "extract/plan.h"
#include "io/image/book.h"

namespace texelnet::extract {

/// Writes the regions, the overlay and the probability, where the task has a name for them.
void write_side_files(const Task& task, const PageResult& result);

/// Writes the grey page if there is one, and else the mask. If `output` names a book, the page is
/// returned instead, ready to be added to it. Only a PDF takes pictures as JPEG.
std::optional<io::PackedPage> write_page(const io::Path& output, PageResult result,
                                         bool keep_pictures, bool pictures_as_jpeg);

}  // namespace texelnet::extract
