// Dear ImGui's vertices, in pixels.

uniform vec2 frame_size;

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 glyph;
layout(location = 2) in vec4 tint;

out vec2 place;
out vec4 shade;

void main() {
  place = glyph;
  shade = tint;
  gl_Position = vec4(2.0 * position / frame_size - 1.0, 0.0, 1.0);
}
