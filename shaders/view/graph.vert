// Dots, or the lines between them, pulled straight from buffers of rows: there are no attributes.
// Two vertices stand for each entry of a row's links; those of an empty entry lie outside the view.

layout(std430, binding = 0) readonly buffer Places { float places[]; };
layout(std430, binding = 1) readonly buffer Links { float links[]; };

uniform mat4 view;
uniform int first_row, stride;
uniform ivec3 axes;    // the columns of x, y and z; -1 for none
uniform int presence;  // a column that is 0 in rows to leave out; or -1
uniform int link_count, first_link, link_stride;  // no links for dots
uniform float dot_size;
uniform vec4 tint;
uniform int colour_column;  // which is shown on the scale in place of the tint; or -1
uniform vec2 range;

out vec4 shade;

float cell(int row, int column) { return column < 0 ? 0.0 : places[(first_row + row) * stride + column]; }

void main() {
  int row = gl_VertexID, other = 0;
  if (link_count > 0) {
    row = gl_VertexID / 2 / link_count;
    other = int(links[(first_row + row) * link_stride + first_link + gl_VertexID / 2 % link_count]);
  }
  gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
  gl_PointSize = dot_size;
  shade = tint;
  if (other < 0 || (presence >= 0 && cell(row, presence) == 0.0)) return;
  if (link_count > 0 && gl_VertexID % 2 == 1) row = other;

  vec3 place = vec3(cell(row, axes.x), cell(row, axes.y), cell(row, axes.z));
  if (any(isnan(place))) return;
  gl_Position = view * vec4(place, 1.0);
  if (colour_column >= 0) {
    shade.rgb = scale_colour(share_of(cell(row, colour_column), range));
  }
}
