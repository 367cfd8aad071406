#pragma once

#include <memory>

#include "io/image/document.h"
#include "io/pdf/page.h"

/// Files of many pages: TIFF and PDF. Both take the same compressed bytes, so any thread can pack a
/// page, and appending it costs next to nothing.
namespace texelnet::io {

using PackedPage = pdf::Page;

/// CCITT group 4 for a mask, and else deflate, in colour if the page has any.
pdf::Image pack_lossless(const Page& page, bool as_mask);
pdf::Image pack_jpeg(const Page& page, int quality, bool subsample_chroma = true);

/// A page of this size and resolution, with no layers yet.
PackedPage empty_page(const Page& page);

/// The page as one lossless layer, which is all that a TIFF takes.
PackedPage pack_page(const Page& page, bool as_mask);

bool is_book_name(const Path& path);

/// The file appears only when it is finished.
class Book {
 public:
  virtual ~Book() = default;

  /// A PDF or a TIFF, by the extension. `archival` asks for PDF/A.
  static std::unique_ptr<Book> create(const Path& path, bool archival = false);

  /// If the page was read from page `number` of a PDF, a PDF keeps all else that `source` has. The
  /// source must outlive the book.
  virtual void add(const PackedPage& page, const Document* source = nullptr, Index number = 0) = 0;

  /// Returns a note for each thing that a PDF could not keep.
  virtual std::vector<std::string> finish() = 0;
};

}  // namespace texelnet::io
