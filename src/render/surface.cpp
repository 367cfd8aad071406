#include "render/surface.h"

#include <fmt/core.h>
#include <leptonica/allheaders.h>

namespace texelnet::render {
namespace {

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

  void text(glm::vec2 at, const std::string& words, Align align) override {
    constexpr std::array anchors{"start", "middle", "end", "middle"};
    svg_ += fmt::format("<text transform='translate({:.0f} {:.0f}){}' y='4' text-anchor='{}'>",
                        at.x, at.y, align == Align::upwards ? " rotate(-90)" : "",
                        anchors.at(std::size_t(align)));
    for (const char letter : words) {
      svg_ += letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter);
    }
    svg_ += "</text>\n";
  }

  std::string finish() override { return svg_ + "</svg>\n"; }

 private:
  std::string svg_;
};

using Pix = std::shared_ptr<PIX>;

Pix own(PIX* pix) {
  if (pix == nullptr) throw std::bad_alloc();
  return {pix, [](PIX* owned) { pixDestroy(&owned); }};
}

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

  void text(glm::vec2 at, const std::string& words, Align align) override {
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

  std::string finish() override {
    l_uint8* data = nullptr;
    std::size_t size = 0;
    if (pixWriteMemPng(&data, &size, own(pixScaleAreaMap2(pix_.get())).get(), 0) != 0)
      throw std::bad_alloc();
    const std::unique_ptr<l_uint8, decltype(&lept_free)> owner(data, lept_free);
    return {reinterpret_cast<const char*>(data), size};
  }

 private:
  static constexpr int zoom = 3;

  Pix pix_;
  std::shared_ptr<L_BMF> font_;
};

}  // namespace

std::unique_ptr<Surface> make_svg_surface(glm::ivec2 size) {
  return std::make_unique<SvgSurface>(size);
}
std::unique_ptr<Surface> make_png_surface(glm::ivec2 size) {
  return std::make_unique<PngSurface>(size);
}

}  // namespace texelnet::render
