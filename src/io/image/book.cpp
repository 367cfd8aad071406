#include "io/image/book.h"

#include <fmt/core.h>

#include "core/error.h"
#include "io/image/tiff.h"

namespace texelnet::io {
namespace {

using Kind = PackedPage::Kind;

/// One strip holds the whole page.
void describe(TIFF* tiff, const PackedPage& page) {
  const bool mask = page.kind == Kind::mask;
  const int tones = page.kind == Kind::colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, std::uint32_t(page.width));
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, std::uint32_t(page.height));
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, std::uint32_t(page.height));
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, mask ? 1 : 8);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, page.kind == Kind::colour ? 3 : 1);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, mask ? PHOTOMETRIC_MINISWHITE : tones);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, mask ? COMPRESSION_CCITTFAX4 : COMPRESSION_ADOBE_DEFLATE);
  if (page.resolution.x <= 0 || page.resolution.y <= 0) return;
  TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  TIFFSetField(tiff, TIFFTAG_XRESOLUTION, double(page.resolution.x));
  TIFFSetField(tiff, TIFFTAG_YRESOLUTION, double(page.resolution.y));
}

/// Lets libtiff encode a strip into a file that is only a string, and keeps what follows the
/// header.
void compress(PackedPage& page, std::span<const std::byte> pixels) {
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
  describe(tiff.get(), page);
  const std::size_t header = file.size();
  // With no predictor, and bytes as samples, libtiff leaves the pixels as they are.
  if (TIFFWriteEncodedStrip(tiff.get(), 0, const_cast<std::byte*>(pixels.data()),
                            std::ssize(pixels)) < 0) {
    throw Error("the page could not be compressed");
  }
  page.bytes = file.substr(header);
}

class TiffBook final : public Book {
 public:
  explicit TiffBook(const Path& path)
      : file_(path), tiff_(TIFFOpen(file_.temporary().c_str(), "w"), TIFFClose) {
    require(bool(tiff_));
  }

  void add(const PackedPage& page) override {
    describe(tiff_.get(), page);
    require(TIFFWriteRawStrip(tiff_.get(), 0, const_cast<char*>(page.bytes.data()),
                              std::ssize(page.bytes)) >= 0 &&
            TIFFWriteDirectory(tiff_.get()) != 0);
  }

  void finish() override {
    tiff_.reset();
    file_.commit();
  }

 private:
  void require(bool succeeded) const {
    if (!succeeded)
      throw FileError(file_.path(), "cannot be written: the disk is full, or a TIFF's 4 GB are");
  }

  PendingFile file_;
  Tiff tiff_;
};

/// Objects 1 and 2 are the catalogue and the list of pages. Each page has three more.
class PdfBook final : public Book {
 public:
  explicit PdfBook(const Path& path) : file_(path) { write("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"); }

  void add(const PackedPage& page) override {
    const auto points = [](Index pixels, int dpi) {
      return 72.0 * double(pixels) / (dpi > 0 ? dpi : 300);
    };
    const double width = points(page.width, page.resolution.x);
    const double height = points(page.height, page.resolution.y);
    const std::size_t first = offsets_.size() + 1;
    offsets_.resize(first + 2);
    kids_ += fmt::format("{} 0 R\n", first);
    write_object(
        first,
        fmt::format("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {:.4f} {:.4f}] /Contents {} 0 R "
                    "/Resources << /XObject << /Scan {} 0 R >> >> >>",
                    width, height, first + 1, first + 2));
    write_stream(first + 1, "", fmt::format("{:.4f} 0 0 {:.4f} 0 0 cm /Scan Do", width, height));
    const std::string coding =
        page.kind == Kind::mask
            ? fmt::format("1 /Filter /CCITTFaxDecode /DecodeParms << /K -1 /Columns {} /Rows {} >>",
                          page.width, page.height)
            : "8 /Filter /FlateDecode";
    write_stream(
        first + 2,
        fmt::format("/Type /XObject /Subtype /Image /Width {} /Height {} /ColorSpace /Device{} "
                    "/BitsPerComponent {}",
                    page.width, page.height, page.kind == Kind::colour ? "RGB" : "Gray", coding),
        page.bytes);
  }

  void finish() override {
    write_object(1, "<< /Type /Catalog /Pages 2 0 R >>");
    write_object(
        2, fmt::format("<< /Type /Pages /Count {} /Kids [\n{}] >>", offsets_.size() / 3, kids_));
    std::string table = fmt::format("xref\n0 {}\n0000000000 65535 f \n", offsets_.size() + 1);
    for (const std::size_t offset : offsets_) table += fmt::format("{:010} 00000 n \n", offset);
    write(fmt::format("{}trailer\n<< /Size {} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", table,
                      offsets_.size() + 1, size_));
    file_.commit();
  }

 private:
  void write(std::string_view bytes) {
    file_.append(bytes);
    size_ += bytes.size();
  }

  void write_object(std::size_t number, std::string_view body) {
    offsets_[number - 1] = size_;
    write(fmt::format("{} 0 obj\n{}\nendobj\n", number, body));
  }

  void write_stream(std::size_t number, std::string_view keys, std::string_view bytes) {
    write_object(number, fmt::format("<< {} /Length {} >>\nstream\n{}\nendstream", keys,
                                     bytes.size(), bytes));
  }

  PendingFile file_;
  std::size_t size_ = 0;
  std::vector<std::size_t> offsets_{0, 0};
  std::string kids_;
};

}  // namespace

PackedPage pack_page(const Page& page, bool as_mask) {
  PackedPage packed{Kind::grey, page.grey.columns(), page.grey.rows(), page.resolution};
  if (!page.colour.empty()) {
    packed.kind = Kind::colour;
    compress(packed, std::as_bytes(page.colour.values()));
  } else if (as_mask) {
    packed.kind = Kind::mask;
    const GreyImage bits = packed_bits(page.grey, 1);
    compress(packed, std::as_bytes(bits.values()));
  } else {
    compress(packed, std::as_bytes(page.grey.values()));
  }
  return packed;
}

bool is_book_name(const Path& path) {
  const std::string ending = extension(path);
  return ending == ".pdf" || ending == ".tif" || ending == ".tiff";
}

std::unique_ptr<Book> Book::create(const Path& path) {
  if (extension(path) == ".pdf") return std::make_unique<PdfBook>(path);
  return std::make_unique<TiffBook>(path);
}

}  // namespace texelnet::io
