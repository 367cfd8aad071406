// libjpeg warns, and paints grey, where data is missing. It also warns of oddities that lose
// nothing. The first kind is an error here, and the second is not.

#include <cstdio>
#include <memory>
// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
#include <jpeglib.h>
//
#include <jerror.h>

#include "core/error.h"
#include "io/file/bytes.h"
#include "io/image/decoders.h"

namespace texelnet::io {
namespace {

std::string jpeg_message(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  jpeg->err->format_message(jpeg, text.data());
  return text.data();
}

class JpegReader {
 public:
  explicit JpegReader(std::string_view bytes) : bytes_(bytes) {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      if (!static_cast<JpegReader*>(jpeg->client_data)->is_harmless(level)) fail(jpeg);
    };
    jpeg_.client_data = this;
    jpeg_create_decompress(&jpeg_);
  }
  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;

  Raster read() {
    jpeg_mem_src(&jpeg_, unsigned_bytes(bytes_), bytes_.size());
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&jpeg_, TRUE);
    if (jpeg_.num_components == 2 || jpeg_.num_components > 4)
      throw Error("the JPEG is neither grey, RGB nor CMYK");
    has_one_scan_ = jpeg_has_multiple_scans(&jpeg_) == FALSE && jpeg_.arith_code == FALSE;
    Raster raster(jpeg_.image_width, jpeg_.image_height,
                  {.colours = std::min(jpeg_.num_components, 3)});
    read_metadata(raster);
    jpeg_start_decompress(&jpeg_);
    std::vector<std::uint8_t> inks(jpeg_.num_components == 4 ? 4 * jpeg_.image_width : 0);
    for (Index y = 0; y < jpeg_.image_height; ++y) {
      JSAMPROW row = inks.empty() ? raster.row(y).data() : inks.data();
      jpeg_read_scanlines(&jpeg_, &row, 1);
      if (!inks.empty()) convert_inks(inks, raster.row(y));
    }
    jpeg_finish_decompress(&jpeg_);
    return raster;
  }

 private:
  static void fail(j_common_ptr jpeg) {
    throw Error("the image is cut off or damaged: " + jpeg_message(jpeg));
  }

  /// Levels from 0 on only trace the markers that are read.
  bool is_harmless(int level) {
    const int code = errors_.msg_code;
    if (level >= 0) {
      is_in_scan_ = code == JTRC_SOS_PARAMS || code == JTRC_RST;
      return true;
    }
    if (code == JWRN_EXTRANEOUS_DATA) return !is_in_scan_ || is_padding(errors_.msg_parm.i[0]);
    // With one scan, a further warning tells if more than the closing marker is missing.
    if (code == JWRN_JPEG_EOF) return has_one_scan_;
    return code == JWRN_NOT_SEQUENTIAL || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM;
  }

  /// Whether the bytes just skipped are all alike. Any other rest of a scan means that the decoder
  /// lost its place in it.
  bool is_padding(std::size_t count) const {
    const std::size_t end = jpeg_.src->next_input_byte - unsigned_bytes(bytes_);
    if (end > bytes_.size() || end < count) return false;
    const std::string_view skipped = bytes_.substr(end - count, count);
    return skipped.find_first_not_of(skipped[0]) == std::string_view::npos;
  }

  void read_metadata(Raster& raster) const {
    if (jpeg_.density_unit == 1 || jpeg_.density_unit == 2) {
      raster.resolution = resolution_of(jpeg_.X_density, jpeg_.Y_density,
                                        jpeg_.density_unit == 1 ? 1 : inches_a_centimetre);
    }
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr;
         marker = marker->next) {
      const std::string_view block(reinterpret_cast<const char*>(marker->data),
                                   marker->data_length);
      if (block.starts_with("Exif")) return apply_exif(block, raster);
    }
  }

  /// Adobe's programs store CMYK inverted.
  void convert_inks(std::span<const std::uint8_t> inks, std::span<std::uint8_t> rgb) const {
    const unsigned flip = jpeg_.saw_Adobe_marker == TRUE ? 0 : 255;
    for (std::size_t x = 0; x < rgb.size() / 3; ++x) {
      for (std::size_t c = 0; c < 3; ++c)
        rgb[3 * x + c] = (inks[4 * x + c] ^ flip) * (inks[4 * x + 3] ^ flip) / 255;
    }
  }

  std::string_view bytes_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  bool has_one_scan_ = false, is_in_scan_ = false;
};

}  // namespace

Raster decode_jpeg(std::string_view bytes) { return JpegReader(bytes).read(); }

std::string encode_jpeg(const Page& page, int quality, bool subsample_chroma) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr failed) {
    throw Error("the JPEG could not be encoded: " + jpeg_message(failed));
  };
  jpeg_create_compress(&jpeg);
  const std::unique_ptr<jpeg_compress_struct, decltype(&jpeg_destroy_compress)> owner(
      &jpeg, jpeg_destroy_compress);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &data, &size);
  const bool is_grey = page.colour.empty();
  jpeg.image_width = is_grey ? page.grey.columns() : page.colour.columns();
  jpeg.image_height = is_grey ? page.grey.rows() : page.colour.rows();
  jpeg.input_components = is_grey ? 1 : 3;
  jpeg.in_color_space = is_grey ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  jpeg.optimize_coding = TRUE;
  if (!subsample_chroma) jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  jpeg_start_compress(&jpeg, TRUE);
  for (Index y = 0; y < jpeg.image_height; ++y) {
    auto* row = const_cast<JSAMPROW>(is_grey ? &page.grey(y, 0) : page.colour(y, 0).data());
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  const std::unique_ptr<unsigned char, decltype(&std::free)> bytes(data, std::free);
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace texelnet::io
