#include "io/file/signatures.h"

#include <algorithm>
#include <vector>

namespace texelnet::io {
namespace {

using namespace std::string_view_literals;

struct Magic {
  std::string_view pattern;  ///< `?` stands for any byte
  Signature signature;
};

const std::vector<Magic>& magics() {
  const Signature tiff{Format::tiff, "a TIFF image", true};
  const Signature jpeg2000{Format::jpeg2000, "a JPEG 2000 image", true};
  const Signature heif{Format::heif, "a HEIC image", true};
  const Signature jpeg_xl{Format::other, "a JPEG XL image", true};
  const Signature netcdf{Format::other, "a NetCDF file"};
  static const std::vector<Magic> all{
      {"\x89PNG", {Format::png, "a PNG image", true}},
      {"\xFF\xD8\xFF", {Format::jpeg, "a JPEG image", true}},
      {"II*\0"sv, tiff},
      {"MM\0*"sv, tiff},
      {"II+\0"sv, tiff},
      {"MM\0+"sv, tiff},
      {"BM?????????????\0\0\0"sv, {Format::bmp, "a BMP image", true}},
      {"GIF8?a", {Format::gif, "a GIF image", true}},
      {"RIFF????WEBP", {Format::webp, "a WebP image", true}},
      {"\0\0\0\x0CjP  "sv, jpeg2000},
      {"\xFF\x4F\xFF\x51", jpeg2000},
      {"\0???ftyphe"sv, heif},
      {"\0???ftypmif"sv, heif},
      {"\0???ftypmsf"sv, heif},
      {"\0???ftypavi"sv, {Format::heif, "an AVIF image", true}},
      {"%PDF-", {Format::pdf, "a PDF", true}},
      {"\xFF\x0A", jpeg_xl},
      {"\0\0\0\x0CJXL "sv, jpeg_xl},
      {"AT&TFORM", {Format::other, "a DjVu document", true}},
      {"8BPS\0"sv, {Format::other, "a Photoshop image", true}},
      {"%!PS", {Format::other, "a PostScript file", true}},
      {"\x97JB2", {Format::other, "a JBIG2 image", true}},
      {"\0???ftypcrx"sv, {Format::other, "a camera's raw image", true}},
      {"\0???ftyp"sv, {Format::other, "a video"}},
      {"LASF????????????????????\x01", {Format::las, "a LAS point cloud"}},
      {"ASTM-E57", {Format::other, "an E57 point cloud"}},
      {"#ROSBAG", {Format::other, "a ROS bag"}},
      {"glTF?\0"sv, {Format::other, "a glTF model"}},
      {"CDF\x01", netcdf},
      {"CDF\x02", netcdf},
      {"CDF\x05", netcdf},
      {"\x89HDF", {Format::other, "an HDF5 or NetCDF-4 file"}},
      {"FCS?.?    ", {Format::fcs, "an FCS file of flow cytometry"}},
      {"PK\x03\x04", {Format::other, "a zip archive, such as a workbook or an .npz"}},
      {"\xD0\xCF\x11\xE0", {Format::other, "an old Office file, such as an .xls workbook"}},
      {"PAR1\x15", {Format::other, "a Parquet file"}},
      {"ARROW1\0"sv, {Format::other, "an Arrow or Feather file"}},
      {"MATLAB ?.? MAT", {Format::other, "a MATLAB file"}},
      {"SQLite format", {Format::other, "an SQLite database"}},
      {"BZh?1AY&SY", {Format::other, "compressed with bzip2"}},
      {"\xFD"
       "7zXZ",
       {Format::other, "compressed with xz"}},
      {"\x28\xB5\x2F\xFD", {Format::other, "compressed with Zstandard"}}};
  return all;
}

/// "P1" to "P7", then a line's end, or a blank and a number.
bool starts_as_pnm(std::string_view start) {
  if (start.size() < 4 || start[0] != 'P' || start[1] < '1' || start[1] > '7') return false;
  const std::size_t next = start.find_first_not_of(" \t\r\n", 2);
  return next > 2 && next < start.size() &&
         (start[1] == '7' || "0123456789#"sv.find(start[next]) != std::string_view::npos);
}

}  // namespace

Signature signature_of(std::string_view start) {
  for (const auto& [pattern, signature] : magics()) {
    const auto matches = [](char wanted, char byte) { return wanted == '?' || wanted == byte; };
    if (std::ranges::equal(pattern, start.substr(0, pattern.size()), matches)) return signature;
  }
  return starts_as_pnm(start) ? Signature{Format::pnm, "a PNM image", true} : Signature{};
}

}  // namespace texelnet::io
