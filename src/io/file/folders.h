#pragma once

#include <vector>

#include "io/file/files.h"

namespace texelnet::io {

/// All that a folder holds but hidden files. Each list is sorted by name, with the numbers in names
/// in their order: 9 comes before 10.
struct Listing {
  std::vector<Path> files;    ///< those that are wanted
  std::vector<Path> folders;  ///< which are not entered
  std::vector<Path> others;
};

Listing list_folder(const Path& folder, bool (*is_wanted)(const Path&));

}  // namespace texelnet::io
