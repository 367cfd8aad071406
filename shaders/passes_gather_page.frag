// Builds X from a page. A column of X holds the windows of SHEETS pixels, one above the other;
// columns run along the page, and then on to the next SHEETS lines.

uniform sampler2D page;
uniform ivec2 first;  // the column and the row of X at which this target starts
layout(std430, binding = 0) readonly buffer Taps { ivec2 taps[]; };

in float row;
in float column;

layout(location = 0) out vec4 X[SHEETS];

void main() {
  ivec2 size = textureSize(page, 0);
  int c = first.x + int(column), r = first.y + int(row);
  ivec2 pixel = ivec2(c % size.x, c / size.x * SHEETS);
  for (int i = 0; i < 4; ++i) {
    ivec2 tap = pixel + taps[4 * r + i];
    for (int s = 0; s < SHEETS; ++s) {
      X[s][i] = grey_value(texelFetch(page, clamp(tap + ivec2(0, s), ivec2(0), size - 1), 0).r);
    }
  }
}
