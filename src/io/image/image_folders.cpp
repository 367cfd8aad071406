#include "io/image/image_folders.h"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <set>

#include "core/error.h"
#include "core/strings.h"
#include "io/image/image.h"

namespace texelnet::io {
namespace {

std::vector<Path> list(const Path& path, bool (*is_wanted)(const Path&)) {
  if (!is_directory(path)) return {path};
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    const Path& file = entry.path();
    const bool hidden = file.filename().string().starts_with('.');
    if (!hidden && !entry.is_directory() && is_wanted(file)) files.push_back(file);
  }
  if (files.empty()) throw FileError(path, "the folder holds no images");
  std::ranges::sort(files);
  return files;
}

std::multimap<std::string, Path> by_name(const Path& path) {
  std::multimap<std::string, Path> images;
  for (const Path& image : list_images(path))
    images.emplace(lower_case(image.stem().string()), image);
  return images;
}

}  // namespace

bool is_image_name(const Path& path) {
  static const std::set<std::string> known{".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pbm",
                                           ".pgm", ".ppm", ".pnm",  ".bmp", ".webp"};
  return known.contains(extension(path));
}

std::vector<Path> list_images(const Path& path) { return list(path, is_image_name); }

void sort_by_numbers(std::vector<Path>& files) {
  std::ranges::sort(
      files, [](const Path& a, const Path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
}

std::vector<Path> list_documents(const Path& path) {
  std::vector<Path> files =
      list(path, [](const Path& file) { return is_image_name(file) || extension(file) == ".pdf"; });
  sort_by_numbers(files);
  return files;
}

std::vector<ImagePair> pair_images(const Path& images, const Path& truths) {
  if (!is_directory(truths)) {
    if (!is_directory(images)) return {{images, truths}};
    throw FileError(truths, fmt::format("must be a folder, as {} is", images.string()));
  }
  const auto all_images = by_name(images);
  const auto all_truths = by_name(truths);
  const bool one_folder = is_directory(images) && equivalent(images, truths);

  std::vector<ImagePair> pairs;
  for (const auto& [name, image] : all_images) {
    if (name.ends_with("_gt") && all_images.contains(name.substr(0, name.size() - 3))) continue;
    const std::string wanted =
        one_folder || all_truths.contains(name + "_gt") ? name + "_gt" : name;
    if (all_truths.count(wanted) != 1) {
      throw FileError(image,
                      fmt::format("{} holds {} image named {}", truths.string(),
                                  all_truths.contains(wanted) ? "more than one" : "no", wanted));
    }
    pairs.push_back({image, all_truths.find(wanted)->second});
  }
  return pairs;
}

std::pair<GreyImage, GreyImage> read_pair(const ImagePair& pair) {
  GreyImage image = read_page(pair.image).grey;
  GreyImage truth = read_page(pair.truth).grey;
  if (image.rows() != truth.rows() || image.columns() != truth.columns()) {
    throw FileError(pair.image,
                    fmt::format("is {} x {} pixels, but {} is {} x {}", image.columns(),
                                image.rows(), pair.truth.string(), truth.columns(), truth.rows()));
  }
  return {std::move(image), std::move(truth)};
}

}  // namespace texelnet::io
