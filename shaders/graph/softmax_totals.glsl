// The first half of a softmax: a cell's largest value, and the sum of the exponentials below it.
vec4 compute(int sheet, ivec2 cell) {
  vec4 tops = read_inputs(0, cell).xxxx, sums = vec4(0.0);
  for (int n = 0; n < INPUT_SHEETS; ++n) {
    bvec4 real = lessThan(4 * n + ivec4(0, 1, 2, 3), ivec4(CHANNELS));
    tops = mix(tops, max(tops, read_inputs(n, cell)), real);
  }
  float top = max(max(tops.x, tops.y), max(tops.z, tops.w));
  for (int n = 0; n < INPUT_SHEETS; ++n) {
    sums += only_channels(exp(read_inputs(n, cell) - top), CHANNELS - 4 * n);
  }
  return vec4(top, dot(sums, vec4(1.0)), 0.0, 0.0);
}
