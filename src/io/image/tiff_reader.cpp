// Grey and RGB samples are read as they are stored, at any depth. libtiff converts the other kinds,
// such as palettes, CMYK and YCbCr, to RGBA.

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdarg>

#include "core/error.h"
#include "io/file/numbers.h"
#include "io/image/decoders.h"
#include "io/image/document.h"
#include "io/image/tiff.h"

namespace texelnet::io {
namespace {

/// An open TIFF that remembers what libtiff complains of. Some of its decoders only warn of lost
/// data, and go on.
class TiffFile {
 public:
  /// With the mode "h", no directory is read yet.
  TiffFile(const Path& path, const char* mode) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
    tiff_.reset(TIFFOpenExt(path.c_str(), mode, options.get()));
    if (!tiff_) fail();
    complaint_.clear();
  }

  TIFF* get() const { return tiff_.get(); }

  template <class T>
  T field(ttag_t tag, T value = {}) const {
    TIFFGetField(get(), tag, &value);
    return value;
  }
  int short_field(ttag_t tag, int value = 0) const { return field<std::uint16_t>(tag, value); }
  Index width() const { return field<std::uint32_t>(TIFFTAG_IMAGEWIDTH); }
  Index height() const { return field<std::uint32_t>(TIFFTAG_IMAGELENGTH); }

  template <class T>
  std::vector<T> list_field(ttag_t tag) const {
    std::uint16_t count = 0;
    const T* values = nullptr;
    TIFFGetField(get(), tag, &count, &values);
    return {values, values + count};
  }

  /// Complaints of a directory that could be read after all are forgotten.
  bool go_to(std::uint64_t directory) {
    if (directory == 0 || TIFFSetSubDirectory(get(), directory) == 0) return false;
    complaint_.clear();
    return true;
  }

  void check(bool succeeded) const {
    if (!succeeded || !complaint_.empty()) fail();
  }

 private:
  [[noreturn]] void fail() const {
    throw Error(fmt::format("the TIFF is cut off or damaged{}{}", complaint_.empty() ? "" : ": ",
                            complaint_));
  }

  static int on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                      va_list arguments) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    std::string& complaint = static_cast<TiffFile*>(self)->complaint_;
    if (complaint.empty()) complaint = text.data();
    return 1;
  }

  static int on_warning(TIFF* tiff, void* self, const char* module, const char* format,
                        va_list arguments) {
    std::string& complaint = static_cast<TiffFile*>(self)->complaint_;
    if (!complaint.empty()) return 1;
    on_error(tiff, self, module, format, arguments);
    const std::array losses{"Premature", "Corrupt", "Line length mismatch"};
    if (std::ranges::none_of(losses, [&](const char* loss) { return complaint.starts_with(loss); }))
      complaint.clear();
    return 1;
  }

  std::string complaint_;
  Tiff tiff_{nullptr, TIFFClose};
};

/// Reads the strips or tiles of grey or RGB samples into a raster.
class TiffSamples {
 public:
  explicit TiffSamples(const TiffFile& file)
      : file_(file),
        bits_(file.short_field(TIFFTAG_BITSPERSAMPLE, 1)),
        samples_(file.short_field(TIFFTAG_SAMPLESPERPIXEL, 1)),
        format_(file.short_field(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)),
        tones_(file.short_field(TIFFTAG_PHOTOMETRIC,
                                bits_ == 1 ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK)) {
    layout_.colours = tones_ == PHOTOMETRIC_RGB ? 3 : 1;
    const auto extras = file.list_field<std::uint16_t>(TIFFTAG_EXTRASAMPLES);
    if (samples_ > layout_.colours && !extras.empty()) {
      if (extras[0] == EXTRASAMPLE_ASSOCALPHA) layout_.alpha = SampleLayout::Alpha::premultiplied;
      if (extras[0] == EXTRASAMPLE_UNASSALPHA) layout_.alpha = SampleLayout::Alpha::straight;
    }
    layout_.bytes = bits_ > 8 ? 2 : 1;
    layout_.maximum = bits_ < 16 ? (1U << bits_) - 1 : 0;
    layout_.is_white_zero = tones_ == PHOTOMETRIC_MINISWHITE;
    layout_.rounds = bits_ == 16 && tones_ == PHOTOMETRIC_RGB;
  }

  bool suit() const {
    const bool is_number = format_ == SAMPLEFORMAT_IEEEFP
                               ? bits_ == 16 || bits_ == 32 || bits_ == 64
                               : format_ == SAMPLEFORMAT_UINT && (bits_ <= 16 || bits_ == 32);
    return tones_ <= PHOTOMETRIC_RGB && is_number && bits_ > 0 && samples_ >= layout_.colours &&
           file_.short_field(TIFFTAG_COMPRESSION) != COMPRESSION_OJPEG;
  }

  Raster read() const {
    const Index width = file_.width();
    const Index height = file_.height();
    const bool is_bilevel = bits_ == 1 && samples_ == 1;
    Raster raster(width, height, is_bilevel ? SampleLayout{} : layout_);
    const bool is_tiled = TIFFIsTiled(file_.get()) != 0;
    const bool is_planar = file_.short_field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const Index across = is_tiled ? file_.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width;
    const Index down =
        is_tiled
            ? file_.field<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<Index>(file_.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, height), height);
    require_within_limit(across, down);
    const Index stored = is_planar ? 1 : samples_;
    const Index stride = divide_up(across * stored * bits_, 8);
    file_.check(across > 0 && down > 0 && stride * down <= 8 * max_pixels);
    std::vector<std::uint8_t> block(stride * down);
    std::uint32_t number = 0;
    for (int plane = 0; plane < (is_planar ? layout_.channels() : 1); ++plane) {
      for (Index top = 0; top < height; top += down) {
        for (Index left = 0; left < width; left += across) {
          const Index rows = std::min(down, height - top);
          const auto decode = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
          file_.check(decode(file_.get(), number++, block.data(), std::ssize(block)) >=
                      rows * stride);
          const Index pixel = Index{layout_.channels()} * layout_.bytes;
          for (Index y = 0; y < rows; ++y) {
            const auto to =
                raster.row(top + y).subspan(left * pixel, std::min(across, width - left) * pixel);
            copy_row(&block[y * stride], stored, plane, to);
          }
        }
      }
    }
    return raster;
  }

 private:
  /// `from` has `stored` samples for each pixel, which are the channels from `first` on.
  void copy_row(const std::uint8_t* from, Index stored, int first,
                std::span<std::uint8_t> to) const {
    const Index channels = layout_.channels();
    if (bits_ == 1 && samples_ == 1) return unpack_bits(from, layout_.is_white_zero, to);
    if (stored == channels && bits_ == 8 * layout_.bytes && format_ == SAMPLEFORMAT_UINT) {
      std::memcpy(to.data(), from, to.size());
      return;
    }
    for (Index x = 0; x < std::ssize(to) / channels / layout_.bytes; ++x) {
      for (Index c = 0; c < std::min(stored, channels); ++c) {
        const std::uint16_t value = sample(from, x * stored + c);
        std::memcpy(&to[(x * channels + first + c) * layout_.bytes], &value, layout_.bytes);
      }
    }
  }

  std::uint16_t sample(const std::uint8_t* row, Index i) const {
    if (bits_ < 16) return packed_sample(row, i, bits_);
    const char* at = reinterpret_cast<const char*>(row) + i * (bits_ / 8);
    if (format_ == SAMPLEFORMAT_UINT) {
      if (bits_ == 16) return std::uint16_t(stored_number<std::uint16_t>(at));
      return std::uint16_t(std::uint32_t(stored_number<std::uint32_t>(at)) >> 16U);
    }
    const double value = bits_ == 16   ? stored_number<Half>(at)
                         : bits_ == 32 ? stored_number<float>(at)
                                       : stored_number<double>(at);
    // Sharpening overshoots a little; more means another scale, which the file does not state.
    if (value > 2) throw Error("the TIFF's floating-point tones must run from 0 to 1");
    return value > 0 ? std::uint16_t(std::lround(std::min(value, 1.0) * 65535)) : 0;
  }

  const TiffFile& file_;
  int bits_, samples_, format_, tones_;
  SampleLayout layout_;
};

Raster read_tiff_as_rgba(const TiffFile& file, int orientation) {
  std::array<char, 1024> cause{};
  if (TIFFRGBAImageOK(file.get(), cause.data()) == 0) throw Error(cause.data());
  Raster raster(file.width(), file.height(),
                {.colours = 3, .alpha = SampleLayout::Alpha::premultiplied});
  // Asked for the file's own orientation, libtiff leaves the rows as they are stored.
  file.check(TIFFReadRGBAImageOriented(file.get(), file.width(), file.height(),
                                       reinterpret_cast<std::uint32_t*>(raster.row(0).data()),
                                       orientation, 1) != 0);
  return raster;
}

Resolution tiff_resolution(const TiffFile& file) {
  const int unit = file.short_field(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  if (unit == RESUNIT_NONE) return {};
  const auto x = file.field<float>(TIFFTAG_XRESOLUTION);
  const auto y = file.field<float>(TIFFTAG_YRESOLUTION);
  return resolution_of(x > 0 ? x : y, y > 0 ? y : x,
                       unit == RESUNIT_CENTIMETER ? inches_a_centimetre : 1);
}

Raster read_tiff_directory(const TiffFile& file) {
  const int orientation = file.short_field(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  const TiffSamples samples(file);
  Raster raster = samples.suit() ? samples.read() : read_tiff_as_rgba(file, orientation);
  raster.orientation = orientation;
  raster.resolution = tiff_resolution(file);
  return raster;
}

class TiffDocument final : public Document {
 public:
  explicit TiffDocument(Path path) : path_(std::move(path)) {
    TiffFile file(path_, "rm");
    bool is_whole = true;
    while (is_whole) {
      note_directory(file);
      if (is_preview(file)) note_children(file);
      if (TIFFLastDirectory(file.get()) != 0) break;
      is_whole = TIFFReadDirectory(file.get()) != 0;
    }
    if (pages_.empty()) pages_ = previews_;  // Some scanners mark every page as reduced.
    // The page at which the file breaks off fails in its turn.
    if (!is_whole || pages_.empty()) pages_.emplace_back();
    for (const Directory& page : pages_) add_page(page.pixels);
  }

  Page read(Index page, Colours colours) const override {
    TiffFile file(path_, "rmh");
    file.check(file.go_to(pages_[page].offset));
    return read_tiff_directory(file).page(colours);
  }

 private:
  struct Directory {
    std::uint64_t offset = 0;
    Index pixels = 0;
  };

  static bool is_preview(const TiffFile& file) {
    return (file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
  }

  void note_directory(const TiffFile& file) {
    const bool is_mask = (file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_MASK) != 0 ||
                         file.short_field(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MASK;
    if (is_mask) return;
    const Index pixels = std::min(file.width(), max_pixels) * std::min(file.height(), max_pixels);
    (is_preview(file) ? previews_ : pages_).push_back({TIFFCurrentDirOffset(file.get()), pixels});
  }

  /// TIFF/EP and DNG put the page in a directory below its preview.
  void note_children(const TiffFile& preview) {
    for (const std::uint64_t offset : preview.list_field<std::uint64_t>(TIFFTAG_SUBIFD)) {
      if (TiffFile child(path_, "rmh"); child.go_to(offset)) {
        note_directory(child);
      } else {
        pages_.emplace_back();
      }
    }
  }

  Path path_;
  std::vector<Directory> pages_, previews_;
};

}  // namespace

Raster decode_tiff(std::string_view bytes) {
  const int memory = memfd_create("tiff", MFD_CLOEXEC);
  const std::shared_ptr<void> closer(nullptr, [&](void* /*none*/) { close(memory); });
  if (::write(memory, bytes.data(), bytes.size()) != std::ssize(bytes)) throw std::bad_alloc();
  return read_tiff_directory(TiffFile(fmt::format("/proc/self/fd/{}", memory), "rm"));
}

std::unique_ptr<Document> open_tiff(const Path& path) {
  return std::make_unique<TiffDocument>(path);
}

}  // namespace texelnet::io
