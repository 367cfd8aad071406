// Puts the last layer's outputs back at their pixels: the inverse of passes_gather_page.frag.

uniform sampler2DArray R;
uniform int first_column;
uniform int columns;
uniform int page_width;
uniform float threshold;

layout(location = 0) out float mask;
layout(location = 1) out float probability;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  int c = pixel.y / SHEETS * page_width + pixel.x - first_column;
  if (c < 0 || c >= columns) discard;
  float value = texelFetch(R, ivec3(c, 0, pixel.y % SHEETS), 0).x;
  probability = value;
  mask = mask_tone(value, threshold);
}
