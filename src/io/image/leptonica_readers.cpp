// GIF, WebP and JPEG 2000. Leptonica decodes their pixels, and what it overlooks is read here.

#include <fmt/core.h>

#include "core/error.h"
#include "io/file/bytes.h"
#include "io/file/signatures.h"
#include "io/image/decoders.h"
#include "io/image/pix.h"

namespace texelnet::io {
namespace {

Pix read_pix(std::string_view bytes) {
  setMsgSeverity(L_SEVERITY_NONE);
  Pix pix(pixReadMem(unsigned_bytes(bytes), bytes.size()));
  if (!pix) {
    throw Error(
        fmt::format("the file is {} that is cut off, damaged, or of a kind that is not read",
                    signature_of(bytes).name));
  }
  return pix;
}

/// Refuses an image past the limit, and returns its samples for each pixel.
int inspect_header(std::string_view bytes) {
  setMsgSeverity(L_SEVERITY_NONE);
  int width = 0;
  int height = 0;
  int samples = 0;
  pixReadHeaderMem(unsigned_bytes(bytes), bytes.size(), nullptr, &width, &height, nullptr, &samples,
                   nullptr);
  require_within_limit(width, height);
  return samples;
}

Raster raster_of(Pix pix) {
  if (pixGetColormap(pix.get()) != nullptr)
    pix = own(pixRemoveColormap(pix.get(), REMOVE_CMAP_BASED_ON_SRC));
  const bool is_grey = pixGetDepth(pix.get()) != 32;
  if (is_grey) pix = own(pixConvertTo8(pix.get(), 0));
  const bool has_alpha = !is_grey && pixGetSpp(pix.get()) == 4;
  const SampleLayout layout{
      .colours = is_grey ? 1 : 3,
      .alpha = has_alpha ? SampleLayout::Alpha::straight : SampleLayout::Alpha::none};
  Raster raster(pixGetWidth(pix.get()), pixGetHeight(pix.get()), layout);
  raster.resolution = {pixGetXRes(pix.get()), pixGetYRes(pix.get())};
  pixEndianByteSwap(pix.get());
  for (Index y = 0; y < pixGetHeight(pix.get()); ++y) {
    const auto* from = reinterpret_cast<const std::uint8_t*>(line(pix, y));
    const std::span<std::uint8_t> to = raster.row(y);
    if (layout.channels() == 3) {
      for (std::size_t x = 0; x < to.size() / 3; ++x) std::memcpy(&to[3 * x], from + 4 * x, 3);
    } else {
      std::memcpy(to.data(), from, to.size());
    }
  }
  return raster;
}

/// Checks the number and size of a GIF's frames, and returns its transparent colour, or -1.
int inspect_gif(std::string_view bytes) {
  const auto byte = [&](std::size_t at) -> unsigned { return number_at<std::uint8_t>(bytes, at); };
  const auto palette_bytes = [](unsigned flags) { return flags < 128 ? 0 : 6U << (flags & 7U); };
  constexpr unsigned graphic_control = 0xF9;
  int transparent = -1;
  Index frames = 0;
  for (std::size_t at = 13 + palette_bytes(byte(10)); byte(at) == '!' || byte(at) == ','; ++at) {
    if (byte(at) == ',') {
      require_within_limit(number_at<std::uint16_t>(bytes, at + 5),
                           number_at<std::uint16_t>(bytes, at + 7));
      require_one_frame(++frames);
      at += 11 + palette_bytes(byte(at + 9));
    } else {
      if (byte(at + 1) == graphic_control && byte(at + 3) % 2 == 1) transparent = int(byte(at + 6));
      at += 2;
    }
    while (byte(at) != 0) at += byte(at) + 1;
  }
  return transparent;
}

}  // namespace

Raster decode_gif(std::string_view bytes) {
  const int transparent = inspect_gif(bytes);
  Pix pix = read_pix(bytes);
  if (PIXCMAP* palette = pixGetColormap(pix.get()); palette != nullptr && transparent >= 0)
    pixcmapResetColor(palette, transparent, 255, 255, 255);
  return raster_of(std::move(pix));
}

Raster decode_webp(std::string_view bytes) {
  std::string_view exif;
  Index frames = 0;
  for (std::size_t at = 12; at + 8 <= bytes.size();) {
    const std::string_view name = bytes.substr(at, 4);
    const Index size = number_at<std::uint32_t>(bytes, at + 4);
    if (name == "EXIF") exif = bytes.substr(at + 8, size);
    if (name == "ANMF") require_one_frame(++frames);
    at += 8 + round_up(size, 2);
  }
  inspect_header(bytes);
  Raster raster = raster_of(read_pix(bytes));
  apply_exif(exif, raster);
  return raster;
}

Raster decode_jpeg2000(std::string_view bytes) {
  const int samples = inspect_header(bytes);
  Pix pix = read_pix(bytes);
  if (samples % 2 == 0) pixSetSpp(pix.get(), 4);  // Leptonica reads the alpha, but does not say so.
  return raster_of(std::move(pix));
}

Index header_pixels(const Path& path) {
  const std::string start = read_start(path, signature_bytes);
  const auto pixels = [&]<class T>(T /*type*/, std::size_t at) {
    if (start.size() < at + 2 * sizeof(T)) return Index{0};
    return std::abs(Index{number_at<T>(start, at)} * number_at<T>(start, at + sizeof(T)));
  };
  const Format format = signature_of(start).format;
  if (format == Format::unknown || format == Format::other) return 0;
  // Leptonica would print complaints of a PNM's depth, and decode the whole of a GIF or BMP.
  if (format == Format::pnm) return pnm_pixels(read_start(path, 1U << 12U));
  if (format == Format::gif) return pixels(std::uint16_t{}, 6);
  if (format == Format::bmp)
    return start[14] == 12 ? pixels(std::uint16_t{}, 18) : pixels(std::int32_t{}, 18);
  setMsgSeverity(L_SEVERITY_NONE);
  int width = 0;
  int height = 0;
  pixReadHeader(path.c_str(), nullptr, &width, &height, nullptr, nullptr, nullptr);
  return Index{width} * height;
}

}  // namespace texelnet::io
