#pragma once

#include <memory>

#include "io/image/image.h"

namespace texelnet::io {
namespace pdf {
class Source;
}

/// A file of pages: an image, a TIFF or a PDF. Opening it reads only headers.
class Document {
 public:
  virtual ~Document() = default;

  /// `dpi` is for PDF; 0 takes the resolution of each page's scan.
  static std::unique_ptr<Document> open(const Path& path, int dpi = 0);

  /// Of each page, as far as its header tells.
  const std::vector<Index>& pixels() const { return pixels_; }
  Index pages() const { return std::ssize(pixels_); }

  /// Any thread may read any page. Errors do not name the file.
  virtual Page read(Index page, Colours colours) const = 0;

  /// As `read`, but without the text, drawings and annotations that lie over the scan in a PDF.
  virtual Page read_scan(Index page, Colours colours) const { return read(page, colours); }

  /// The text that a PDF holds for the page, in UTF-8.
  virtual std::string read_text(Index /*page*/) const { return {}; }

  /// Null unless it is a PDF.
  virtual const pdf::Source* pdf() const { return nullptr; }

 protected:
  void add_page(Index pixels) { pixels_.push_back(pixels); }

 private:
  std::vector<Index> pixels_;
};

std::unique_ptr<Document> open_tiff(const Path& path);
std::unique_ptr<Document> open_pdf(const Path& path, int dpi);

}  // namespace texelnet::io
