#include "io/image/image.h"

#include <fmt/core.h>
#include <libexif/exif-data.h>

#include <cstring>
#include <map>
#include <memory>

#include "core/error.h"
#include "io/image/pix.h"

namespace texelnet::io {
namespace {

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
        return has_alpha ? over_white(value, word & 255U) : value;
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

}  // namespace

void require_within_limit(Index width, Index height) {
  if (double(width) * double(height) > max_pixels) {
    throw Error(fmt::format("{} x {} pixels is past the limit of {} megapixels", width, height,
                            max_pixels / 1'000'000));
  }
}

int inspect_image(std::string_view bytes) {
  setMsgSeverity(L_SEVERITY_NONE);
  int format = IFF_UNKNOWN;
  if (bytes.size() >= 12) findFileFormatBuffer(data_of(bytes), &format);
  if (format == IFF_UNKNOWN)
    throw Error("not a PNG, JPEG, TIFF, PNM, WebP or BMP image, nor a PDF");
  int width = 0;
  int height = 0;
  pixReadHeaderMem(data_of(bytes), bytes.size(), nullptr, &width, &height, nullptr, nullptr,
                   nullptr);
  require_within_limit(width, height);
  return format == IFF_JFIF_JPEG ? jpeg_orientation(bytes) : 1;
}

Page page_of(Pix pix, int orientation, Colours colours) {
  pix = plain(std::move(pix), orientation);
  Page page{pixels_of<std::uint8_t>(pix, [](auto... channels) { return luma(channels...); }),
            {pixGetXRes(pix.get()), pixGetYRes(pix.get())}};
  if (colours == Colours::kept && pixGetDepth(pix.get()) == 32) {
    page.colour =
        pixels_of<Rgb>(pix, [](auto... channels) { return Rgb{std::uint8_t(channels)...}; });
    const auto is_grey = [](const Rgb& pixel) {
      return pixel[0] == pixel[1] && pixel[1] == pixel[2];
    };
    if (std::ranges::all_of(page.colour.values(), is_grey)) page.colour = {};
  }
  return page;
}

Page decode_page(std::string_view bytes, Colours colours) {
  const int orientation = inspect_image(bytes);
  return page_of(Pix(pixReadMem(data_of(bytes), bytes.size())), orientation, colours);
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
  const Pix pix = own(pixCreateNoInit(int(mask.columns()), int(mask.rows()), 1));
  const GreyImage bits = packed_bits(mask, sizeof(l_uint32));
  std::memcpy(line(pix, 0), bits.values().data(), bits.size());
  pixEndianByteSwap(pix.get());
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
