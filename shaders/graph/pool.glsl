// The largest or the mean of a window's taps, without those on a zero border. A copy is the mean of
// one tap.
vec4 compute(int sheet, ivec2 cell) {
  vec4 result = vec4(0.0);
  int count = 0;
  for (int row = 0; row < TAPS.y; ++row) {
    EACH_TAP_COLUMN(
      ivec2 at = tap_cell(cell, column, row);
      vec4 x = tap(sheet, at);
      bool counts = !ZERO_BORDER || is_inside(at);
      result = !TAKES_LARGEST || count == 0 ? result + x : counts ? max(result, x) : result;
      count += int(counts);)
  }
  return TAKES_LARGEST || TAPS == ivec2(1) ? result : result / float(max(count, 1));
}
