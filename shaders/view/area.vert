// One quad covers the viewport. `pixel` runs from its top left corner: row 0 of a frame is its top.

uniform vec2 area_size;

out vec2 pixel;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  pixel = corner * area_size;
  gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
}
