// libtiff finds the pages. Leptonica decodes the usual kinds, in little memory, and libtiff the
// rest.

#include <cmath>

#include "core/error.h"
#include "io/image/document.h"
#include "io/image/pix.h"
#include "io/image/tiff.h"

namespace texelnet::io {
namespace {

constexpr const char* damaged = "the TIFF is cut off or damaged";

Tiff open_file(const Path& path) {
  Tiff tiff(TIFFOpen(path.c_str(), "rm"), TIFFClose);
  if (!tiff) throw Error(damaged);
  return tiff;
}

template <class T>
T field(const Tiff& tiff, ttag_t tag, T value = {}) {
  TIFFGetField(tiff.get(), tag, &value);
  return value;
}

bool suits_leptonica(const Tiff& tiff) {
  const auto samples = field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
  const auto bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE, 1);
  const auto tones = field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC);
  return TIFFIsTiled(tiff.get()) == 0 && samples == 1 &&
         (bits <= 8 || tones == PHOTOMETRIC_MINISBLACK) &&
         field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT) == SAMPLEFORMAT_UINT;
}

/// As it is stored, laid over white.
Pix read_rgba(const Tiff& tiff, int width, int height, int orientation) {
  std::string cause(1024, '\0');
  if (TIFFRGBAImageOK(tiff.get(), cause.data()) == 0)
    throw Error(cause.substr(0, cause.find('\0')));
  Pix pix = own(pixCreateNoInit(width, height, 32));
  if (TIFFReadRGBAImageOriented(tiff.get(), width, height, line(pix, 0), orientation, 1) == 0)
    throw Error(damaged);
  // libtiff multiplies colours by their alpha, but not the greys of an alpha that is unassociated.
  std::uint16_t extras = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &extras, &kinds);
  const bool is_straight = extras == 1 && kinds[0] == EXTRASAMPLE_UNASSALPHA &&
                           field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL) == 2;
  for (l_uint32& word : std::span(line(pix, 0), Index{width} * height)) {
    const auto over_white = [alpha = TIFFGetA(word), is_straight](unsigned tone) {
      return std::min((is_straight ? (tone * alpha + 127) / 255 : tone) + 255 - alpha, 255U);
    };
    word = over_white(TIFFGetR(word)) << L_RED_SHIFT | over_white(TIFFGetG(word)) << L_GREEN_SHIFT |
           over_white(TIFFGetB(word)) << L_BLUE_SHIFT;
  }
  const auto unit = field<std::uint16_t>(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  const auto dpi = [&](ttag_t tag) {
    return int(std::lround(std::clamp(field<float>(tiff, tag), 0.0F, 1e6F) *
                           (unit == RESUNIT_CENTIMETER ? 2.54F : 1)));
  };
  pixSetResolution(pix.get(), dpi(TIFFTAG_XRESOLUTION), dpi(TIFFTAG_YRESOLUTION));
  return pix;
}

class TiffDocument final : public Document {
 public:
  explicit TiffDocument(Path path) : path_(std::move(path)) {
    const Tiff tiff = open_file(path_);
    for (bool more = true; more;) {
      const bool is_thumbnail =
          (field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
      if (!is_thumbnail || offsets_.empty()) {
        offsets_.push_back(TIFFCurrentDirOffset(tiff.get()));
        add_page(Index{field<std::int32_t>(tiff, TIFFTAG_IMAGEWIDTH)} *
                 field<std::int32_t>(tiff, TIFFTAG_IMAGELENGTH));
      }
      if (TIFFLastDirectory(tiff.get()) != 0) return;
      more = TIFFReadDirectory(tiff.get()) != 0;
    }
    offsets_.push_back(0);  // The page at which the file breaks off fails in its turn.
    add_page(0);
  }

  Page read(Index page, Colours colours) const override {
    std::size_t offset = offsets_[page];
    const Tiff tiff = open_file(path_);
    if (offset == 0 || TIFFSetSubDirectory(tiff.get(), offset) == 0) throw Error(damaged);
    const auto width = field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH);
    const auto height = field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH);
    require_within_limit(width, height);
    if (suits_leptonica(tiff))
      return page_of(Pix(pixReadFromMultipageTiff(path_.c_str(), &offset)), 1, colours);
    const int orientation = field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    return page_of(read_rgba(tiff, int(width), int(height), orientation), orientation, colours);
  }

 private:
  Path path_;
  std::vector<std::size_t> offsets_;
};

}  // namespace

std::unique_ptr<Document> open_tiff(const Path& path) {
  return std::make_unique<TiffDocument>(path);
}

}  // namespace texelnet::io
