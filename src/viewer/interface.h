#pragma once

#include "core/progress.h"
#include "gl/program.h"
#include "viewer/scene.h"

namespace texelnet::viewer {

/// Dear ImGui, fed and drawn by us: it then needs no window, and looks the same with none. Only one
/// may live at a time.
class Interface {
 public:
  explicit Interface(float scale);
  ~Interface();
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;

  /// Opens the panel that widgets go into, and returns the area beside it.
  Area begin(glm::ivec2 size, const Input& input);

  /// Draws the panel and the annotations.
  void end();

 private:
  gl::Program program_;
  gl::Texture glyphs_;
  gl::Buffer vertices_, indices_;
  gl::VertexArray layout_;
  Stopwatch since_last_;
};

}  // namespace texelnet::viewer
