// Netpbm's formats: PBM, PGM and PPM, as text or binary, and PAM.

#include <charconv>

#include "core/error.h"
#include "io/file/bytes.h"
#include "io/file/signatures.h"
#include "io/image/decoders.h"

namespace texelnet::io {
namespace {

constexpr const char* damaged_pnm = "the image is cut off or damaged";

/// The words of a header or of plain samples, between blanks and comments.
class PnmWords {
 public:
  explicit PnmWords(std::string_view text) : rest_(text) {}

  std::string_view word() {
    skip_blanks();
    const std::string_view word = rest_.substr(0, rest_.find_first_of(ends));
    if (word.empty()) throw Error(damaged_pnm);
    rest_.remove_prefix(word.size());
    return word;
  }

  int number() {
    const std::string_view text = word();
    int value = 0;
    const auto [end, status] = std::from_chars(text.begin(), text.end(), value);
    if (status != std::errc() || end != text.end() || value < 0) throw Error(damaged_pnm);
    return value;
  }

  bool bit() {
    skip_blanks();
    return take(1) == "1";
  }

  std::string_view take(std::size_t count) {
    const std::string_view bytes = slice(rest_, 0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  void skip_blanks() {
    while (!rest_.empty() && ends.find(rest_[0]) != std::string_view::npos) {
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.find_first_of("\r\n"), rest_.size())
                                          : 1);
    }
  }

  std::string_view rest() const { return rest_; }

 private:
  static constexpr std::string_view ends = " \t\r\n\v\f#";
  std::string_view rest_;
};

struct PnmHeader {
  bool is_text = false, is_bitmap = false;
  Index width = 0, height = 0;
  int channels = 0, maximum = 1;

  Index row_bytes() const {
    return is_bitmap ? divide_up(width, 8) : width * channels * (maximum > 255 ? 2 : 1);
  }
};

PnmHeader read_pnm_header(PnmWords& words) {
  const int kind = words.take(2)[1] - '0';
  PnmHeader header{.is_text = kind <= 3, .is_bitmap = kind == 1 || kind == 4};
  if (kind == 7) {
    for (std::string_view key; (key = words.word()) != "ENDHDR";) {
      if (key == "WIDTH") header.width = words.number();
      if (key == "HEIGHT") header.height = words.number();
      if (key == "DEPTH") header.channels = words.number();
      if (key == "MAXVAL") header.maximum = words.number();
    }
  } else {
    header.channels = kind % 3 == 0 ? 3 : 1;
    header.width = words.number();
    header.height = words.number();
    if (!header.is_bitmap) header.maximum = words.number();
  }
  if (header.channels < 1 || header.channels > 4 || header.maximum < 1 || header.maximum > 65535)
    throw Error(damaged_pnm);
  return header;
}

/// Goes to the first sample, and checks that the file is long enough for all.
void find_pnm_samples(PnmWords& words, const PnmHeader& header) {
  require_within_limit(header.width, header.height);
  // One blank ends the header. Windows programs write two bytes, which shows in the file's length.
  const Index size = header.row_bytes() * header.height;
  words.take(words.rest().starts_with("\r\n") && std::ssize(words.rest()) == size + 2 ? 2 : 1);
  slice(words.rest(), 0, header.is_text ? header.width * header.height : size);
}

void read_pnm_row(PnmWords& words, const PnmHeader& header, std::span<std::uint8_t> row) {
  const std::size_t bytes = header.maximum > 255 ? 2 : 1;
  if (header.is_text) {
    for (std::size_t i = 0; i < row.size(); i += bytes) {
      const auto sample = std::uint16_t(
          header.is_bitmap ? (words.bit() ? 0 : 255) : std::min(words.number(), header.maximum));
      std::memcpy(&row[i], &sample, bytes);
    }
    return;
  }
  const std::uint8_t* stored = unsigned_bytes(words.take(header.row_bytes()));
  if (header.is_bitmap) return unpack_bits(stored, true, row);
  std::memcpy(row.data(), stored, row.size());
  for (std::size_t i = 0; i < row.size() && bytes == 2; i += 2) std::swap(row[i], row[i + 1]);
}

}  // namespace

Index pnm_pixels(std::string_view start) try {
  PnmWords words(start);
  const PnmHeader header = read_pnm_header(words);
  return header.width * header.height;
} catch (const Error&) {
  return 0;
}

Raster decode_pnm(std::string_view bytes) {
  PnmWords words(bytes);
  const PnmHeader header = read_pnm_header(words);
  find_pnm_samples(words, header);
  // Programs write 65535 for any depth past 8, so it says no more than a PNG's 16 bits do.
  const bool is_stated = !header.is_bitmap && header.maximum != 65535;
  Raster raster(header.width, header.height,
                {.colours = header.channels < 3 ? 1 : 3,
                 .alpha = header.channels % 2 == 0 ? SampleLayout::Alpha::straight
                                                   : SampleLayout::Alpha::none,
                 .bytes = header.maximum > 255 ? 2 : 1,
                 .maximum = is_stated ? unsigned(header.maximum) : 0});
  for (Index y = 0; y < header.height; ++y) read_pnm_row(words, header, raster.row(y));
  words.skip_blanks();
  if (signature_of(words.rest()).format == Format::pnm) require_one_frame(2);
  return raster;
}

}  // namespace texelnet::io
