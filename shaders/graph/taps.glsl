// What a pass's window reads, borders included.

bool is_inside(ivec2 cell) {
  return all(greaterThanEqual(cell, ivec2(0))) && all(lessThan(cell, INPUT_SIZE));
}

vec4 tap(int sheet, ivec2 cell) {
  ivec2 last = INPUT_SIZE - 1;
  ivec2 mirrored = max(min(cell, 2 * last - cell), -cell);
  vec4 value = read_inputs(sheet, clamp(REFLECTS ? mirrored : cell, ivec2(0), last));
  return mix(value, vec4(0.0), bvec4(ZERO_BORDER && !is_inside(cell)));
}

// Where a tap of an output cell lies in the input.
ivec2 tap_cell(ivec2 cell, int column, int row) {
  return START + STRIDE * cell + DILATION * ivec2(column, row);
}
