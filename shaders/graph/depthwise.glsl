vec4 compute(int sheet, ivec2 cell) {
  vec4 sum = weight(BIASES + sheet);
  for (int t = 0; t < TAPS.x * TAPS.y; ++t) {
    sum += weight(WEIGHTS + sheet * TAPS.x * TAPS.y + t) * tap(sheet, tap_cell(cell, t));
  }
  return sum;
}
