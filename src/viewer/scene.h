#pragma once

#include <array>
#include <map>
#include <string>

#include "io/file/files.h"
#include "render/render_target.h"

namespace texelnet::viewer {

using render::Area;

/// What the user has done since the last frame.
struct Input {
  glm::vec2 mouse{-1}, motion{0};
  glm::vec2 pressed_at{-1};       ///< where the drag began
  std::array<bool, 2> buttons{};  ///< left and right
  float wheel = 0;
  std::string keys;  ///< as typed, in lower case

  bool typed(char key) const { return keys.find(key) != std::string::npos; }
};

/// One job, as the viewer shows it. It lives within the viewer's GL context.
class Scene {
 public:
  virtual ~Scene() = default;

  /// Lays out the first controls, and does all that needs the context as the back ends expect it.
  virtual void prepare(const Input& input) = 0;

  /// Draws into `area`, and may lay out more controls.
  virtual void draw(const Area& area, const Input& input) = 0;

  /// Lets it run by itself. Until then it stands at its start.
  virtual void play() {}

  /// Whether it changes with no input.
  virtual bool is_running() const = 0;

  /// For recordings: goes on to frame `number` of `frames`, and waits. False if there is none.
  virtual bool seek(Index number, Index frames) = 0;

  /// Takes this many steps, or all that are left, and waits.
  virtual void advance(Index /*steps*/) {}

  /// Writes the model or the mask, as it is now.
  virtual void save() = 0;

  /// A few words, as of the last frame.
  virtual std::string status() const = 0;
  virtual std::map<std::string, double> figures() const = 0;
};

}  // namespace texelnet::viewer
