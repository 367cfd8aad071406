#include "io/file/folders.h"

#include <algorithm>
#include <cstring>

namespace texelnet::io {

Listing list_folder(const Path& folder, bool (*is_wanted)(const Path&)) {
  Listing listing;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const Path& path = entry.path();
    if (path.filename().string().starts_with('.')) continue;
    (entry.is_directory() ? listing.folders
     : is_wanted(path)    ? listing.files
                          : listing.others)
        .push_back(path);
  }
  for (std::vector<Path>* paths : {&listing.files, &listing.folders, &listing.others}) {
    std::ranges::sort(
        *paths, [](const Path& a, const Path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  }
  return listing;
}

}  // namespace texelnet::io
