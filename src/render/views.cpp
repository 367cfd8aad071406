#include "render/views.h"

#include "core/error.h"
#include "embedded/view_shaders.h"
#include "gl/context.h"

namespace texelnet::render {
namespace {

gl::Program graph_program() {
  // OpenGL 4.5 promises a vertex shader none.
  if (gl::integer(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS) < 2) {
    throw Unavailable(
        "this view needs two storage buffers in a vertex shader, and the OpenGL driver's "
        "GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS is less; LIBGL_ALWAYS_SOFTWARE=1 draws on the CPU");
  }
  return {{shaders::scale_glsl, shaders::graph_vert}, {shaders::graph_frag}};
}

void cover(const gl::Program& program, const Area& area) {
  area.enter();
  program.set("area_size", glm::vec2(glm::ivec2(area.size)));
  glUseProgram(program.id());
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

}  // namespace

PictureView::PictureView()
    : program_({shaders::area_vert}, {shaders::scale_glsl, shaders::picture_frag}) {}

void PictureView::draw(const Area& area, const Picture& picture) const {
  program_.sample("grey", 0, picture.grey)
      .sample("values", 1, picture.values)
      .set("mode", int(picture.mode))
      .set("origin", picture.origin)
      .set("texels", picture.texels)
      .set("threshold", picture.threshold)
      .set("range", picture.range);
  cover(program_, area);
}

GridView::GridView(const Matrix<int>& units, bool hexagonal, Index picture_width)
    : program_({shaders::area_vert}, {shaders::scale_glsl, shaders::grid_frag}),
      cells_(units.columns(), units.rows()),
      hexagonal_(hexagonal),
      picture_width_(int(picture_width)) {
  units_.write(std::as_bytes(units.values()));
  program_.set("cells", cells_).set("hexagonal", hexagonal).set("picture_width", picture_width_);
}

glm::vec2 GridView::shape(Mode mode, int columns) const {
  const glm::vec2 extent = glm::vec2(cells_) + glm::vec2(hexagonal_ ? 0.5F : 0, 0);
  if (mode == Mode::pictures) return extent * glm::vec2(picture_width_, columns / picture_width_);
  return extent * glm::vec2(1, hexagonal_ ? std::sqrt(0.75F) : 1);
}

void GridView::draw(const Area& area, const BufferRows& units, const Look& look) const {
  units.buffer->bind(0);
  units_.bind(1);
  (look.u_matrix != nullptr ? look.u_matrix : units.buffer)->bind(2);
  program_.set("mode", int(look.mode))
      .set("columns", units.stride)
      .set("component", look.component)
      .set("range", look.range);
  cover(program_, area);
}

GraphView::GraphView() : program_(graph_program()) {}

void GraphView::draw_dots(const Area& area, const BufferRows& rows, const Look& look,
                          float size) const {
  rows.buffer->bind(1);
  program_.set("link_count", 0).set("dot_size", size).set("round_dots", size > 3);
  draw(area, rows, look, GL_POINTS, rows.count);
}

void GraphView::draw_lines(const Area& area, const BufferRows& rows, const Look& look,
                           const Links& links) const {
  const int each = links.stride - links.first;
  links.buffer->bind(1);
  program_.set("link_count", each).set("first_link", links.first).set("link_stride", links.stride);
  program_.set("round_dots", false);
  draw(area, rows, look, GL_LINES, 2 * each * rows.count);
}

void GraphView::draw(const Area& area, const BufferRows& rows, const Look& look, GLenum mode,
                     int vertices) const {
  area.enter();
  rows.buffer->bind(0);
  program_.set("first_row", rows.first).set("stride", rows.stride).set("presence", rows.presence);
  program_.set("view", look.view).set("axes", look.axes).set("tint", look.tint);
  program_.set("colour_column", look.colour_column).set("range", look.range);
  glUseProgram(program_.id());
  if (look.hides) glEnable(GL_DEPTH_TEST);
  glDepthFunc(GL_LEQUAL);
  glDrawArrays(mode, 0, vertices);
  glDisable(GL_DEPTH_TEST);
}

}  // namespace texelnet::render
