// Windows and OS/2 bitmaps: with a palette, plain or run-length coded, or with 16, 24 or 32 bits.

#include <fmt/core.h>

#include <bit>

#include "core/error.h"
#include "io/file/bytes.h"
#include "io/image/decoders.h"

namespace texelnet::io {
namespace {

enum class BmpCoding : std::uint32_t { plain, runs_of_8, runs_of_4, masks, masks_and_alpha = 6 };

class BmpReader {
 public:
  explicit BmpReader(std::string_view bytes) : bytes_(bytes), header_size_(word(14)) {
    const bool is_old = header_size_ == 12;
    width_ = is_old ? number_at<std::uint16_t>(bytes, 18) : number_at<std::int32_t>(bytes, 18);
    height_ = is_old ? number_at<std::uint16_t>(bytes, 20) : number_at<std::int32_t>(bytes, 22);
    is_top_first_ = height_ < 0;
    height_ = std::abs(height_);
    require_within_limit(width_, height_);
    bits_ = number_at<std::uint16_t>(bytes, is_old ? 24 : 28);
    coding_ = header_size_ < 40 ? BmpCoding::plain : BmpCoding(word(30));
    data_ = bytes.substr(std::min<std::size_t>(word(10), bytes.size()));
  }

  Raster read() const {
    const bool has_masks = coding_ == BmpCoding::masks || coding_ == BmpCoding::masks_and_alpha;
    const bool is_plain = coding_ == BmpCoding::plain;
    const bool has_runs = (coding_ == BmpCoding::runs_of_8 && bits_ == 8) ||
                          (coding_ == BmpCoding::runs_of_4 && bits_ == 4);
    const bool has_palette = has_runs || (is_plain && bits_ <= 8 && std::has_single_bit(bits_));
    const bool is_direct = (is_plain || has_masks) && (bits_ == 16 || bits_ == 24 || bits_ == 32);
    if (!has_palette && !is_direct) {
      throw Error(fmt::format("a BMP of {} bits with compression {} is not read", bits_,
                              std::uint32_t(coding_)));
    }
    if (!has_runs) slice(data_, 0, stride() * (height_ - 1) + divide_up(width_ * bits_, 8));
    Raster raster =
        has_palette ? through_palette(has_runs ? run_indices() : plain_indices()) : through_masks();
    if (header_size_ >= 40) raster.resolution = resolution_of(word(38), word(42), inches_a_metre);
    raster.orientation = is_top_first_ ? 1 : 4;
    return raster;
  }

 private:
  std::uint32_t word(std::size_t at) const { return number_at<std::uint32_t>(bytes_, at); }
  Index stride() const { return 4 * divide_up(width_ * bits_, 32); }
  const std::uint8_t* stored_row(Index y) const { return unsigned_bytes(data_) + y * stride(); }

  GreyImage blank_indices() const {
    if (width_ <= 0 || height_ == 0) throw Error("the image has no pixels");
    return {height_, width_};
  }

  GreyImage plain_indices() const {
    GreyImage indices = blank_indices();
    for (Index y = 0; y < height_; ++y) {
      for (Index x = 0; x < width_; ++x)
        indices(y, x) = packed_sample(stored_row(y), x, int(bits_));
    }
    return indices;
  }

  /// A pair of bytes is a count and what to repeat. After a count of 0 comes a command.
  GreyImage run_indices() const {
    enum Command { end_of_row, end_of_image, move };
    GreyImage indices = blank_indices();
    std::size_t at = 0;
    const auto take = [&](Index count) {
      at += count;
      return unsigned_bytes(slice(data_, at - count, count));
    };
    for (Index x = 0, y = 0; y < height_;) {
      const auto put = [&](const std::uint8_t* from, Index count, Index period) {
        for (Index i = 0; i < count; ++i, ++x) {
          if (x < width_) indices(y, x) = packed_sample(from, i % period, int(bits_));
        }
      };
      const std::uint8_t* pair = take(2);
      if (pair[0] > 0) {
        put(pair + 1, pair[0], 8 / bits_);
      } else if (pair[1] == end_of_image) {
        break;
      } else if (pair[1] == end_of_row) {
        x = 0;
        ++y;
      } else if (pair[1] == move) {
        x += *take(1);
        y += *take(1);
      } else {
        put(take(2 * divide_up(Index{pair[1]} * bits_, 16)), pair[1], pair[1]);
      }
    }
    return indices;
  }

  Raster through_palette(const GreyImage& indices) const {
    const std::size_t entry = header_size_ == 12 ? 3 : 4;
    const std::string_view stored = slice(bytes_, 14 + header_size_, word(10) - 14 - header_size_);
    std::array<Rgb, 256> palette{};
    bool is_grey = true;
    for (std::size_t i = 0; i < std::min<std::size_t>(1U << bits_, stored.size() / entry); ++i) {
      std::reverse_copy(&stored[i * entry], &stored[i * entry] + 3, palette[i].begin());
      is_grey = is_grey && palette[i][0] == palette[i][1] && palette[i][1] == palette[i][2];
    }
    const int colours = is_grey ? 1 : 3;
    Raster raster(width_, height_, {.colours = colours});
    for (Index y = 0; y < height_; ++y) {
      auto to = raster.row(y).begin();
      for (const std::uint8_t index : indices.row(y))
        to = std::copy_n(palette[index].begin(), colours, to);
    }
    return raster;
  }

  /// Of red, green, blue and alpha.
  std::array<std::uint32_t, 4> masks() const {
    if (coding_ != BmpCoding::plain) {
      const bool has_alpha = header_size_ >= 56 || coding_ == BmpCoding::masks_and_alpha;
      return {word(54), word(58), word(62), has_alpha ? word(66) : 0};
    }
    if (bits_ == 16) return {0x7C00, 0x3E0, 0x1F, 0};
    return {0xFF0000, 0xFF00, 0xFF, bits_ == 32 ? 0xFF000000 : 0};
  }

  Raster through_masks() const {
    const std::array<std::uint32_t, 4> all = masks();
    const SampleLayout layout{
        .colours = 3,
        .alpha = all[3] != 0 ? SampleLayout::Alpha::straight : SampleLayout::Alpha::none};
    Raster raster(width_, height_, layout);
    const int channels = layout.channels();
    for (int c = 0; c < channels; ++c) {
      if (all[c] == 0) throw Error("the BMP's header is damaged");
      const int shift = std::countr_zero(all[c]);
      const std::uint64_t most = all[c] >> shift;
      for (Index y = 0; y < height_; ++y) {
        const std::uint8_t* from = stored_row(y);
        std::uint8_t* to = raster.row(y).data() + c;
        for (Index x = 0; x < width_; ++x) {
          std::uint32_t pixel = 0;
          for (unsigned i = 0; i < bits_; i += 8) pixel |= std::uint32_t{*from++} << i;
          const std::uint64_t sample = pixel >> shift & most;
          to[x * channels] = most == 255 ? sample : (sample * 255 + most / 2) / most;
        }
      }
    }
    return raster;
  }

  std::string_view bytes_, data_;
  std::size_t header_size_;
  Index width_ = 0, height_ = 0;
  unsigned bits_ = 0;
  BmpCoding coding_ = BmpCoding::plain;
  bool is_top_first_ = false;
};

}  // namespace

Raster decode_bmp(std::string_view bytes) { return BmpReader(bytes).read(); }

}  // namespace texelnet::io
