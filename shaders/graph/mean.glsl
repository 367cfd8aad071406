// The mean of COUNT cells along AXIS, from cell FIRST on.
vec4 compute(int sheet, ivec2 cell) {
  int count = COUNT.x * AXIS.x + COUNT.y * AXIS.y;
  vec4 sum = vec4(0.0);
  for (int n = 0; n < count; ++n) sum += read_inputs(sheet, cell + AXIS * (FIRST + n));
  return sum / float(count);
}
