#pragma once

#include "io/pdf/source.h"

namespace texelnet::io::pdf {

/// Writes a PDF. If pages come from other PDFs, it is an edited copy of the first of those, and so
/// has that one's bookmarks, forms, metadata and all else. The file appears only once it is whole.
class Writer {
 public:
  /// `archival` asks for PDF/A-2b.
  Writer(const Path& path, bool archival);
  ~Writer();

  /// `page` was read from page `number` of `source`, unless that is null. The source must outlive
  /// the writer.
  void add(const Page& page, const Source* source = nullptr, Index number = 0);

  /// Returns a note for each thing that could not be kept.
  std::vector<std::string> finish();

 private:
  class Assembly;
  std::unique_ptr<Assembly> assembly_;
};

}  // namespace texelnet::io::pdf
