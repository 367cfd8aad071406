#include "render/surface.h"

#include <fmt/core.h>
#include <leptonica/allheaders.h>

#include <cmath>

#include "core/strings.h"

namespace texelnet::render {
namespace {

/// In UTF-8.
bool continues_letter(unsigned char byte) { return byte >> 6U == 2; }

using Pix = std::shared_ptr<PIX>;

Pix own(PIX* pix) {
  if (pix == nullptr) throw std::bad_alloc();
  return {pix, [](PIX* owned) { pixDestroy(&owned); }};
}

Pix to_pix(GreyView pixels) {
  Pix pix = own(pixCreate(int(pixels.columns()), int(pixels.rows()), 8));
  for (int y = 0; y < pixels.rows(); ++y) {
    for (int x = 0; x < pixels.columns(); ++x) pixSetPixel(pix.get(), x, y, pixels(y, x));
  }
  return pix;
}

std::string encode_png(const Pix& pix) {
  l_uint8* data = nullptr;
  std::size_t size = 0;
  if (pixWriteMemPng(&data, &size, pix.get(), 0) != 0) throw std::bad_alloc();
  const std::unique_ptr<l_uint8, decltype(&lept_free)> owner(data, lept_free);
  return {reinterpret_cast<const char*>(data), size};
}

class SvgSurface final : public Surface {
 public:
  explicit SvgSurface(glm::ivec2 size)
      : svg_(fmt::format("<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' "
                         "font-family='sans-serif' font-size='13'>\n"
                         "<rect width='{0}' height='{1}' fill='white'/>\n",
                         size.x, size.y)) {}

  void line(glm::vec2 from, glm::vec2 to, Rgb colour, float width) override {
    svg_ += fmt::format(
        "<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='#{:02x}{:02x}{:02x}' stroke-width='{}'/>\n",
        from.x, from.y, to.x, to.y, colour[0], colour[1], colour[2], width);
  }

  void fill(std::span<const glm::vec2> corners, Rgb colour) override {
    svg_ += "<polygon shape-rendering='crispEdges' points='";
    for (const glm::vec2 corner : corners)
      svg_ += fmt::format("{:.1f},{:.1f} ", corner.x, corner.y);
    svg_ += fmt::format("' fill='#{:02x}{:02x}{:02x}'/>\n", colour[0], colour[1], colour[2]);
  }

  void picture(glm::vec2 corner, GreyView pixels, int scale) override {
    const std::string png = encode_png(to_pix(pixels));
    int size = 0;
    const std::unique_ptr<char, decltype(&lept_free)> digits(
        encodeBase64(reinterpret_cast<const l_uint8*>(png.data()), int(png.size()), &size),
        lept_free);
    svg_ += fmt::format(
        "<image x='{}' y='{}' width='{}' height='{}' style='image-rendering:pixelated' "
        "href='data:image/png;base64,{}'/>\n",
        corner.x, corner.y, pixels.columns() * scale, pixels.rows() * scale,
        std::string_view(digits.get(), size));
  }

  void text(glm::vec2 at, const std::string& words, Align align) override {
    constexpr std::array anchors{"start", "middle", "end", "middle"};
    svg_ += fmt::format("<text transform='translate({:.0f} {:.0f}){}' y='4' text-anchor='{}'>",
                        at.x, at.y, align == Align::upwards ? " rotate(-90)" : "",
                        anchors.at(std::size_t(align)));
    svg_ += xml_text(words) + "</text>\n";
  }

  std::string finish() override { return svg_ + "</svg>\n"; }

 private:
  std::string svg_;
};

/// Draws large, with Leptonica's own font, and shrinks at the end for smooth edges.
class PngSurface final : public Surface {
 public:
  explicit PngSurface(glm::ivec2 size)
      : pix_(own(pixCreate(zoom * size.x, zoom * size.y, 32))),
        font_(bmfCreate(nullptr, 12), [](L_BMF* font) { bmfDestroy(&font); }) {
    pixSetAll(pix_.get());
  }

  void line(glm::vec2 from, glm::vec2 to, Rgb colour, float width) override {
    const glm::ivec2 a = from * float(zoom);
    const glm::ivec2 b = to * float(zoom);
    pixRenderLineArb(pix_.get(), a.x, a.y, b.x, b.y, int(width * zoom), colour[0], colour[1],
                     colour[2]);
  }

  void fill(std::span<const glm::vec2> corners, Rgb colour) override {
    l_uint32 value = 0;
    composeRGBPixel(colour[0], colour[1], colour[2], &value);
    const auto [top, bottom] = std::ranges::minmax(corners, {}, &glm::vec2::y);
    for (int row = int(top.y * zoom); row <= int(bottom.y * zoom); ++row) {
      const float y = (float(row) + 0.5F) / zoom;
      float left = INFINITY;
      float right = 0;
      glm::vec2 from = corners.back();
      for (const glm::vec2 to : corners) {
        if ((from.y <= y) != (to.y <= y)) {
          const float x = from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x);
          left = std::min(left, x * zoom);
          right = std::max(right, x * zoom);
        }
        from = to;
      }
      for (int x = int(std::min(left, right)); float(x) < right; ++x)
        pixSetPixel(pix_.get(), x, row, value);
    }
  }

  void picture(glm::vec2 corner, GreyView pixels, int scale) override {
    const Pix large =
        own(pixExpandReplicate(own(pixConvertTo32(to_pix(pixels).get())).get(), zoom * scale));
    pixRasterop(pix_.get(), int(corner.x) * zoom, int(corner.y) * zoom, pixGetWidth(large.get()),
                pixGetHeight(large.get()), PIX_SRC, large.get(), 0, 0);
  }

  void text(glm::vec2 at, const std::string& typed, Align align) override {
    std::string words;  // The font has only ASCII.
    for (const unsigned char byte : typed) {
      if (!continues_letter(byte))
        words += byte >= ' ' && byte <= '~' && byte != '\\' ? char(byte) : '?';
    }
    int width = 0;
    bmfGetStringWidth(font_.get(), words.c_str(), &width);
    Pix letters = own(pixCreate(width + zoom, 20 * zoom, 1));
    pixSetTextline(letters.get(), font_.get(), words.c_str(), 1, 0, 14 * zoom, nullptr, nullptr);
    if (align == Align::upwards) letters = own(pixRotate90(letters.get(), -1));
    constexpr std::array shares{0.0F, 0.5F, 1.0F, 0.5F};
    const glm::vec2 size(pixGetWidth(letters.get()), pixGetHeight(letters.get()));
    const glm::ivec2 corner =
        at * float(zoom) - size * glm::vec2(shares.at(std::size_t(align)), 0.5F);
    pixPaintThroughMask(pix_.get(), letters.get(), corner.x, corner.y, 0);
  }

  std::string finish() override { return encode_png(own(pixScaleAreaMap2(pix_.get()))); }

 private:
  static constexpr int zoom = 3;

  Pix pix_;
  std::shared_ptr<L_BMF> font_;
};

}  // namespace

std::string shortened(const std::string& words, std::size_t letters) {
  std::size_t seen = 0;
  std::size_t last = 0;  // where the last letter that fits begins
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (continues_letter(words[at])) continue;
    if (++seen > letters) return words.substr(0, last) + ".";
    last = at;
  }
  return words;
}

std::unique_ptr<Surface> make_surface(glm::ivec2 size, PictureFormat format) {
  if (format == PictureFormat::svg) return std::make_unique<SvgSurface>(size);
  return std::make_unique<PngSurface>(size);
}

}  // namespace texelnet::render
