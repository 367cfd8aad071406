#pragma once

#include "io/image/document.h"

/// From files of scans to files of clean pages, for one page or for whole books.
namespace texelnet::extract {

/// docs/extract.md explains these.
struct Options {
  std::vector<std::string> inputs;
  std::string output, format;
  std::string probability, regions, overlay;
  std::string model;  ///< a bundled model's name or a path; empty for the default
  bool grey = false, keep_pictures = false, guard = true, resume = false;
  int dpi = 0;
  std::vector<std::string> also_read;  ///< files that no output may replace
};

/// One page, and where its results go. Empty paths are not wanted.
struct Task {
  std::shared_ptr<const io::Document> document;
  io::Path input;
  Index page = 0;
  io::Path output;  ///< the tasks of a book follow each other, and share it
  io::Path probability, regions, overlay;

  Index pixels() const { return document->pixels()[page]; }

  /// The file, and the page if it has several.
  std::string name() const;
};

struct Plan {
  std::vector<Task> tasks;
  Index skipped = 0;                  ///< pages that were done before
  std::vector<std::string> failures;  ///< of inputs that cannot be opened
};

/// Settles every output's name before any work is done. Throws if one would replace an input, or
/// another output.
Plan make_plan(const Options& options);

}  // namespace texelnet::extract
