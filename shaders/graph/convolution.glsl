// A convolution that reads its inputs where they lie. An invocation owns CELLS cells of SHEETS
// sheets, so each weight that it loads serves CELLS sums, and each input 4 * SHEETS.

void operate() {
  EACH_SHEET(EACH_CELL(values[c * SHEETS + s] = weight(BIASES + first_sheet + s);))
  for (int sheet = 0; sheet < INPUT_SHEETS; ++sheet) {
    for (int t = 0; t < TAPS.x * TAPS.y; ++t) {
      int at = WEIGHTS + 4 * ((sheet * TAPS.x * TAPS.y + t) * OUTPUT_SHEETS + first_sheet);
      vec4 x[CELLS];
      EACH_CELL(x[c] = tap(sheet, tap_cell(cells[c], t % TAPS.x, t / TAPS.x));)
      EACH_SHEET(EACH_LANE(
        vec4 w = weight(at + 4 * s + i);
        EACH_CELL(values[c * SHEETS + s] += w * x[c][i];)))
    }
  }
}
