#pragma once

#include "viewer/interface.h"
#include "viewer/window.h"

namespace texelnet::viewer {

/// Draws scenes, in a window or with none. Make it before them, since it owns their GL context.
class Viewer {
 public:
  static constexpr double frame_rate = 62.5;  ///< the most, where no display sets one

  /// With no window, it draws on CUDA's device if `with_cuda` and if it can.
  Viewer(glm::ivec2 size, bool windowed, bool with_cuda);

  /// Returns once the frame is queued. The area is that of the scene itself.
  Area draw(Scene& scene, const Input& input = {});

  /// The last frame.
  ColourImage picture() const { return frame_.read(); }

  /// Shows the scene until the window is closed, or `stop` returns true. With no window it draws
  /// all the same. Returns the number of frames.
  Index show(Scene& scene, const std::function<bool()>& stop);

  /// Returns the number of frames.
  Index record(Scene& scene, const io::Path& path, Index frames, const Progress& progress);

 private:
  void take_picture();

  glm::ivec2 size_;
  std::unique_ptr<Window> window_;
  std::shared_ptr<gl::Context> context_;
  render::RenderTarget frame_;
  Interface interface_;
  std::string message_;
};

}  // namespace texelnet::viewer
