#pragma once

#include <glm/mat4x4.hpp>

#include "gl/program.h"
#include "render/render_target.h"

/// Draws pages, maps and graphs into a `RenderTarget`, from textures and buffers that stay on the
/// GPU.
namespace texelnet::render {

/// Rows of floats in a buffer.
struct BufferRows {
  const gl::Buffer* buffer = nullptr;
  int count = 0, stride = 0, first = 0;
  int presence = -1;  ///< a column that is 0 in the rows to leave out
};

class PictureView {
 public:
  enum class Mode { grey, dim, mask, overlay, values };

  struct Picture {
    Mode mode;
    GLuint grey, values;
    glm::vec2 origin;  ///< the texel at the corner of the area
    float texels;      ///< for each pixel
    float threshold = 0;
    glm::vec2 range{0, 1};
  };

  PictureView();
  void draw(const Area& area, const Picture& picture) const;

 private:
  gl::Program program_;
};

class GridView {
 public:
  enum class Mode { u_matrix, component, pictures, bars };

  struct Look {
    Mode mode;
    glm::vec2 range;
    int component = 0;
    const gl::Buffer* u_matrix = nullptr;
  };

  /// `units` has the unit of each cell, or -1.
  GridView(const Matrix<int>& units, bool hexagonal, Index picture_width);

  /// The proportions that an area should have.
  glm::vec2 shape(Mode mode, int columns) const;

  void draw(const Area& area, const BufferRows& units, const Look& look) const;

 private:
  gl::Program program_;
  gl::Buffer units_;
  glm::ivec2 cells_;
  bool hexagonal_;
  int picture_width_;
};

class GraphView {
 public:
  struct Look {
    glm::mat4 view;
    glm::ivec3 axes;  ///< the columns of x, y and z; -1 for none
    glm::vec4 tint;
    int colour_column = -1;  ///< shown on the colour scale in place of the tint
    glm::vec2 range{0, 1};
    bool hides = true;  ///< what lies behind it
  };

  /// In each row, columns from `first` on name other rows, or hold -1.
  struct Links {
    const gl::Buffer* buffer;
    int first, stride;
  };

  GraphView();
  void draw_dots(const Area& area, const BufferRows& rows, const Look& look, float size) const;
  void draw_lines(const Area& area, const BufferRows& rows, const Look& look,
                  const Links& links) const;

 private:
  void draw(const Area& area, const BufferRows& rows, const Look& look, GLenum mode,
            int vertices) const;

  gl::Program program_;
};

}  // namespace texelnet::render
