#include <fmt/core.h>
#include <png.h>

#include <cstring>

#include "core/error.h"
#include "io/image/decoders.h"

namespace texelnet::io {
namespace {

class PngReader {
 public:
  explicit PngReader(std::string_view bytes)
      : rest_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](auto, auto) {})),
        info_(png_create_info_struct(png_)) {}
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  Raster read() {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, this, supply);
    png_set_read_user_chunk_fn(png_, nullptr, refuse_animation);
    png_read_info(png_, info_);
    png_set_expand(png_);  // Palettes, low depths and a transparent tone become plain samples.
    png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);

    const int channels = png_get_channels(png_, info_);
    const Index height = png_get_image_height(png_, info_);
    Raster raster(
        png_get_image_width(png_, info_), height,
        {.colours = channels < 3 ? 1 : 3,
         .alpha = channels % 2 == 0 ? SampleLayout::Alpha::straight : SampleLayout::Alpha::none,
         .bytes = png_get_bit_depth(png_, info_) / 8});
    for (Index y = 0; y < passes * height; ++y)
      png_read_row(png_, raster.row(y % height).data(), nullptr);
    png_read_end(png_, info_);

    raster.resolution = resolution_of(png_get_x_pixels_per_meter(png_, info_),
                                      png_get_y_pixels_per_meter(png_, info_), inches_a_metre);
    png_uint_32 size = 0;
    if (png_bytep exif = nullptr; png_get_eXIf_1(png_, info_, &size, &exif) != 0)
      apply_exif({reinterpret_cast<const char*>(exif), size}, raster);
    return raster;
  }

 private:
  static void fail(png_structp /*png*/, const char* cause) {
    throw Error(fmt::format("the image is cut off or damaged: {}", cause));
  }

  static void supply(png_structp png, png_bytep to, std::size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) throw Error("the image is cut off or damaged");
    std::memcpy(to, rest.data(), count);
    rest.remove_prefix(count);
  }

  static int refuse_animation(png_structp /*png*/, png_unknown_chunkp chunk) {
    if (std::memcmp(chunk->name, "acTL", 4) == 0 && chunk->size >= 4)
      require_one_frame(png_get_uint_32(chunk->data));
    return 1;
  }

  std::string_view rest_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

Raster decode_png(std::string_view bytes) { return PngReader(bytes).read(); }

}  // namespace texelnet::io
