#include "render/surface.h"

#include <cairo-svg.h>
#include <fmt/core.h>
#include <pango/pangocairo.h>

#include <cmath>

#include "core/error.h"
#include "core/strings.h"
#include "render/colours.h"

namespace texelnet::render {

template <auto Destroy>
struct Destroyer {
  void operator()(auto* object) const { Destroy(object); }
};

namespace {

using CairoSurface = std::unique_ptr<cairo_surface_t, Destroyer<cairo_surface_destroy>>;
using TextLayout = std::unique_ptr<PangoLayout, Destroyer<g_object_unref>>;

cairo_status_t append_bytes(void* file, const unsigned char* bytes, unsigned count) {
  static_cast<std::string*>(file)->append(reinterpret_cast<const char*>(bytes), count);
  return CAIRO_STATUS_SUCCESS;
}

void set_colour(cairo_t* context, Rgb colour) {
  cairo_set_source_rgb(context, colour[0] / 255.0, colour[1] / 255.0, colour[2] / 255.0);
}

/// Pango shapes any script, and finds fonts for the letters that the first one lacks.
TextLayout lay_out(const std::string& words, float most_width) {
  const std::unique_ptr<PangoContext, Destroyer<g_object_unref>> context(
      pango_font_map_create_context(pango_cairo_font_map_get_default()));
  const std::unique_ptr<PangoFontDescription, Destroyer<pango_font_description_free>> font(
      pango_font_description_from_string("DejaVu Sans, sans-serif 12px"));
  TextLayout layout(pango_layout_new(context.get()));
  pango_layout_set_font_description(layout.get(), font.get());
  pango_layout_set_single_paragraph_mode(layout.get(), 1);
  pango_layout_set_auto_dir(layout.get(), 0);
  pango_layout_set_width(layout.get(), int(most_width * PANGO_SCALE));
  pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
  pango_layout_set_text(layout.get(), valid_utf8(words).c_str(), -1);
  return layout;
}

glm::ivec2 size_of(const TextLayout& layout) {
  glm::ivec2 size;
  pango_layout_get_pixel_size(layout.get(), &size.x, &size.y);
  return size;
}

}  // namespace

struct Surface::Cairo {
  PictureFormat format;
  std::string file, words;
  CairoSurface surface;
  std::unique_ptr<cairo_t, Destroyer<cairo_destroy>> context;
};

Surface::Surface(glm::ivec2 size, PictureFormat format) : cairo_(new Cairo{format}) {
  if (format == PictureFormat::svg) {
    cairo_->surface.reset(
        cairo_svg_surface_create_for_stream(append_bytes, &cairo_->file, size.x, size.y));
    cairo_svg_surface_set_document_unit(cairo_->surface.get(), CAIRO_SVG_UNIT_PX);
  } else {
    cairo_->surface.reset(cairo_image_surface_create(CAIRO_FORMAT_RGB24, size.x, size.y));
  }
  cairo_->context.reset(cairo_create(cairo_->surface.get()));
  box({0, 0}, size, {255, 255, 255});
}

Surface::~Surface() = default;
Surface::Surface(Surface&&) noexcept = default;

void Surface::line(glm::vec2 from, glm::vec2 to, Rgb colour, float width) {
  cairo_t* context = cairo_->context.get();
  set_colour(context, colour);
  cairo_set_line_width(context, width);
  cairo_move_to(context, from.x, from.y);
  cairo_line_to(context, to.x, to.y);
  cairo_stroke(context);
}

void Surface::fill(std::span<const glm::vec2> corners, Rgb colour) {
  cairo_t* context = cairo_->context.get();
  set_colour(context, colour);
  for (const glm::vec2 corner : corners) cairo_line_to(context, corner.x, corner.y);
  cairo_close_path(context);
  cairo_fill_preserve(context);
  // A thin outline closes the seam that smooth edges leave between neighbours.
  cairo_set_line_width(context, 0.5);
  cairo_set_line_join(context, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke(context);
}

void Surface::box(glm::vec2 corner, glm::vec2 size, Rgb colour) {
  fill(std::array{corner, corner + glm::vec2(size.x, 0), corner + size,
                  corner + glm::vec2(0, size.y)},
       colour);
}

void Surface::picture(glm::vec2 corner, MatrixView<const Rgb> pixels, int scale) {
  // It is enlarged here, since viewers of an SVG would blur it.
  const int width = scale * int(pixels.columns());
  const int height = scale * int(pixels.rows());
  const CairoSurface image(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height));
  auto* words = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(image.get()));
  for (int y = 0; y < height && words != nullptr; ++y) {
    for (int x = 0; x < width; ++x) {
      const Rgb colour = pixels(y / scale, x / scale);
      *words++ = unsigned(colour[0]) << 16U | unsigned(colour[1]) << 8U | colour[2];
    }
  }
  cairo_surface_mark_dirty(image.get());
  cairo_set_source_surface(cairo_->context.get(), image.get(), corner.x, corner.y);
  cairo_paint(cairo_->context.get());
}

void Surface::text(glm::vec2 at, const std::string& words, Align align, float most_width) {
  const TextLayout layout = lay_out(words, most_width);
  const glm::vec2 size = size_of(layout);
  const float share_before = align == Align::left ? 0 : align == Align::right ? 1 : 0.5F;
  cairo_t* context = cairo_->context.get();
  cairo_save(context);
  cairo_translate(context, std::round(at.x), std::round(at.y));
  if (align == Align::upwards) cairo_rotate(context, -M_PI / 2);
  cairo_move_to(context, std::round(-share_before * size.x), std::round(-size.y / 2));
  set_colour(context, {0, 0, 0});
  pango_cairo_show_layout(context, layout.get());
  cairo_new_path(context);
  cairo_restore(context);
  cairo_->words += xml_text(words) + "\n";
}

std::string Surface::finish() {
  if (const cairo_status_t status = cairo_status(cairo_->context.get())) {
    throw Error(fmt::format("the picture cannot be drawn: {}", cairo_status_to_string(status)));
  }
  std::string& file = cairo_->file;
  if (cairo_->format == PictureFormat::png) {
    cairo_surface_write_to_png_stream(cairo_->surface.get(), append_bytes, &file);
  } else {
    cairo_surface_finish(cairo_->surface.get());
    file.insert(file.rfind("</svg>"), "<desc>\n" + cairo_->words + "</desc>\n");
  }
  return std::move(file);
}

float text_width(const std::string& words, float most_width) {
  return float(size_of(lay_out(words, most_width)).x);
}

void draw_colour_scale(Surface& surface, glm::vec2 corner, float height, float low, float high) {
  constexpr int shades = 64;
  constexpr float bar_width = 14;
  for (int i = 0; i < shades; ++i) {
    surface.box(corner + glm::vec2(0, height * float(i) / shades), {bar_width, height / shades},
                viridis(high > low ? 1 - float(i) / (shades - 1) : 0));
  }
  // Enough digits to tell the ends apart.
  const double ratio = high > low ? std::max(std::abs(low), std::abs(high)) / (high - low) : 1;
  const int digits = std::max(
      {int(std::log10(ratio)) + 3, 3, high < 1e7 ? int(std::log10(std::max(high, 1.0F))) + 1 : 0});
  for (const float share : {0.0F, 0.5F, 1.0F}) {
    surface.text(corner + glm::vec2(bar_width + 5, height * (1 - share) + 10 * (share - 0.5F)),
                 fmt::format("{:.{}g}", std::lerp(low, high, share), digits), Align::left);
  }
}

}  // namespace texelnet::render
