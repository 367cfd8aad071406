void operate() {
  EACH_SHEET(EACH_CELL(values[c * SHEETS + s] = compute(output_sheet(s), cells[c]);))
}
