// What a softmax needs to know of each column: its largest sum, and Σ exp(sum - largest).
// Units that only pad a texel have a hugely negative bias, so they add nothing.

uniform sampler2DArray products;
uniform sampler2D B;

in float column;

layout(location = 0) out vec4 totals[SHEETS];

vec4 sums(int r, int sheet) {
  return texelFetch(products, ivec3(column, r, sheet), 0) + texelFetch(B, ivec2(0, r), 0);
}

void main() {
  int texels = textureSize(products, 0).y;
  for (int s = 0; s < SHEETS; ++s) {
    vec4 tops = sums(0, s), total = vec4(0.0);
    for (int r = 1; r < texels; ++r) tops = max(tops, sums(r, s));
    float top = max(max(tops.x, tops.y), max(tops.z, tops.w));
    for (int r = 0; r < texels; ++r) total += exp(sums(r, s) - top);
    totals[s] = vec4(top, dot(total, vec4(1.0)), 0.0, 0.0);
  }
}
