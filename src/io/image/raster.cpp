#include "io/image/raster.h"

#include <libexif/exif-data.h>

#include <bit>
#include <cmath>
#include <memory>

#include "core/error.h"
#include "io/file/bytes.h"
#include "io/image/luma.h"

namespace texelnet::io {
namespace {

bool is_plain(const SampleLayout& layout) {
  return layout.bytes == 1 && layout.alpha == SampleLayout::Alpha::none && !layout.is_white_zero &&
         (layout.maximum == 0 || layout.maximum == 255);
}

/// The eight-bit tone of each sample that so many bytes can hold.
std::vector<std::uint8_t> tone_table(int bytes, unsigned maximum, bool rounds) {
  std::vector<std::uint8_t> tones(1U << (8U * bytes), 255);
  for (unsigned sample = 0; sample < std::min<std::size_t>(maximum, tones.size()); ++sample) {
    tones[sample] = maximum < 255 || rounds ? (sample * 255 + maximum / 2) / maximum
                                            : sample * 256 / (maximum + 1);
  }
  return tones;
}

/// The largest number of 8, 10, 12, 14 or 16 bits that is needed for `sample`.
unsigned maximum_that_holds(unsigned sample) {
  return (1U << round_up(std::max<Index>(std::bit_width(sample), 8), 2)) - 1;
}

template <class T>
Matrix<T> upright(Matrix<T> image, int orientation) {
  if (orientation >= 5) image = transposed(image.view());
  const int turn = (orientation - 1) % 4;
  if (turn >= 2) std::ranges::reverse(image.values());
  for (Index y = 0; y < image.rows() && turn % 2 == 1; ++y) std::ranges::reverse(image.row(y));
  return image;
}

/// Programs that know no resolution write 1, and no page is scanned so coarsely.
Resolution plausible(Resolution resolution) {
  constexpr int coarsest = 10;
  return std::min(resolution.x, resolution.y) < coarsest ? Resolution{} : resolution;
}

}  // namespace

Raster::Raster(Index width, Index height, const SampleLayout& layout)
    : width_(width), layout_(layout) {
  if (width <= 0 || height <= 0) throw Error("the image has no pixels");
  require_within_limit(width, height);
  if (is_plain(layout) && layout.colours == 3) {
    colour_ = {height, width};
  } else {
    bytes_ = {height, width * layout.channels() * layout.bytes};
  }
}

std::span<std::uint8_t> Raster::row(Index y) {
  if (colour_.empty()) return bytes_.row(y);
  return {reinterpret_cast<std::uint8_t*>(&colour_(y, 0)), std::size_t(3 * width_)};
}

/// Leaves plain grey or RGB, laid over white.
template <class Sample>
void Raster::convert_samples() {
  const int colours = layout_.colours;
  const int channels = layout_.channels();
  const auto sample = [&](Index y, Index x, int channel) -> unsigned {
    Sample value;
    std::memcpy(&value, &bytes_(y, (x * channels + channel) * Index{sizeof value}), sizeof value);
    return value;
  };
  std::array<unsigned, 2> used_bits{};  // of the colours, and of alpha
  for (Index y = 0; y < bytes_.rows(); ++y) {
    for (Index x = 0; x < width_; ++x) {
      for (int c = 0; c < channels; ++c) used_bits[c < colours ? 0 : 1] |= sample(y, x, c);
    }
  }
  const auto table = [&](unsigned bits) {
    return tone_table(layout_.bytes,
                      layout_.maximum != 0 ? layout_.maximum : maximum_that_holds(bits),
                      layout_.rounds);
  };
  std::vector<std::uint8_t> tones = table(used_bits[0]);
  for (std::uint8_t& tone : tones) tone = layout_.is_white_zero ? 255 - tone : tone;
  const std::vector<std::uint8_t> alphas = table(used_bits[1]);
  // An alpha that would hide everything is a channel that the writer left unused.
  const bool has_alpha = used_bits[1] != 0;
  const bool is_straight = layout_.alpha == SampleLayout::Alpha::straight;

  Raster result(width_, bytes_.rows(), {.colours = colours});
  for (Index y = 0; y < bytes_.rows(); ++y) {
    std::uint8_t* to = result.row(y).data();
    for (Index x = 0; x < width_; ++x) {
      const unsigned alpha = has_alpha ? alphas[sample(y, x, colours)] : 255;
      for (int c = 0; c < colours; ++c) {
        const unsigned tone = tones[sample(y, x, c)];
        *to++ = is_straight ? over_white(tone, alpha) : std::min(tone + 255 - alpha, 255U);
      }
    }
  }
  bytes_ = std::move(result.bytes_);
  colour_ = std::move(result.colour_);
}

Page Raster::page(Colours colours) && {
  if (layout_.bytes == 2) {
    convert_samples<std::uint16_t>();
  } else if (!is_plain(layout_)) {
    convert_samples<std::uint8_t>();
  }
  if (orientation < 1 || orientation > 8) orientation = 1;
  if (orientation >= 5) std::swap(resolution.x, resolution.y);
  Page page{.resolution = plausible(resolution)};
  page.grey = upright(colour_.empty() ? std::move(bytes_) : luma_of(colour_), orientation);
  const auto is_grey = [](const Rgb& pixel) {
    return pixel[0] == pixel[1] && pixel[1] == pixel[2];
  };
  if (colours == Colours::kept && !std::ranges::all_of(colour_.values(), is_grey))
    page.colour = upright(std::move(colour_), orientation);
  return page;
}

Resolution resolution_of(double x, double y, double unit) {
  const auto dpi = [&](double dots) {
    return dots / unit > 0 && dots / unit < 1e6 ? int(std::lround(dots / unit)) : 0;
  };
  return {dpi(x), dpi(y)};
}

void apply_exif(std::string_view block, Raster& raster) {
  constexpr std::string_view prefix("Exif\0\0", 6);
  const std::string bytes = std::string(block.starts_with(prefix) ? "" : prefix).append(block);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(exif_data_new(),
                                                                   exif_data_unref);
  if (!exif) throw std::bad_alloc();
  exif_data_unset_option(exif.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);  // It invents tags.
  exif_data_load_data(exif.get(), unsigned_bytes(bytes), unsigned(bytes.size()));
  const ExifByteOrder order = exif_data_get_byte_order(exif.get());
  const auto number = [&](ExifTag tag, double absent) -> double {
    const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], tag);
    if (entry == nullptr || entry->size < exif_format_get_size(entry->format)) return absent;
    if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, order);
    if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(entry->data, order);
    if (entry->format != EXIF_FORMAT_RATIONAL) return absent;
    const ExifRational ratio = exif_get_rational(entry->data, order);
    return ratio.denominator == 0 ? absent : double(ratio.numerator) / ratio.denominator;
  };
  raster.orientation = int(std::min(number(EXIF_TAG_ORIENTATION, 1), 9.0));

  constexpr int inch = 2;
  constexpr int centimetre = 3;
  constexpr int unknown_dpi = 72;  // EXIF prescribes it, and every camera writes it.
  const double unit = number(EXIF_TAG_RESOLUTION_UNIT, inch);
  const Resolution stated =
      resolution_of(number(EXIF_TAG_X_RESOLUTION, 0), number(EXIF_TAG_Y_RESOLUTION, 0),
                    unit == centimetre ? inches_a_centimetre : 1);
  if (plausible(raster.resolution).x == 0 && (unit == inch || unit == centimetre) &&
      stated.x != unknown_dpi) {
    raster.resolution = stated;
  }
}

void unpack_bits(const std::uint8_t* bits, bool is_white_zero, std::span<std::uint8_t> tones) {
  for (std::size_t x = 0; x < tones.size(); x += 8) {
    // The product puts each bit at the foot of its own byte, in reverse order.
    const std::uint64_t ones = (bits[x / 8] * 0x8040201008040201U >> 7U) & 0x0101010101010101U;
    const std::uint64_t eight = is_white_zero ? ~(ones * 255) : ones * 255;
    std::memcpy(&tones[x], &eight, std::min<std::size_t>(8, tones.size() - x));
  }
}

}  // namespace texelnet::io
