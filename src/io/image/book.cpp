#include "io/image/book.h"

#include "core/error.h"
#include "io/image/tiff.h"
#include "io/pdf/writer.h"

namespace texelnet::io {
namespace {

/// One strip holds the whole image.
void describe_strip(TIFF* tiff, const pdf::Image& image) {
  const bool mask = image.bits == 1;
  const int tones = image.channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, std::uint32_t(image.width));
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, std::uint32_t(image.height));
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, std::uint32_t(image.height));
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, image.bits);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image.channels);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, mask ? PHOTOMETRIC_MINISWHITE : tones);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, mask ? COMPRESSION_CCITTFAX4 : COMPRESSION_ADOBE_DEFLATE);
}

/// Lets libtiff encode a strip into a file that is only a string, and keeps what follows the
/// header.
void compress_strip(pdf::Image& image, std::span<const std::byte> pixels) {
  std::string file;
  const Tiff tiff(
      TIFFClientOpen(
          "page", "w", &file, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; },
          [](thandle_t to, void* bytes, tmsize_t count) {
            static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), count);
            return count;
          },
          [](thandle_t to, toff_t offset, int from) {
            return from == SEEK_END ? toff_t(static_cast<std::string*>(to)->size()) : offset;
          },
          [](thandle_t) { return 0; }, [](thandle_t) { return toff_t{0}; }, nullptr, nullptr),
      TIFFClose);
  if (!tiff) throw std::bad_alloc();
  describe_strip(tiff.get(), image);
  const std::size_t header = file.size();
  // With no predictor, and bytes as samples, libtiff leaves the pixels as they are.
  if (TIFFWriteEncodedStrip(tiff.get(), 0, const_cast<std::byte*>(pixels.data()),
                            std::ssize(pixels)) < 0) {
    throw Error("the page could not be compressed");
  }
  image.bytes = file.substr(header);
}

class TiffBook final : public Book {
 public:
  explicit TiffBook(const Path& path)
      : file_(path), tiff_(TIFFOpen(file_.temporary().c_str(), "w"), TIFFClose) {
    require(bool(tiff_));
  }

  void add(const PackedPage& page, const Document* /*source*/, Index /*number*/) override {
    const pdf::Image& image = page.layers.at(0).image;
    describe_strip(tiff_.get(), image);
    if (page.x_dpi > 0 && page.y_dpi > 0) {
      TIFFSetField(tiff_.get(), TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
      TIFFSetField(tiff_.get(), TIFFTAG_XRESOLUTION, double(page.x_dpi));
      TIFFSetField(tiff_.get(), TIFFTAG_YRESOLUTION, double(page.y_dpi));
    }
    require(TIFFWriteRawStrip(tiff_.get(), 0, const_cast<char*>(image.bytes.data()),
                              std::ssize(image.bytes)) >= 0 &&
            TIFFWriteDirectory(tiff_.get()) != 0);
  }

  std::vector<std::string> finish() override {
    tiff_.reset();
    file_.commit();
    return {};
  }

 private:
  void require(bool succeeded) const {
    if (!succeeded)
      throw FileError(file_.path(), "cannot be written: the disk is full, or a TIFF's 4 GB are");
  }

  PendingFile file_;
  Tiff tiff_;
};

class PdfBook final : public Book {
 public:
  PdfBook(const Path& path, bool archival) : writer_(path, archival) {}

  void add(const PackedPage& page, const Document* source, Index number) override {
    writer_.add(page, source != nullptr ? source->pdf() : nullptr, number);
  }

  std::vector<std::string> finish() override { return writer_.finish(); }

 private:
  pdf::Writer writer_;
};

}  // namespace

pdf::Image pack_lossless(const Page& page, bool as_mask) {
  pdf::Image image{pdf::Image::Coding::deflate, page.grey.columns(), page.grey.rows()};
  if (!page.colour.empty()) {
    image.channels = 3;
    compress_strip(image, std::as_bytes(page.colour.values()));
  } else if (as_mask) {
    image.coding = pdf::Image::Coding::g4;
    image.bits = 1;
    const GreyImage bits = packed_bits(page.grey, 1);
    compress_strip(image, std::as_bytes(bits.values()));
  } else {
    compress_strip(image, std::as_bytes(page.grey.values()));
  }
  return image;
}

pdf::Image pack_jpeg(const Page& page, int quality, bool subsample_chroma) {
  return {pdf::Image::Coding::jpeg,
          page.grey.columns(),
          page.grey.rows(),
          page.colour.empty() ? 1 : 3,
          8,
          encode_jpeg(page, quality, subsample_chroma)};
}

PackedPage empty_page(const Page& page) {
  return {page.grey.columns(), page.grey.rows(), page.resolution.x, page.resolution.y};
}

PackedPage pack_page(const Page& page, bool as_mask) {
  PackedPage packed = empty_page(page);
  packed.layers.push_back(
      {pack_lossless(page, as_mask), pdf::onto({0, 0, packed.width, packed.height})});
  return packed;
}

bool is_book_name(const Path& path) {
  const std::string ending = extension(path);
  return ending == ".pdf" || ending == ".tif" || ending == ".tiff";
}

std::unique_ptr<Book> Book::create(const Path& path, bool archival) {
  if (extension(path) == ".pdf") return std::make_unique<PdfBook>(path, archival);
  return std::make_unique<TiffBook>(path);
}

}  // namespace texelnet::io
