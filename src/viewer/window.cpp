#include "viewer/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "core/error.h"

namespace texelnet::viewer {
namespace {

constexpr glm::ivec2 least_size(160, 120);

std::string last_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "GLFW gives no reason";
}

Window& owner(GLFWwindow* window) {
  return *static_cast<Window*>(glfwGetWindowUserPointer(window));
}

}  // namespace

Window::Window(glm::ivec2 size) {
  const auto refusal = [] {
    const std::string cause = last_error();
    glfwTerminate();
    return Unavailable("no window can be opened (" + cause +
                       "); --screenshot FILE draws without one");
  };
  if (glfwInit() == GLFW_FALSE) throw refusal();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  window_ = glfwCreateWindow(size.x, size.y, "texelnet", nullptr, nullptr);
  if (window_ == nullptr) throw refusal();
  glfwSetWindowSizeLimits(window_, least_size.x, least_size.y, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window_);
  if (gladLoadGL(glfwGetProcAddress) == 0) throw refusal();
  glfwSwapInterval(1);
  context_ = gl::Context::adopt();
  listen();
}

Window::~Window() { glfwTerminate(); }

void Window::listen() {
  glfwSetWindowUserPointer(window_, this);
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    owner(window).cursor_ = {x, y};
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int /*mods*/) {
    if (button > GLFW_MOUSE_BUTTON_RIGHT) return;
    owner(window).clicks_.push_back({owner(window).cursor(), button, action == GLFW_PRESS});
  });
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double /*x*/, double y) {
    owner(window).input_.wheel += float(y);
  });
  glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned letter) {
    if (letter < 128) owner(window).input_.keys += char(std::tolower(int(letter)));
  });
  glfwSetKeyCallback(window_,
                     [](GLFWwindow* window, int key, int /*code*/, int action, int /*mods*/) {
                       if (key == GLFW_KEY_ESCAPE && action == GLFW_PRESS)
                         glfwSetWindowShouldClose(window, GLFW_TRUE);
                     });
}

glm::vec2 Window::cursor() const {
  glm::ivec2 units;
  glfwGetWindowSize(window_, &units.x, &units.y);
  return cursor_ * (float(size().x) / float(std::max(units.x, 1)));
}

Input Window::wait(double seconds) {
  if (seconds > 0 && clicks_.empty() && input_.keys.empty()) {
    glfwWaitEventsTimeout(seconds);
  } else {
    glfwPollEvents();
  }
  const glm::vec2 before = input_.mouse;
  input_.mouse = clicks_.empty() ? cursor() : clicks_.front().at;
  Input now = input_;
  now.motion = input_.mouse - before;
  if (!clicks_.empty()) {
    const auto [at, button, down] = clicks_.front();
    // A drag ends where the button rose, and starts where it fell.
    if (down || now.motion == glm::vec2(0)) {
      input_.buttons.at(button) = down;
      if (down) input_.pressed_at = at;
      clicks_.pop_front();
      now = input_;
    }
  }
  input_.wheel = 0;
  input_.keys.erase(0, 1);
  now.keys.resize(std::min<std::size_t>(now.keys.size(), 1));
  return now;
}

bool Window::is_closing() const { return glfwWindowShouldClose(window_) != 0; }

glm::ivec2 Window::size() const {
  glm::ivec2 pixels(0);
  if (glfwGetWindowAttrib(window_, GLFW_ICONIFIED) == 0)
    glfwGetFramebufferSize(window_, &pixels.x, &pixels.y);
  return pixels;
}

float Window::scale() const {
  float factor = 1;
  glfwGetWindowContentScale(window_, &factor, nullptr);
  return std::clamp(factor, 1.0F, 4.0F);
}

void Window::set_title(const std::string& title) {
  if (title != title_) glfwSetWindowTitle(window_, (title_ = title).c_str());
}

void Window::swap() const { glfwSwapBuffers(window_); }

void Window::hide() const { glfwHideWindow(window_); }

}  // namespace texelnet::viewer
