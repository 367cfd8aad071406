#pragma once

#include <glm/mat4x4.hpp>

#include "viewer/scene.h"

namespace texelnet::viewer {

/// Looks at the cube from -1 to 1, with z up. A flat one looks straight at its x and y.
struct Camera {
  float yaw = 30, pitch = 30;  ///< in degrees
  float zoom = 1;
  glm::vec2 pan{0};  ///< of the picture, in heights of the area
  bool flat = false;

  /// The left button turns it, or pans a flat one; the right pans; the wheel zooms about the
  /// pointer.
  void steer(const Input& input, const Area& area);

  /// To clip space, where the top of the area is at y = -1. `extent` is the part of the cube in
  /// use.
  glm::mat4 view(const Area& area, glm::vec3 extent = glm::vec3(1)) const;
};

/// The least and the greatest of each column, NaN aside.
std::vector<glm::vec2> column_ranges(MatrixView<const float> rows);

}  // namespace texelnet::viewer
