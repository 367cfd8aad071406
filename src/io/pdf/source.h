#pragma once

#include <memory>
#include <mutex>

#include "io/file/files.h"
#include "io/pdf/page.h"

namespace texelnet::io::pdf {

class File;

/// What to read of a page: all that it shows, or its scan without the text, drawings and
/// annotations that lie over it.
enum class Extent { page, scan };

/// A part of a page, as it stands upright.
struct Area {
  double width = 0, height = 0;  ///< in points
  double dpi = 0;                ///< at which nothing of it is lost
};

struct PageFacts {
  Area page, scan;
  Index scan_bytes = 0;        ///< as they are stored
  bool is_scan = false;        ///< not born digital
  bool is_bare = false;        ///< it has images alone, and so may be straightened
  bool is_lossy = false;       ///< it has a JPEG or JPEG 2000 image
  bool is_searchable = false;  ///< it has text, beyond a stamp on a scan
  std::string damage;          ///< empty if none was seen

  const Area& area(Extent extent) const { return extent == Extent::page ? page : scan; }
};

/// An image that is all that there is to see, and how to make it stand like its page: first swap
/// the axes, and then mirror.
struct EmbeddedScan {
  Image image;  ///< raw, JPEG or G4
  bool inverted = false;
  bool transposed = false, mirrored_x = false, mirrored_y = false;
};

/// A page as a PDF of its own, which a renderer opens in a time that does not grow with the book.
struct SinglePage {
  std::string file;
  double scale = 1;                ///< points per unit of its boxes
  std::vector<std::string> jpegs;  ///< renderers pass over damage in these
};

/// A PDF to read pages from. Any thread may call it. Errors do not name the file.
class Source {
 public:
  explicit Source(Path path);
  ~Source();

  const Path& path() const { return path_; }
  const std::vector<PageFacts>& pages() const { return pages_; }
  bool is_signed() const { return is_signed_; }

  /// What it has beside the look of its pages, in words: "text", "bookmarks" and so on.
  const std::vector<std::string>& extras() const { return extras_; }

  /// Empty if the page must be rendered.
  std::optional<EmbeddedScan> embedded_scan(Index page, Extent extent) const;

  SinglePage single_page(Index page, Extent extent) const;

 private:
  Path path_;
  std::unique_ptr<File> file_;
  mutable std::mutex mutex_;
  std::vector<PageFacts> pages_;
  std::vector<std::string> extras_;
  bool is_signed_ = false;
};

}  // namespace texelnet::io::pdf
