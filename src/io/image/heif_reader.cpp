// libheif brings four video codecs with it, so it is loaded only when a file needs it.

#include <dlfcn.h>
#include <fmt/core.h>
#include <libheif/heif.h>

#include <cstring>
#include <memory>

#include "core/error.h"
#include "io/image/decoders.h"

namespace texelnet::io {
namespace {

void* heif_symbol(const char* name) {
  static void* const library = [] {
    void* handle = dlopen("libheif.so.1", RTLD_NOW | RTLD_LOCAL);
    // Since version 1.13, this loads the codecs.
    if (void* init = handle != nullptr ? dlsym(handle, "heif_init") : nullptr)
      reinterpret_cast<heif_error (*)(void*)>(init)(nullptr);
    return handle;
  }();
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw Unavailable("reading HEIC and AVIF needs the package libheif1");
  return symbol;
}

#define HEIF(name) reinterpret_cast<decltype(&heif_##name)>(heif_symbol("heif_" #name))

void check_heif(const heif_error& error) {
  if (error.code != heif_error_Ok) throw Error(fmt::format("libheif says: {}", error.message));
}

class HeifFile {
 public:
  using Handle = std::unique_ptr<heif_image_handle, decltype(&heif_image_handle_release)>;

  explicit HeifFile(std::string_view bytes) : context_(HEIF(context_alloc)(), HEIF(context_free)) {
    check_heif(HEIF(context_read_from_memory_without_copy)(context_.get(), bytes.data(),
                                                           bytes.size(), nullptr));
    ids_.resize(HEIF(context_get_number_of_top_level_images)(context_.get()));
    HEIF(context_get_list_of_top_level_image_IDs)(context_.get(), ids_.data(), int(ids_.size()));
    if (ids_.empty()) throw Error("the file holds no image");
  }

  Index images() const { return std::ssize(ids_); }

  Handle handle(Index image) const {
    heif_image_handle* handle = nullptr;
    check_heif(HEIF(context_get_image_handle)(context_.get(), ids_.at(image), &handle));
    return {handle, HEIF(image_handle_release)};
  }

 private:
  std::unique_ptr<heif_context, decltype(&heif_context_free)> context_;
  std::vector<heif_item_id> ids_;
};

std::string heif_exif(const heif_image_handle* handle) {
  heif_item_id id = 0;
  if (HEIF(image_handle_get_list_of_metadata_block_IDs)(handle, "Exif", &id, 1) < 1) return {};
  std::string block(HEIF(image_handle_get_metadata_size)(handle, id), '\0');
  check_heif(HEIF(image_handle_get_metadata)(handle, id, block.data()));
  return block.erase(0, 4);  // an offset
}

}  // namespace

std::vector<Index> heif_pixels(std::string_view bytes) {
  const HeifFile file(bytes);
  std::vector<Index> pixels;
  for (Index image = 0; image < file.images(); ++image) {
    const HeifFile::Handle handle = file.handle(image);
    pixels.push_back(Index{HEIF(image_handle_get_width)(handle.get())} *
                     HEIF(image_handle_get_height)(handle.get()));
  }
  return pixels;
}

Raster decode_heif(std::string_view bytes, Index image) {
  const HeifFile file(bytes);
  const HeifFile::Handle handle = file.handle(image);
  require_within_limit(HEIF(image_handle_get_width)(handle.get()),
                       HEIF(image_handle_get_height)(handle.get()));
  const bool has_alpha = HEIF(image_handle_has_alpha_channel)(handle.get()) != 0;
  heif_image* decoded = nullptr;
  check_heif(HEIF(decode_image)(
      handle.get(), &decoded, heif_colorspace_RGB,
      has_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, nullptr));
  const std::unique_ptr<heif_image, decltype(&heif_image_release)> owner(decoded,
                                                                         HEIF(image_release));
  const Index height = HEIF(image_get_height)(decoded, heif_channel_interleaved);
  Raster raster(HEIF(image_get_width)(decoded, heif_channel_interleaved), height,
                {.colours = 3,
                 .alpha = has_alpha ? SampleLayout::Alpha::straight : SampleLayout::Alpha::none});
  int stride = 0;
  const std::uint8_t* rows =
      HEIF(image_get_plane_readonly)(decoded, heif_channel_interleaved, &stride);
  for (Index y = 0; y < height; ++y)
    std::memcpy(raster.row(y).data(), rows + y * stride, raster.row(y).size());
  apply_exif(heif_exif(handle.get()), raster);
  raster.orientation = 1;  // libheif has turned the image, and the format says to ignore EXIF's.
  return raster;
}

#undef HEIF

}  // namespace texelnet::io
