#pragma once

#include "extract/warning.h"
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
  std::string further_settings;  ///< any text that differs whenever a command's own options do
  std::vector<std::string> also_read;  ///< files that no output may replace
};

/// One page, and where its results go. Empty paths are not wanted.
struct Task {
  std::shared_ptr<const io::Document> document;
  io::Path input;
  Index page = 0;
  std::size_t source_hash = 0;  ///< of the input and the options, for the outputs' stamps
  io::Path output;              ///< the tasks of a book follow each other, and share it
  io::Path probability, regions, overlay;

  Index pixels() const { return document->pixels()[page]; }

  /// The file, and the page if it has several.
  std::string name() const;
};

struct Plan {
  std::vector<Task> tasks;
  Index pages = 0;  ///< of all inputs; one that cannot be opened counts as one page
  std::vector<std::pair<Task, std::vector<Warning>>> done_before;
  std::vector<std::string> notes;     ///< on what is not read, such as a subfolder
  std::vector<std::string> failures;  ///< of inputs that cannot be opened
};

/// Settles every output's name before any work is done. Throws if one would replace an input, or
/// another output.
Plan make_plan(const Options& options);

}  // namespace texelnet::extract
