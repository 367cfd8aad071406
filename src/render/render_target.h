#pragma once

#include <glm/vec4.hpp>

#include "gl/objects.h"

namespace texelnet::render {

/// A rectangle of a frame, in pixels from its top left corner.
struct Area {
  glm::vec2 corner{0}, size{0};

  glm::vec2 end() const { return corner + size; }
  glm::vec2 centre() const { return corner + size / 2.0F; }
  bool holds(glm::vec2 point) const;

  /// Less these margins: left, top, right and bottom. It keeps at least one pixel.
  Area inset(glm::vec4 margins) const;

  /// The largest centred area of this shape.
  Area fitted(glm::vec2 shape) const;

  /// `count` equal tiles, row by row, so arranged that things of `shape` are largest in them.
  std::vector<Area> tiles(Index count, glm::vec2 shape) const;

  /// Makes it the viewport, and lets nothing be drawn outside.
  void enter() const;
};

/// What the views draw into, with or without a window. Its first row is the top one.
class RenderTarget {
 public:
  RenderTarget();

  /// Binds and clears it. Until `end`, colours blend.
  void begin(glm::ivec2 size);

  /// Leaves the context as the shader back ends expect it.
  void end() const;

  ColourImage read() const;

  /// Copies it to the window of the current context.
  void present() const;

 private:
  gl::Texture samples_, depths_, pixels_, scale_;
  gl::Framebuffer multisampled_, resolved_;
  gl::VertexArray no_vertices_;
};

}  // namespace texelnet::render
