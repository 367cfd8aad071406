#include "viewer/camera.h"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

namespace texelnet::viewer {

void Camera::steer(const Input& input, const Area& area) {
  if (area.holds(input.pressed_at)) {
    const glm::vec2 drag = input.motion / area.size.y;
    if (input.buttons[1] || (flat && input.buttons[0])) {
      pan += drag;
    } else if (input.buttons[0]) {
      yaw -= 200 * drag.x;
      pitch = std::clamp(pitch + 200 * drag.y, -89.0F, 89.0F);
    }
  }
  if (area.holds(input.mouse)) {
    const float factor = std::clamp(zoom * std::pow(1.25F, input.wheel), 0.2F, 2000.0F) / zoom;
    const glm::vec2 fixed = (input.mouse - area.centre()) / area.size.y;
    pan = fixed + factor * (pan - fixed);
    zoom *= factor;
  }
  if (input.typed('f')) std::tie(zoom, pan) = std::pair(1, glm::vec2(0));
}

glm::mat4 Camera::view(const Area& area, glm::vec3 extent) const {
  const float aspect = area.size.x / area.size.y;
  const glm::mat4 lens =
      scale(translate(glm::mat4(1), {2 * pan.x / aspect, 2 * pan.y, 0}), {zoom, -zoom, 1});
  extent = max(extent, 1e-6F);
  if (flat) {
    const float half = 1.04F * std::max(extent.y, extent.x / aspect);
    return lens * glm::ortho(-half * aspect, half * aspect, -half, half, -2.0F, 2.0F);
  }
  const glm::vec2 angles = radians(glm::vec2(yaw, pitch));
  const glm::vec3 towards(std::cos(angles.y) * glm::vec2(std::sin(angles.x), -std::cos(angles.x)),
                          std::sin(angles.y));
  const float radius = length(extent);
  const float distance = 3.2F * radius / std::min(aspect, 1.0F);
  return lens *
         glm::perspective(glm::radians(30.0F), aspect, 0.1F * radius, distance + 3 * radius) *
         lookAt(distance * towards, glm::vec3(0), glm::vec3(0, 0, 1));
}

std::vector<glm::vec2> column_ranges(MatrixView<const float> rows) {
  std::vector ranges(rows.columns(), glm::vec2(INFINITY, -INFINITY));
  for (Index y = 0; y < rows.rows(); ++y) {
    for (Index x = 0; x < rows.columns(); ++x) {
      ranges[x] = {std::min(ranges[x].x, rows(y, x)), std::max(ranges[x].y, rows(y, x))};
    }
  }
  for (glm::vec2& range : ranges) range = range.x <= range.y ? range : glm::vec2(0);
  return ranges;
}

}  // namespace texelnet::viewer
