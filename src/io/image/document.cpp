#include "io/image/document.h"

#include <fmt/core.h>

#include <fstream>

#include "core/error.h"
#include "io/image/pix.h"

namespace texelnet::io {
namespace {

class SingleImage final : public Document {
 public:
  explicit SingleImage(Path path) : path_(std::move(path)) {
    int width = 0;
    int height = 0;
    pixReadHeader(path_.c_str(), nullptr, &width, &height, nullptr, nullptr, nullptr);
    add_page(Index{width} * height);
  }

  /// Decodes from the file, so that its bytes are not in memory beside the pixels.
  Page read(Index /*page*/, Colours colours) const override {
    const int orientation = inspect_image(read_file(path_));
    return page_of(Pix(pixRead(path_.c_str())), orientation, colours);
  }

 private:
  Path path_;
};

}  // namespace

std::unique_ptr<Document> Document::open(const Path& path, int dpi) {
  require_readable(path);
  setMsgSeverity(L_SEVERITY_NONE);
  std::string start(4, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return with_file_context(path, [&]() -> std::unique_ptr<Document> {
    if (start == "%PDF") return open_pdf(path, dpi);
    if (start.starts_with("II") || start.starts_with("MM")) return open_tiff(path);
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
