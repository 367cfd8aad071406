#include "io/image.h"

#include <fmt/core.h>
#include <leptonica/allheaders.h>
#include <libexif/exif-data.h>

#include <map>
#include <memory>

#include "core/error.h"

namespace texelnet::io {
namespace {

struct DestroyPix {
  void operator()(PIX* pix) const { pixDestroy(&pix); }
};
using Pix = std::unique_ptr<PIX, DestroyPix>;

Pix own(PIX* pix) {
  if (pix == nullptr) throw std::bad_alloc();
  return Pix(pix);
}

l_uint32* line(const Pix& pix, Index y) { return pixGetData(pix.get()) + y * pixGetWpl(pix.get()); }

const l_uint8* data_of(std::string_view bytes) {
  return reinterpret_cast<const l_uint8*>(bytes.data());
}

/// EXIF's code, from 1 (upright) to 8. Leptonica ignores it in JPEG files.
int jpeg_orientation(std::string_view bytes) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(data_of(bytes), unsigned(bytes.size())), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

Pix upright(Pix pix, int orientation) {
  if (orientation < 2 || orientation > 8) return pix;
  constexpr std::array quarter_turns{0, 0, 2, 2, 1, 1, 3, 3};
  constexpr std::array mirrored{false, true, false, true, true, false, true, false};
  const Resolution before{pixGetXRes(pix.get()), pixGetYRes(pix.get())};
  pix = own(pixRotateOrth(pix.get(), quarter_turns.at(orientation - 1)));
  if (mirrored.at(orientation - 1)) pixFlipLR(pix.get(), pix.get());
  if (orientation >= 5) pixSetResolution(pix.get(), before.y, before.x);
  return pix;
}

int count_tiff_pages(std::string_view bytes) {
  std::FILE* stream = fopenReadFromMemory(data_of(bytes), bytes.size());
  if (stream == nullptr) throw std::bad_alloc();
  int pages = 0;
  tiffGetCount(stream, &pages);
  std::fclose(stream);
  return pages;
}

/// Refuses what should not be decoded, and returns the orientation.
int inspect(std::string_view bytes) {
  setMsgSeverity(L_SEVERITY_NONE);
  int format = IFF_UNKNOWN;
  if (bytes.size() >= 12) findFileFormatBuffer(data_of(bytes), &format);
  if (bytes.starts_with("%PDF")) throw Error("a PDF, not an image; pdftoppm turns it into pages");
  if (format == IFF_UNKNOWN) {
    throw Error("not a PNG, JPEG, TIFF, PNM, WebP or BMP image");
  }
  int width = 0;
  int height = 0;
  pixReadHeaderMem(data_of(bytes), bytes.size(), nullptr, &width, &height, nullptr, nullptr,
                   nullptr);
  if (Index{width} * height > max_pixels) {
    throw Error(fmt::format("{} x {} pixels is past the limit of {} megapixels", width, height,
                            max_pixels / 1'000'000));
  }
  if (const int pages = L_FORMAT_IS_TIFF(format) ? count_tiff_pages(bytes) : 1; pages > 1) {
    throw Error(fmt::format("the TIFF has {} pages; tiffsplit makes a file of each", pages));
  }

  return format == IFF_JFIF_JPEG ? jpeg_orientation(bytes) : 1;
}

/// Eight-bit grey with no palette, or RGBA.
Pix plain(Pix pix, int orientation) {
  if (!pix) throw Error("the image is cut off or damaged");
  if (pixGetColormap(pix.get()) != nullptr) {
    pix = own(pixRemoveColormap(pix.get(), REMOVE_CMAP_BASED_ON_SRC));
  }
  if (const int depth = pixGetDepth(pix.get()); depth != 8 && depth != 32) {
    pix = own(pixConvertTo8(pix.get(), 0));
  }
  return upright(std::move(pix), orientation);
}

/// Decodes from the file, so that its bytes are not in memory beside the pixels.
Pix read(const Path& path) {
  return blaming(path, [&] {
    const int orientation = inspect(read_file(path));
    Pix pix(pixRead(path.c_str()));
    if (!pix && extension(path).starts_with(".tif")) {
      throw Error("the TIFF is cut off, damaged or tiled; tiffcp -s turns tiles into strips");
    }
    return plain(std::move(pix), orientation);
  });
}

/// `convert` turns the red, green and blue of a pixel, laid over white, into a T.
template <class T, class Convert>
Matrix<T> pixels_of(const Pix& pix, Convert convert) {
  Matrix<T> image(pixGetHeight(pix.get()), pixGetWidth(pix.get()));
  const bool grey = pixGetDepth(pix.get()) == 8;
  const bool has_alpha = pixGetSpp(pix.get()) == 4;
  for (Index y = 0; y < image.rows(); ++y) {
    const l_uint32* words = line(pix, y);
    const std::span<T> row = image.row(y);
    for (std::size_t x = 0; x < row.size(); ++x) {
      if (grey) {
        const unsigned tone = GET_DATA_BYTE(words, x);
        row[x] = convert(tone, tone, tone);
        continue;
      }
      const auto channel = [&, word = words[x]](unsigned shift) {
        const unsigned value = (word >> shift) & 255U;
        return has_alpha ? 255 - ((255 - value) * (word & 255U) + 127) / 255 : value;
      };
      row[x] = convert(channel(L_RED_SHIFT), channel(L_GREEN_SHIFT), channel(L_BLUE_SHIFT));
    }
  }
  return image;
}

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

Pix pix_of(GreyView grey) {
  Pix pix = own(pixCreate(int(grey.columns()), int(grey.rows()), 8));
  for (Index y = 0; y < grey.rows(); ++y) {
    std::ranges::copy(grey.row(y), reinterpret_cast<std::uint8_t*>(line(pix, y)));
  }
  pixEndianByteSwap(pix.get());
  return pix;
}

Pix pix_of(const ColourImage& image) {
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

Page page_of(const Pix& pix) {
  const auto luma = [](unsigned red, unsigned green, unsigned blue) {
    return std::uint8_t((19595 * red + 38470 * green + 7471 * blue + 32768) >> 16U);
  };
  return {pixels_of<std::uint8_t>(pix, luma), {pixGetXRes(pix.get()), pixGetYRes(pix.get())}};
}

}  // namespace

Page decode_page(std::string_view bytes) {
  const int orientation = inspect(bytes);
  return page_of(plain(Pix(pixReadMem(data_of(bytes), bytes.size())), orientation));
}

Page read_page(const Path& path) { return page_of(read(path)); }

ColourImage read_colour(const Path& path) {
  const Pix pix = read(path);
  return pixels_of<Rgb>(pix, [](auto... channels) { return Rgb{std::uint8_t(channels)...}; });
}

void require_image_extension(const Path& path) { format_for(path); }

void write_mask(const Path& path, GreyView mask, Resolution resolution) {
  Pix pix = pix_of(mask);
  if (extension(path) != ".pgm") pix = own(pixThresholdToBinary(pix.get(), 128));
  write_lossless(path, pix, resolution);
}

void write_grey(const Path& path, GreyView grey, Resolution resolution) {
  write_lossless(path, pix_of(grey), resolution);
}

void write_colour(const Path& path, const ColourImage& image, Resolution resolution) {
  write_lossless(path, pix_of(image), resolution);
}

void write_jpeg(const Path& path, const ColourImage& image, Resolution resolution, int quality) {
  const Pix pix = pix_of(image);
  write(path, pix, resolution,
        [&](auto... arguments) { return pixWriteMemJpeg(arguments..., quality, 0); });
}

}  // namespace texelnet::io
