#include "io/pdf/jbig2.h"

namespace texelnet::io::pdf {
namespace {

// Table E.1 of the standard, by state: the probability of the less probable symbol (LPS), and the
// next state after the more probable one (MPS) and after the LPS.
constexpr std::array<std::uint16_t, 46> lps_probability{
    0x5601, 0x3401, 0x1801, 0x0AC1, 0x0521, 0x0221, 0x5601, 0x5401, 0x4801, 0x3801, 0x3001, 0x2401,
    0x1C01, 0x1601, 0x5601, 0x5401, 0x5101, 0x4801, 0x3801, 0x3401, 0x3001, 0x2801, 0x2401, 0x2201,
    0x1C01, 0x1801, 0x1601, 0x1401, 0x1201, 0x1101, 0x0AC1, 0x09C1, 0x08A1, 0x0521, 0x0441, 0x02A1,
    0x0221, 0x0141, 0x0111, 0x0085, 0x0049, 0x0025, 0x0015, 0x0009, 0x0005, 0x0001};
constexpr std::array<std::uint8_t, 46> after_mps{
    1,  2,  3,  4,  5,  38, 7,  8,  9,  10, 11, 12, 13, 29, 15, 16, 17, 18, 19, 20, 21, 22, 23,
    24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 45};
constexpr std::array<std::uint8_t, 46> after_lps{
    1,  6,  9,  12, 29, 33, 6,  14, 14, 14, 17, 18, 20, 21, 14, 14, 15, 16, 17, 18, 19, 19, 20,
    21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43};

/// The standard's adaptive binary arithmetic coder (annex E).
class MqEncoder {
 public:
  void encode(unsigned context, unsigned bit) {
    auto& [state, mps] = contexts_[context];
    const std::uint32_t lps = lps_probability[state];
    interval_ -= lps;
    if (bit == mps && interval_ >= half) {
      code_ += lps;
      return;
    }
    // The two parts of the interval change places if that of the MPS has become the smaller.
    if ((bit == mps) == (interval_ < lps)) {
      interval_ = lps;
    } else {
      code_ += lps;
    }
    const bool was_mps = bit == mps;
    if (!was_mps && lps == lps_probability[0]) mps ^= 1U;
    state = was_mps ? after_mps[state] : after_lps[state];
    for (; interval_ < half; interval_ <<= 1U) {
      code_ <<= 1U;
      if (--free_bits_ == 0) emit_byte();
    }
  }

  std::string finish() {
    const std::uint32_t end = code_ + interval_;
    code_ |= 0xFFFFU;
    if (code_ >= end) code_ -= half;
    for (int i = 0; i < 2; ++i) {
      code_ <<= free_bits_;
      emit_byte();
    }
    if (bytes_.back() != '\xFF') bytes_ += '\xFF';
    return bytes_.substr(1) + '\xAC';
  }

 private:
  static constexpr std::uint32_t half = 0x8000, carry = 0x8000000;

  /// A byte after 0xFF holds seven bits, so that a carry stops there.
  void emit_byte() {
    if (bytes_.back() != '\xFF' && code_ >= carry) {
      ++bytes_.back();
      code_ -= carry;
    }
    free_bits_ = bytes_.back() == '\xFF' ? 7 : 8;
    const unsigned shift = 27 - free_bits_;
    bytes_ += char(code_ >> shift);
    code_ &= (1U << shift) - 1;
  }

  struct Context {
    std::uint8_t state = 0, mps = 0;
  };

  std::vector<Context> contexts_{1U << 16U};
  std::uint32_t interval_ = half, code_ = 0;
  unsigned free_bits_ = 12;
  std::string bytes_ = std::string(1, '\0');  // The coder starts one byte before its output.
};

/// Template 0 with its adaptive pixels in their nominal places, so a pixel's context is the four to
/// its left, seven in the row above, and five in the row above that.
std::string encode_region(GreyView mask) {
  const Index width = mask.columns();
  std::vector<std::uint8_t> own(width + 3);
  std::vector<std::uint8_t> above = own;
  std::vector<std::uint8_t> second = own;
  MqEncoder coder;
  for (Index y = 0; y < mask.rows(); ++y) {
    second.swap(above);
    above.swap(own);
    std::ranges::transform(mask.row(y), own.begin(), [](std::uint8_t tone) { return tone < 128; });
    unsigned high = 2U * second[0] + second[1];
    unsigned middle = 4U * above[0] + 2U * above[1] + above[2];
    unsigned left = 0;
    for (Index x = 0; x < width; ++x) {
      high = (high << 1U | second[x + 2]) & 31U;
      middle = (middle << 1U | above[x + 3]) & 127U;
      coder.encode(high << 11U | middle << 4U | left, own[x]);
      left = (left << 1U | own[x]) & 15U;
    }
  }
  return coder.finish();
}

std::string four_bytes(Index value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

/// It refers to no other segment, and belongs to page 1.
std::string segment(int number, char type, const std::string& data) {
  return four_bytes(number) + std::string{type, 0, 1} + four_bytes(std::ssize(data)) + data;
}

}  // namespace

Image encode_jbig2(GreyView mask) {
  constexpr char page_information = 48, lossless_generic_region = 39, is_lossless = 1;
  const std::string size = four_bytes(mask.columns()) + four_bytes(mask.rows());
  const std::string zeros(8, '\0');  // the page's resolution; the region's position
  const std::string adaptive_pixels("\x03\xFF\xFD\xFF\x02\xFE\xFE\xFE");
  return {Image::Coding::jbig2,
          mask.columns(),
          mask.rows(),
          1,
          1,
          segment(0, page_information, size + zeros + std::string{is_lossless, 0, 0}) +
              segment(1, lossless_generic_region,
                      size + zeros + std::string{0, 0} + adaptive_pixels + encode_region(mask))};
}

}  // namespace texelnet::io::pdf
