#include "io/pdf/text_layer.h"

#include <fmt/core.h>

#include <cmath>
#include <qpdf/QUtil.hh>

namespace texelnet::io::pdf {
namespace {

/// The glyph, in thousandths of the font's size. Viewers highlight this box.
constexpr int glyph_width = 500, glyph_ascent = 800, glyph_descent = -200;

std::string shorts(std::initializer_list<int> values) {
  std::string bytes;
  for (const int value : values) bytes += {char(value >> 8), char(value)};
  return bytes;
}

/// A TrueType font with only the tables that PDF asks for. Glyph 0 is empty, and glyph 1 a box.
std::string box_font() {
  constexpr int width = glyph_width, top = glyph_ascent, bottom = glyph_descent;
  // One contour, its bounds and last point, no instructions, four flags, and the steps in x and y.
  const std::string box = shorts({1, 0, bottom, width, top, 3, 0, 0x0101, 0x0101, 0, 0, width, 0,
                                  bottom, top - bottom, 0, bottom - top});
  const std::map<std::string, std::string> tables{
      {"glyf", box},
      {"head", shorts({1, 0, 1, 0, 0, 0,      0x5F0F, 0x3CF5, 3, 1000, 0, 0, 0, 0,
                       0, 0, 0, 0, 0, bottom, width,  top,    0, 8,    2, 0, 0})},
      {"hhea", shorts({1, 0, top, bottom, 0, width, 0, 0, width, 1, 0, 0, 0, 0, 0, 0, 0, 2})},
      {"hmtx", shorts({width, 0, width, 0})},
      {"loca", shorts({0, 0, int(box.size()) / 2})},
      {"maxp", shorts({1, 0, 2, 4, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0})}};
  std::string directory = shorts({1, 0, int(tables.size()), 64, 2, 32});
  const int start = int(directory.size() + 16 * tables.size());
  std::string data;
  for (const auto& [tag, table] : tables) {
    const int offset = start + int(data.size());
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < table.size(); ++i)
      sum += std::uint32_t{std::uint8_t(table[i])} << (24 - i % 4 * 8);
    directory +=
        tag + shorts({int(sum >> 16U), int(sum & 0xFFFFU), 0, offset, 0, int(table.size())});
    data += table;
    data.resize(round_up(std::ssize(data), 4));
  }
  return directory + data;
}

std::string unicode_table(const std::map<std::string, int>& codes) {
  std::string table =
      "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
      "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
      "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
      "1 begincodespacerange <0000> <FFFF> endcodespacerange\n";
  for (const auto& [character, code] : codes)
    table += fmt::format("1 beginbfchar <{:04x}> <{}> endbfchar\n", code, character);
  return table + "endcmap CMapName currentdict /CMap defineresource pop end end\n";
}

}  // namespace

std::string TextLayer::encode(const std::string& text) {
  std::string codes;
  for (std::size_t position = 0; position < text.size();) {
    bool is_invalid = false;
    const std::string character = QUtil::hex_encode(
        QUtil::toUTF16(QUtil::get_next_utf8_codepoint(text, position, is_invalid)));
    const int next = std::min(int(codes_.size()) + 1, 0xFFFF);
    codes += fmt::format("{:04x}", codes_.try_emplace(character, next).first->second);
  }
  return codes;
}

std::string TextLayer::show(std::span<const Word> words, const std::string& font_name) {
  std::string operators = "BT 3 Tr\n";
  long current_size = 0;
  for (const Word& word : words) {
    const std::string codes = encode(word.text);
    const double dx = word.end[0] - word.start[0];
    const double dy = word.end[1] - word.start[1];
    const double length = std::hypot(dx, dy);
    if (codes.empty() || length < 1) continue;
    const long size = std::max(std::lround(word.size), 1L);
    if (size != current_size) operators += fmt::format("{} {} Tf\n", font_name, size);
    current_size = size;
    const double natural = double(codes.size()) / 4 * double(size) * glyph_width / 1000;
    const auto rounded = [&](double step) { return std::round(100 * step / length) / 100; };
    const QPDFMatrix matrix(rounded(dx), rounded(dy), rounded(dy), -rounded(dx),
                            std::round(word.start[0]), std::round(word.start[1]));
    operators += fmt::format("{}Tm {:.0f} Tz <{}{}>Tj\n", operands_of(matrix),
                             std::max(100 * length / natural, 1.0), codes, encode(" "));
  }
  return operators + "ET\n";
}

Object TextLayer::font() {
  if (!font_.isInitialized()) {
    font_ = document_.makeIndirectObject(Object::parse(
        "<< /Type /Font /Subtype /Type0 /BaseFont /TexelnetText /Encoding /Identity-H >>"));
  }
  return font_;
}

void TextLayer::finish() {
  if (!font_.isInitialized()) return;
  const std::string program = box_font();
  Object file = document_.newStream(program);
  file.getDict().replaceKey("/Length1", Object::newInteger(std::ssize(program)));
  std::string glyphs = shorts({0});
  for (std::size_t i = 0; i < codes_.size(); ++i) glyphs += shorts({1});
  const auto add = [&](const std::string& dictionary) {
    return document_.makeIndirectObject(Object::parse(&document_, dictionary));
  };
  Object descriptor = add(fmt::format(
      "<< /Type /FontDescriptor /FontName /TexelnetText /Flags 5 /FontBBox [0 {0} {1} {2}] "
      "/ItalicAngle 0 /Ascent {2} /Descent {0} /CapHeight {2} /StemV 80 /FontFile2 {3} >>",
      glyph_descent, glyph_width, glyph_ascent, file.unparse()));
  const Object glyph_font = add(fmt::format(
      "<< /Type /Font /Subtype /CIDFontType2 /BaseFont /TexelnetText /DW {} /FontDescriptor {} "
      "/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> /CIDToGIDMap {} "
      ">>",
      glyph_width, descriptor.unparse(), document_.newStream(glyphs).unparse()));
  font_.replaceKey("/DescendantFonts", Object::newArray(std::vector{glyph_font}));
  font_.replaceKey("/ToUnicode", document_.newStream(unicode_table(codes_)));
}

}  // namespace texelnet::io::pdf
