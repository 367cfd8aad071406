#include "io/image/image.h"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <memory>

#include "core/error.h"
#include "io/image/decoders.h"
#include "io/image/pix.h"

namespace texelnet::io {
namespace {

int format_for(const Path& path) {
  static const std::map<std::string, int> formats{
      {".png", IFF_PNG}, {".tif", IFF_TIFF_ZIP}, {".tiff", IFF_TIFF_ZIP}, {".pbm", IFF_PNM},
      {".pgm", IFF_PNM}, {".pnm", IFF_PNM},      {".bmp", IFF_BMP}};
  const auto found = formats.find(extension(path));
  if (found == formats.end()) {
    throw UsageError(path.string() + ": the name must end in .png, .tif, .pbm, .pgm or .bmp");
  }
  return found->second;
}

Pix pix_of_colours(const ColourImage& image) {
  Pix pix = own(pixCreate(int(image.columns()), int(image.rows()), 32));
  for (Index y = 0; y < image.rows(); ++y) {
    for (Index x = 0; x < image.columns(); ++x) {
      composeRGBPixel(image(y, x)[0], image(y, x)[1], image(y, x)[2], line(pix, y) + x);
    }
  }
  return pix;
}

/// `encode` has the arguments of pixWriteMem, less the format.
template <class Encode>
void write(const Path& path, const Pix& pix, Resolution resolution, Encode encode) {
  setMsgSeverity(L_SEVERITY_NONE);
  pixSetResolution(pix.get(), resolution.x, resolution.y);
  l_uint8* data = nullptr;
  std::size_t size = 0;
  const bool failed = encode(&data, &size, pix.get()) != 0;
  const std::unique_ptr<l_uint8, decltype(&lept_free)> owner(data, lept_free);
  if (failed) throw FileError(path, "the image could not be encoded");
  write_file(path, {reinterpret_cast<const char*>(data), size});
}

void write_lossless(const Path& path, const Pix& pix, Resolution resolution) {
  int format = format_for(path);
  if (format == IFF_TIFF_ZIP && pixGetDepth(pix.get()) == 1) format = IFF_TIFF_G4;
  write(path, pix, resolution,
        [&](auto... arguments) { return pixWriteMem(arguments..., format); });
}

}  // namespace

Pix pix_of(GreyView grey) {
  Pix pix = own(pixCreate(int(grey.columns()), int(grey.rows()), 8));
  for (Index y = 0; y < grey.rows(); ++y) {
    std::ranges::copy(grey.row(y), reinterpret_cast<std::uint8_t*>(line(pix, y)));
  }
  pixEndianByteSwap(pix.get());
  return pix;
}

Pix pix_of_mask(GreyView mask) {
  Pix pix = own(pixCreateNoInit(int(mask.columns()), int(mask.rows()), 1));
  const GreyImage bits = packed_bits(mask, sizeof(l_uint32));
  std::memcpy(line(pix, 0), bits.values().data(), bits.size());
  pixEndianByteSwap(pix.get());
  return pix;
}

void require_within_limit(Index width, Index height) {
  if (double(width) * double(height) > max_pixels) {
    throw Error(fmt::format("{} x {} pixels is past the limit of {} megapixels", width, height,
                            max_pixels / 1'000'000));
  }
}

void require_one_frame(Index frames) {
  if (frames > 1) throw Error("the file holds several frames; save them as a TIFF, or one a file");
}

void require_page_format(const Signature& signature) {
  if (signature.is_page && signature.format != Format::other) return;
  constexpr std::string_view formats =
      "PNG, JPEG, TIFF, PNM, WebP, BMP, GIF, JPEG 2000, HEIC or AVIF image, nor a PDF";
  if (signature.name.empty()) throw Error(fmt::format("not a {}", formats));
  throw Error(fmt::format("the file is {}, and not a {}", signature.name, formats));
}

Page decode_page(std::string_view bytes, Colours colours) {
  const Signature signature = signature_of(bytes);
  require_page_format(signature);
  switch (signature.format) {
    case Format::png: return decode_png(bytes).page(colours);
    case Format::jpeg: return decode_jpeg(bytes).page(colours);
    case Format::pnm: return decode_pnm(bytes).page(colours);
    case Format::bmp: return decode_bmp(bytes).page(colours);
    case Format::gif: return decode_gif(bytes).page(colours);
    case Format::webp: return decode_webp(bytes).page(colours);
    case Format::jpeg2000: return decode_jpeg2000(bytes).page(colours);
    case Format::heif: return decode_heif(bytes, 0).page(colours);
    case Format::tiff: return decode_tiff(bytes).page(colours);
    default: throw Error("a PDF is read only from a file");
  }
}

ColourImage coloured(GreyView grey) {
  ColourImage image(grey.rows(), grey.columns());
  for (Index y = 0; y < grey.rows(); ++y) {
    std::ranges::transform(grey.row(y), &image(y, 0), [](std::uint8_t tone) {
      return Rgb{tone, tone, tone};
    });
  }
  return image;
}

GreyImage packed_bits(GreyView mask, Index row_bytes) {
  GreyImage bits(mask.rows(), round_up(divide_up(mask.columns(), 8), row_bytes));
  for (Index y = 0; y < mask.rows(); ++y) {
    for (Index x = 0; x < mask.columns(); x += 8) {
      std::uint64_t tones = ~std::uint64_t{0};
      if (x + 8 <= mask.columns()) {
        std::memcpy(&tones, &mask(y, x), 8);
      } else {
        std::memcpy(&tones, &mask(y, x), mask.columns() - x);
      }
      // The product gathers the highest bit of each byte, in reverse order.
      bits(y, x / 8) =
          std::uint8_t((~tones >> 7U & 0x0101010101010101U) * 0x8040201008040201U >> 56U);
    }
  }
  return bits;
}

bool is_jpeg_name(const Path& path) {
  return extension(path) == ".jpg" || extension(path) == ".jpeg";
}

void require_image_extension(const Path& path) { format_for(path); }

void write_mask(const Path& path, GreyView mask, Resolution resolution) {
  if (extension(path) == ".pgm") return write_grey(path, mask, resolution);
  write_lossless(path, pix_of_mask(mask), resolution);
}

void write_grey(const Path& path, GreyView grey, Resolution resolution) {
  write_lossless(path, pix_of(grey), resolution);
}

void write_colour(const Path& path, const ColourImage& image, Resolution resolution) {
  write_lossless(path, pix_of_colours(image), resolution);
}

void write_jpeg(const Path& path, const ColourImage& image, Resolution resolution, int quality) {
  const Pix pix = pix_of_colours(image);
  write(path, pix, resolution,
        [&](auto... arguments) { return pixWriteMemJpeg(arguments..., quality, 0); });
}

}  // namespace texelnet::io
