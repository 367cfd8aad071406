// One layer for a table of any size: Y = activation(X·Wᵀ + B).
//
// A work group owns 128 rows × 128 units of Y, and goes through the inputs 16 at a time: while it
// multiplies one slab in shared memory, the next is on its way to registers. An invocation owns
// 8 × 8 sums, as four blocks of 4 × 4.

layout(local_size_x = 256) in;

layout(std430, binding = 0) readonly buffer Inputs { float X[]; };   // has room for whole tiles
layout(std430, binding = 1) readonly buffer Weights { vec4 W[]; };   // [input][unit], padded
layout(std430, binding = 2) readonly buffer Biases { float B[]; };
layout(std430, binding = 3) buffer Outputs { float Y[]; };

uniform int first_row, inputs, units;
uniform ivec2 band;  // the first input and the end of those that W holds; later bands add to Y
uniform int activation;

const int SLAB = 16, PITCH = 33;  // odd, so that writing a column of a slab hits every bank
shared vec4 x_slab[SLAB * PITCH], w_slab[SLAB * 32];

int thread = int(gl_LocalInvocationIndex);
ivec2 corner = ivec2(gl_WorkGroupID.xy) * 128 + ivec2(0, first_row);

// Input k of four rows.
vec4 fetch_x(int row, int k) {
  int at = (corner.y + row) * inputs + min(k, inputs - 1);  // W is zero past the last input
  return vec4(X[at], X[at + inputs], X[at + 2 * inputs], X[at + 3 * inputs]);
}

vec4 fetch_w(int k) {
  return W[(k - band.x) * int(gl_NumWorkGroups.x) * 32 + corner.x / 4 + thread % 32];
}

void store(mat4 sums, ivec2 at) {
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      if (at.x + j >= units) continue;
      int index = (at.y + i) * units + at.x + j;
      float sum = sums[i][j] + (band.x == 0 ? B[at.x + j] : Y[index]);
      Y[index] = band.y == inputs ? activate(activation, vec4(sum)).x : sum;
    }
  }
}

void main() {
  // Neighbouring lanes share a row or a column, which halves the cost of their loads.
  int column = (thread & 1) | (thread >> 1 & 14), row = (thread >> 1 & 1) | (thread >> 4 & 14);
  mat4 top_left = mat4(0.0), top_right = mat4(0.0), bottom_left = mat4(0.0), bottom_right = mat4(0.0);

  int x_k = thread % SLAB, x_row = thread / SLAB, w_k = thread / 32;
  mat4 next = mat4(fetch_x(4 * x_row, band.x + x_k), fetch_x(4 * x_row + 64, band.x + x_k),
                   fetch_w(band.x + w_k), fetch_w(band.x + w_k + 8));
  for (int first = band.x; first < band.y; first += SLAB) {
    x_slab[x_k * PITCH + x_row] = next[0];
    x_slab[x_k * PITCH + x_row + 16] = next[1];
    w_slab[thread] = next[2];
    w_slab[thread + 256] = next[3];
    barrier();
    int ahead = first + SLAB < band.y ? first + SLAB : first;
    next = mat4(fetch_x(4 * x_row, ahead + x_k), fetch_x(4 * x_row + 64, ahead + x_k),
                fetch_w(ahead + w_k), fetch_w(ahead + w_k + 8));
    for (int k = 0; k < SLAB; ++k) {
      vec4 top = x_slab[k * PITCH + row], bottom = x_slab[k * PITCH + row + 16];
      vec4 left = w_slab[k * 32 + column], right = w_slab[k * 32 + column + 16];
      top_left += outerProduct(left, top);
      top_right += outerProduct(right, top);
      bottom_left += outerProduct(left, bottom);
      bottom_right += outerProduct(right, bottom);
    }
    barrier();
  }

  ivec2 at = corner + 4 * ivec2(column, row);
  store(top_left, at);
  store(top_right, at + ivec2(64, 0));
  store(bottom_left, at + ivec2(0, 64));
  store(bottom_right, at + ivec2(64, 64));
}
