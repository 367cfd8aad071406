// What an invocation owns: CELLS cells of the SHEETS sheets from `first_sheet` on. A sheet is four
// channels of a plane, and a cell is a position in the whole plane, whichever tile is stored.
// `values` are those of the kernel's first pass, and `results` are what it writes.
int first_sheet;
ivec2 cells[CELLS];
vec4 values[CELLS * SHEETS], results[CELLS * RESULTS];

// For a fragment, which has one cell.
void own_block(int sheet, ivec2 cell) {
  first_sheet = sheet;
  cells[0] = cell;
}

// A block may reach past the last sheet, and then repeats it.
int output_sheet(int s) { return min(first_sheet + s, OUTPUT_SHEETS - 1); }
