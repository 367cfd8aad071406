vec4 compute(int sheet, ivec2 cell) {
  vec4 sum = weight(BIASES + sheet);
  for (int row = 0; row < TAPS.y; ++row) {
    int at = WEIGHTS + (sheet * TAPS.y + row) * TAPS.x;
    EACH_TAP_COLUMN(sum += weight(at + column) * tap(sheet, tap_cell(cell, column, row));)
  }
  return sum;
}
