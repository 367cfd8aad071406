#pragma once

#include <deque>
#include <memory>

#include "gl/context.h"
#include "viewer/scene.h"

struct GLFWwindow;

namespace texelnet::viewer {

/// A GLFW window, whose context is current while it lives.
class Window {
 public:
  /// Throws `Unavailable` with no display, or no OpenGL 4.5 on it.
  explicit Window(glm::ivec2 size);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// Waits for the user, for this long at most.
  Input wait(double seconds);

  bool is_closing() const;

  /// Zero while it is minimised.
  glm::ivec2 size() const;

  /// How much larger than usual the user wants text.
  float scale() const;

  void set_title(const std::string& title);
  void swap() const;
  void hide() const;

 private:
  struct Click {
    glm::vec2 at;
    int button;
    bool down;
  };

  void listen();
  glm::vec2 cursor() const;

  GLFWwindow* window_ = nullptr;
  std::shared_ptr<gl::Context> context_;
  std::string title_;
  Input input_;
  glm::vec2 cursor_{-1};
  std::deque<Click> clicks_;  ///< A frame takes one, so that none is lost however slow it is.
};

}  // namespace texelnet::viewer
