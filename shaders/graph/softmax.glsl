vec4 compute(int sheet, ivec2 cell) {
  vec2 totals = TOTALS(0, cell).xy;
  vec4 x = read_inputs(sheet, cell) - totals.x;
  return TAKES_LOGARITHM ? x - log(totals.y) : exp(x) / totals.y;
}
