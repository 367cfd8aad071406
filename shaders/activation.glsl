// The element-wise activations. `activation_code` in src/mlp_gl/network_glsl.cpp gives the numbers.
const int IDENTITY = 0, RELU = 1, SIGMOID = 2, TANH = 3, SOFTMAX = 4;

// Both forms stay finite when exp overflows; some drivers' own tanh gives NaN there.
vec4 activate(int activation, vec4 sum) {
  switch (activation) {
    case RELU: return max(sum, 0.0);
    case SIGMOID: return 1.0 / (1.0 + exp(-sum));
    case TANH: return 2.0 / (1.0 + exp(-2.0 * sum)) - 1.0;
    case IDENTITY:
    case SOFTMAX: return sum;  // A softmax follows in a pass of its own.
  }
  return vec4(uintBitsToFloat(0x7fc00000u));  // NaN, so that an unknown number cannot go unseen
}
