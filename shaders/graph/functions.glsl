// The element-wise functions that GLSL lacks. All stay finite where exp overflows; some drivers'
// own tanh gives NaN there.

vec4 sigmoid(vec4 x) { return 1.0 / (1.0 + exp(min(-x, 88.0))); }

vec4 safe_tanh(vec4 x) { return 2.0 * sigmoid(2.0 * x) - 1.0; }

// Abramowitz and Stegun 7.1.26, which is within 1.5e-7.
vec4 error_function(vec4 x) {
  vec4 t = 1.0 / (1.0 + 0.3275911 * abs(x));
  vec4 series =
      0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429)));
  return sign(x) * (1.0 - t * series * exp(-x * x));
}

// GLSL's own pow is undefined for a base that is not positive.
float power(float x, float y) {
  if (y == 0.0) return 1.0;
  if (x == 0.0 && y > 0.0) return 0.0;
  if (x > 0.0 || y != floor(y)) return pow(x, y);
  return (mod(y, 2.0) == 0.0 ? 1.0 : -1.0) * pow(-x, y);
}

vec4 power(vec4 x, vec4 y) {
  return vec4(power(x.x, y.x), power(x.y, y.y), power(x.z, y.z), power(x.w, y.w));
}

// It tests the bits, because a compiler may assume that isnan is false.
bvec4 is_missing(vec4 x) {
  return greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u));
}

// The lanes of a sheet past a plane's last channel hold zero, so that no NaN hides there.
vec4 only_channels(vec4 x, int count) {
  return mix(vec4(0.0), x, lessThan(ivec4(0, 1, 2, 3), ivec4(count)));
}
