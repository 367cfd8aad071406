#pragma once

#include <memory>

#include "io/image/image.h"

/// Files of many pages: TIFF and PDF. Both take the same compressed bytes, so any thread can pack a
/// page, and appending it costs next to nothing.
namespace texelnet::io {

struct PackedPage {
  enum class Kind { mask, grey, colour };  ///< CCITT group 4 for a mask, else deflate

  Kind kind = Kind::mask;
  Index width = 0, height = 0;
  Resolution resolution;
  std::string bytes;
};

/// In colour if the page has any.
PackedPage pack_page(const Page& page, bool as_mask);

bool is_book_name(const Path& path);

/// The file appears only when it is finished.
class Book {
 public:
  virtual ~Book() = default;

  /// A PDF or a TIFF, by the extension.
  static std::unique_ptr<Book> create(const Path& path);

  virtual void add(const PackedPage& page) = 0;
  virtual void finish() = 0;
};

}  // namespace texelnet::io
