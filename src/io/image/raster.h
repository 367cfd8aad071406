#pragma once

#include "io/image/image.h"

namespace texelnet::io {

/// How the samples of a `Raster` are stored, and what they mean.
struct SampleLayout {
  enum class Alpha { none, straight, premultiplied };

  int colours = 1;  ///< 1 or 3
  Alpha alpha = Alpha::none;
  int bytes = 1;  ///< 1, or 2 in this machine's order
  /// The sample of full brightness. With 0 it is found from the data, since scanners and cameras
  /// put 10 or 12 bits into 16 without saying so.
  unsigned maximum = 0;
  bool is_white_zero = false;
  bool rounds = false;  ///< 16 bits become 8 by rounding, as libtiff's colours do

  int channels() const { return colours + (alpha == Alpha::none ? 0 : 1); }
};

/// An image as a decoder gives it. Every format ends here, so that all treat depth, alpha,
/// orientation and resolution alike. Plain grey and RGB become the page's pixels without a copy.
class Raster {
 public:
  /// Refuses a size of nothing, or past the limit.
  Raster(Index width, Index height, const SampleLayout& layout);

  /// Room for the interleaved samples of a row.
  std::span<std::uint8_t> row(Index y);

  Page page(Colours colours) &&;

  Resolution resolution;
  int orientation = 1;  ///< the code of EXIF and TIFF, from 1 (upright) to 8

 private:
  template <class Sample>
  void convert_samples();

  Index width_;
  SampleLayout layout_;
  GreyImage bytes_;     ///< of every layout but plain RGB
  ColourImage colour_;  ///< of plain RGB
};

/// From dots in each `unit`, which is given in inches.
Resolution resolution_of(double x, double y, double unit);

constexpr double inches_a_centimetre = 1 / 2.54, inches_a_metre = 100 / 2.54;

/// Takes the orientation from an EXIF block, and the resolution if the raster has none.
void apply_exif(std::string_view block, Raster& raster);

/// Sample number `i` of a row whose samples have so many bits, with the highest bit first.
inline unsigned packed_sample(const std::uint8_t* row, Index i, int bits) {
  const Index first = i * bits;
  const Index last = first + bits - 1;
  unsigned window = 0;
  for (Index byte = first / 8; byte <= last / 8; ++byte) window = window << 8U | row[byte];
  return window >> (7 - last % 8) & ((1U << bits) - 1);
}

/// Turns a row of bits, the highest first, into tones.
void unpack_bits(const std::uint8_t* bits, bool is_white_zero, std::span<std::uint8_t> tones);

}  // namespace texelnet::io
