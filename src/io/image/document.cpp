#include "io/image/document.h"

#include <fmt/core.h>

#include "core/error.h"
#include "io/image/decoders.h"

namespace texelnet::io {
namespace {

class SingleImage final : public Document {
 public:
  explicit SingleImage(Path path) : path_(std::move(path)) { add_page(header_pixels(path_)); }

  Page read(Index /*page*/, Colours colours) const override {
    return decode_page(read_file(path_), colours);
  }

 private:
  Path path_;
};

class HeifDocument final : public Document {
 public:
  explicit HeifDocument(Path path) : path_(std::move(path)) {
    for (const Index pixels : heif_pixels(read_file(path_))) add_page(pixels);
  }

  Page read(Index page, Colours colours) const override {
    return decode_heif(read_file(path_), page).page(colours);
  }

 private:
  Path path_;
};

/// Mail programs and web servers put bytes before a PDF's header, and PDF readers allow for that.
bool is_pdf_with_preamble(const Path& path) {
  return read_start(path, 1U << 16U).find("%PDF-") != std::string::npos;
}

}  // namespace

std::unique_ptr<Document> Document::open(const Path& path, int dpi) {
  require_readable(path);
  return with_file_context(path, [&]() -> std::unique_ptr<Document> {
    if (is_directory(path)) throw Error("is a folder, where a page is needed");
    if (!is_regular_file(path)) throw Error("pages cannot be read from a pipe; save it to a file");
    const Signature signature = signature_of(read_start(path, signature_bytes));
    if (signature.format == Format::pdf ||
        (signature.format == Format::unknown && is_pdf_with_preamble(path))) {
      return open_pdf(canonical(path), dpi);
    }
    if (signature.format == Format::tiff) return open_tiff(path);
    if (signature.format == Format::heif) return std::make_unique<HeifDocument>(path);
    return std::make_unique<SingleImage>(path);
  });
}

Page read_page(const Path& path, Colours colours) {
  const std::unique_ptr<Document> document = Document::open(path);
  if (document->pages() > 1) {
    throw FileError(path, fmt::format("has {} pages, where one is needed", document->pages()));
  }
  return with_file_context(path, [&] { return document->read(0, colours); });
}

ColourImage read_colour(const Path& path) {
  Page page = read_page(path, Colours::kept);
  return page.colour.empty() ? coloured(page.grey) : std::move(page.colour);
}

}  // namespace texelnet::io
