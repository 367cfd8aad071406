#include "io/cloud/clouds.h"

#include "io/file/numbers.h"
#include "support/files.h"

namespace texelnet::io {
namespace {

using namespace std::string_literals;
using Coordinates = std::vector<double>;

gng::Cloud read_bytes(std::string_view name, std::string_view bytes) {
  const test::Scratch folder;
  return read_cloud(folder.write(name, bytes), {});
}

Coordinates values_of(const gng::Cloud& cloud) {
  return {cloud.points.values().begin(), cloud.points.values().end()};
}

void check_refused(std::string_view name, std::string_view bytes, std::string_view cause) {
  test::check_mentions(test::error_of([&] { read_bytes(name, bytes); }), cause);
}

std::string floats(const std::vector<float>& values) { return std::string(bytes_of(values)); }

std::string ply(const std::string& format, const std::string& end) {
  std::string text;
  for (const std::string& line :
       {"ply"s, "format " + format + " 1.0", "comment x"s, "element other 1"s,
        "property list uchar short items"s, "element vertex 2"s, "property short x"s,
        "property uchar red"s, "property short y"s, "property char z"s, "end_header"s}) {
    text.append(line).append(end);
  }
  return text;
}

}  // namespace

TEST_CASE("PLY reads alike in every encoding and line ending") {
  const Coordinates wanted{258, 2, -3, 4, 5, 6};
  const std::string items = "\x0a"s + std::string(20, 'x');
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    CHECK_EQ(values_of(read_bytes("a.PLY", ply("ascii", end) + "1 7\n258 9 2 -3\n\n4 9 5 6\n")),
             wanted);
    if (end == "\r") continue;  // With 0x0A after it, it could not be told from CRLF.
    const std::string little =
        ply("binary_little_endian", end).append(items).append("\2\1r\2\0\xfd\4\0r\5\0\6"s);
    CHECK_EQ(values_of(read_bytes("a.ply", little)), wanted);
    CHECK_EQ(values_of(read_bytes(
                 "a.ply",
                 ply("binary_big_endian", end).append(items).append("\1\2r\0\2\xfd\0\4r\0\5\6"s))),
             wanted);
    check_refused("a.ply", little.substr(0, little.size() - 1), "cut off");
  }
  check_refused("a.ply",
                "ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\nproperty "
                "float y\nend_header\n1 2\n",
                "cut off");
}

TEST_CASE("PCD skips padding, unpacks by field, and drops and counts NaN") {
  const std::string padded =
      "FIELDS x y z _ i _\nSIZE 4 4 4 1 4 1\nTYPE F F F U F U\nCOUNT 1 1 1 4 1 8\nWIDTH 2\nHEIGHT "
      "1\nDATA binary\n";
  CHECK_EQ(
      values_of(read_bytes("a.pcd", padded + floats({1, 2, 3, 9, 9, 9, 9, 4, 5, 6, 9, 9, 9, 9}))),
      Coordinates{1, 2, 3, 4, 5, 6});
  check_refused("a.pcd", padded + floats({1, 2, 3, 9, 9, 9, 9, 4}), "cut off");

  const std::string header = "# .PCD\nFIELDS x y\nSIZE 4 4\nTYPE F F\nWIDTH 2\nHEIGHT 2\nDATA ";
  const std::string packed =
      header + "binary_compressed\n\x21\0\0\0\x20\0\0\0\x1f"s + floats({1, 2, 3, 4, 5, 6, 7, 8});
  CHECK_EQ(values_of(read_bytes("a.pcd", packed)), Coordinates{1, 5, 2, 6, 3, 7, 4, 8});
  check_refused("a.pcd", packed.substr(0, packed.size() - 3), "cut off");
  const gng::Cloud holed = read_bytes("a.pcd", header + "ascii\n1 2\nnan nan\n3 4\n5 6\n");
  CHECK_EQ(values_of(holed), Coordinates{1, 2, 3, 4, 5, 6});
  CHECK_EQ(holed.dropped, 1);
}

TEST_CASE("XYZ, OBJ and tables keep double precision, however they are typed") {
  const Coordinates wanted{1.5, 5403547.1, 3.5};
  for (const char* text :
       {"1.5 5403547.10 3.5\n", "1,5 5403547,1 3,5\n", "X,Y,Z\r\n1.5,5403547.1,3.5,255\r\n",
        "1\n1.5, 5403547.1, 3.5\n", "# scan\n1,5;5403547,1;3,5\n\n"}) {
    CHECK_EQ(values_of(read_bytes("a.xyz", text)), wanted);
  }
  CHECK_EQ(values_of(read_bytes("a.obj",
                                "g cube\nvn 0 0 1\nv  1.5 5403547.1 3.5 0.2 0.2 0.2\nf 1 1 1\n")),
           wanted);
  CHECK_EQ(values_of(read_bytes("a.csv", "x;y;z\n1,5;5403547,1;3,5\n1;NA;2\n")), wanted);
  check_refused("a.xyz", "1 2 3\n4 5\n", "line 2");
  check_refused("a.xyz", "1 2 3\n4 x 6\n", "line 2, column 2");
  CHECK_EQ(values_of(read_bytes("a.txt", "1,5 5403547,1 3,5\n")), wanted);
  CHECK_EQ(values_of(read_bytes("a.xyz", "# Z (m) Y (m) X (m)\n3.5 5403547.1 1.5\n")), wanted);
  CHECK_EQ(values_of(read_bytes("a.xyz", "P1 1.5 5403547.1 3.5 fence post\n")), wanted);
}

TEST_CASE("the foreground is the tone that is rarer along the border, or what has changed") {
  GreyImage image(6, 7, 255);
  for (Index i = 0; i < 20; ++i) image(1 + i / 5, 1 + i % 5) = 0;
  CHECK_EQ(Foreground{}.by_tone(image).points.rows(), 20);
  CHECK_EQ(Foreground{Foreground::Kind::light}.by_tone(image).points.rows(), 22);
  const GreyImage blank(6, 7, 255);
  GreyImage speck = blank;
  speck(2, 2) = 0;
  CHECK((median_image(std::array{blank, image, blank}) == blank));
  CHECK_EQ(Foreground{}.by_change(image, blank).points.rows(), 16);
  CHECK(Foreground{}.by_change(speck, blank).points.empty());
}

TEST_CASE("real clouds have their known numbers of points [data]") {
  for (const auto& [name, count] :
       std::initializer_list<std::pair<const char*, Index>>{{"clouds/capture0001.pcd", 249'647},
                                                            {"clouds/room_scan1.pcd", 112'586},
                                                            {"clouds/lamppost.pcd", 1771},
                                                            {"clouds/b9_training.ply", 22'300},
                                                            {"clouds/poste_france.xyz", 9031},
                                                            {"clouds/spider.obj", 762},
                                                            {"clouds/cube_binary.ply", 8},
                                                            {"masks/horse.png", 43'412}}) {
    CHECK_EQ(read_cloud(test::data_folder() / "gng" / name, {}).points.rows(), count);
  }
  const gng::Cloud text =
      read_cloud(test::data_folder() / "gng/clouds/capture_small_ascii.pcd", {});
  const gng::Cloud binary =
      read_cloud(test::data_folder() / "gng/clouds/capture_small_binary.pcd", {});
  CHECK(std::ranges::equal(text.points.values(), binary.points.values(),
                           [](double a, double b) { return std::abs(a - b) < 1e-6; }));
}

}  // namespace texelnet::io
