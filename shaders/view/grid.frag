// A grid of units. A fragment finds the cell that it lies in, and reads that unit's vector straight
// from the trainer's buffer.

const int U_MATRIX = 0, COMPONENT = 1, PICTURES = 2, BARS = 3;  // render::GridView::Mode

layout(std430, binding = 0) readonly buffer Units { float units[]; };
layout(std430, binding = 1) readonly buffer Cells { int unit_of_cell[]; };
layout(std430, binding = 2) readonly buffer UMatrix { float u_matrix[]; };

uniform int mode;
uniform ivec2 cells;
uniform bool hexagonal;
uniform vec2 area_size;
uniform int columns;
uniform int component;
uniform int picture_width;
uniform vec2 range;

in vec2 pixel;

layout(location = 0) out vec4 colour;

// The hexagon that holds a place: the nearer centre of the two rows around it.
ivec2 hexagon_at(vec2 place) {
  ivec2 best;
  float least = 1e30;
  for (int i = 0; i < 2; ++i) {
    int row = int(floor(place.y - 0.5)) + i;
    float x = place.x - 0.5 * float(row & 1);
    vec2 arm = vec2(fract(x) - 0.5, (place.y - float(row) - 0.5) * sqrt(0.75));
    if (dot(arm, arm) < least) least = dot(arm, arm), best = ivec2(floor(x), row);
  }
  return best;
}

// Greater values are darker, as in the pictures of `som plot`.
vec3 vector_colour(int unit, vec2 inside) {
  if (mode == PICTURES) {
    ivec2 size = ivec2(picture_width, columns / picture_width);
    ivec2 at = min(ivec2(inside * vec2(size)), size - 1);
    return vec3(1.0 - share_of(units[unit * columns + at.y * size.x + at.x], range));
  }
  int column = min(int(inside.x * float(columns)), columns - 1);
  float share = share_of(units[unit * columns + column], range);
  return 1.0 - inside.y < 0.05 + 0.95 * share ? scale_colour(share) : vec3(0.16, 0.17, 0.2);
}

void main() {
  vec2 extent = vec2(cells) + vec2(hexagonal ? 0.5 : 0.0, 0.0);
  vec2 place = pixel / area_size * extent;
  place.x -= hexagonal && mode >= PICTURES ? 0.5 * float(int(place.y) & 1) : 0.0;
  ivec2 cell = hexagonal && mode < PICTURES ? hexagon_at(place) : ivec2(floor(place));
  if (any(lessThan(cell, ivec2(0))) || any(greaterThanEqual(cell, cells))) discard;
  int unit = unit_of_cell[cell.y * cells.x + cell.x];
  if (unit < 0) discard;

  if (mode >= PICTURES) {
    vec2 side = area_size / extent;
    if (any(lessThan(fract(place) * side, vec2(side.x > 12.0 ? 1.0 : 0.0)))) discard;
    colour = vec4(vector_colour(unit, fract(place)), 1.0);
  } else {
    float value = mode == U_MATRIX ? u_matrix[unit] : units[unit * columns + component];
    colour = vec4(scale_colour(share_of(value, range)), 1.0);
  }
}
