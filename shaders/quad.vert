// One quad covers the target, and hands each fragment its row of W and its column of X.

uniform vec2 target_size;

out float row;
out float column;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  column = corner.x * target_size.x;
  row = corner.y * target_size.y;
  gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
}
