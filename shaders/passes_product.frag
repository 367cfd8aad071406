// One layer: R = activation(W·X + B).
//
// A texel holds four numbers, so a fragment takes the dot products of four rows of W with one
// column of X. Fetching W is most of the cost. So X may have several sheets, each with a target of
// its own, and the fragment uses what it fetched on its column in every sheet.

uniform sampler2D W;       // texel (k, u): unit u's weights on inputs 4k to 4k + 3
uniform sampler2D B;       // texel (0, r): the biases of units 4r to 4r + 3
uniform sampler2DArray X;  // texel (c, k, sheet): inputs 4k to 4k + 3 of one vector
uniform bool finish;       // false leaves bias and activation to passes_activate.frag
uniform int activation;

in float row;
in float column;

layout(location = 0) out vec4 R[SHEETS];  // laid out like X, so the next layer samples it

void main() {
  int r = int(row), c = int(column);

  vec4 sum[SHEETS];
  for (int s = 0; s < SHEETS; ++s) sum[s] = vec4(0.0);

  int texels = textureSize(X, 0).y;
  for (int k = 0; k < texels; ++k) {
    mat4 rows = mat4(texelFetch(W, ivec2(k, 4 * r), 0), texelFetch(W, ivec2(k, 4 * r + 1), 0),
                     texelFetch(W, ivec2(k, 4 * r + 2), 0), texelFetch(W, ivec2(k, 4 * r + 3), 0));
    for (int s = 0; s < SHEETS; ++s) sum[s] += texelFetch(X, ivec3(c, k, s), 0) * rows;
  }

  vec4 bias = texelFetch(B, ivec2(0, r), 0);
  for (int s = 0; s < SHEETS; ++s) R[s] = finish ? activate(activation, sum[s] + bias) : sum[s];
}
