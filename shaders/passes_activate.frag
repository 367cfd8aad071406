// Bias and activation as a pass of their own: R = activation(products + B).

uniform sampler2DArray products;
uniform sampler2D B;
uniform sampler2DArray totals;  // for a softmax: from passes_totals.frag, a row for each band
uniform int activation;

in float row;
in float column;

layout(location = 0) out vec4 R[SHEETS];

vec4 softmax(vec4 sum, int c, int sheet) {
  vec2 all_bands = texelFetch(totals, ivec3(c, 0, sheet), 0).xy;
  for (int band = 1; band < textureSize(totals, 0).y; ++band) {
    vec2 next = texelFetch(totals, ivec3(c, band, sheet), 0).xy;
    float top = max(all_bands.x, next.x);
    all_bands = vec2(top, all_bands.y * exp(all_bands.x - top) + next.y * exp(next.x - top));
  }
  return exp(sum - all_bands.x) / all_bands.y;
}

void main() {
  int r = int(row), c = int(column);
  for (int s = 0; s < SHEETS; ++s) {
    vec4 sum = texelFetch(products, ivec3(c, r, s), 0) + texelFetch(B, ivec2(0, r), 0);
    R[s] = activation == SOFTMAX ? softmax(sum, c, s) : activate(activation, sum);
  }
}
