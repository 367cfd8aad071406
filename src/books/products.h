#pragma once

#include <optional>

#include "books/plan.h"
#include "io/book.h"
#include "text/extract.h"

namespace texelnet::books {

/// Writes all the files of one page. If its output is a book, that page is returned instead.
std::optional<io::PackedPage> write_products(const Task& task, const Options& options,
                                             const io::Page& scan, text::Extraction extraction);

}  // namespace texelnet::books
