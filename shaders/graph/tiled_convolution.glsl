// A convolution through shared memory.
//
// A work group owns a tile of cells and gl_WorkGroupSize.z * SHEETS sheets. It goes through the
// input in slabs of DEPTH sheets: while it multiplies one slab's window and filters in shared
// memory, the next are on their way to registers. An invocation owns a column of CELLS cells of
// SHEETS sheets, so the taps of one column share inputs, and a warp reads each weight together.

const int THREADS = int(gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z);
const ivec2 WINDOW = (TILE - 1) * STRIDE + (TAPS - 1) * DILATION + 1;

// A row of the window is sorted by its columns' remainders of the stride, so that neighbouring
// invocations read neighbouring banks.
const int RUN = (WINDOW.x + STRIDE.x - 1) / STRIDE.x, PITCH = RUN * STRIDE.x;
const int AREA = PITCH * WINDOW.y, TAP_COUNT = TAPS.x * TAPS.y;
const int FILTERS_PER_TAP = 4 * SHEETS * int(gl_WorkGroupSize.z);

shared vec4 window[DEPTH * AREA], filters[DEPTH * TAP_COUNT * FILTERS_PER_TAP];
vec4 next_window[WINDOW_LOADS], next_filters[FILTER_LOADS];

ivec3 local = ivec3(gl_LocalInvocationID);

// The k-th of the slots that this invocation fills. The spare ones repeat the last.
int slot(int k, int slots) { return min(k * THREADS + int(gl_LocalInvocationIndex), slots - 1); }

// A slab that reaches past the input repeats its end, which is then not multiplied.
void load_slab(int first) {
  ivec2 corner = tap_cell(cells[0] - local.xy * ivec2(1, CELLS), 0, 0);
  EACH_WINDOW_LOAD(
    int n = slot(k, window.length());
    int sheet = DEPTH == 1 ? first : min(first + n / AREA, INPUT_SHEETS - 1);
    int column = n % PITCH % RUN * STRIDE.x + n % PITCH / RUN;
    next_window[k] = tap(sheet, corner + ivec2(column, n % AREA / PITCH));)
  int at = WEIGHTS + 4 * (first_sheet - local.z * SHEETS);
  EACH_FILTER_LOAD(
    int n = slot(k, filters.length());
    int t = min(first * TAP_COUNT + n / FILTERS_PER_TAP, INPUT_SHEETS * TAP_COUNT - 1);
    next_filters[k] = weight(at + 4 * t * OUTPUT_SHEETS + n % FILTERS_PER_TAP);)
}

void multiply_column(int layer, int column) {
  int shift = column * DILATION.x;
  int top = layer * AREA + local.y * CELLS * STRIDE.y * PITCH + local.x;
  top += shift % STRIDE.x * RUN + shift / STRIDE.x;
  int at = (layer * TAP_COUNT + column) * FILTERS_PER_TAP + 4 * SHEETS * local.z;
  EACH_TAP_ROW(
    vec4 x[CELLS];
    EACH_CELL(x[c] = window[top + (c * STRIDE.y + row * DILATION.y) * PITCH];)
    EACH_SHEET(EACH_LANE(
      vec4 w = filters[at + row * TAPS.x * FILTERS_PER_TAP + 4 * s + i];
      EACH_CELL(values[c * SHEETS + s] += w * x[c][i];))))
}

void operate() {
  EACH_SHEET(EACH_CELL(values[c * SHEETS + s] = weight(BIASES + first_sheet + s);))
  load_slab(0);
  for (int first = 0; first < INPUT_SHEETS; first += DEPTH) {
    EACH_WINDOW_LOAD(window[slot(k, window.length())] = next_window[k];)
    EACH_FILTER_LOAD(filters[slot(k, filters.length())] = next_filters[k];)
    barrier();
    if (first + DEPTH < INPUT_SHEETS) load_slab(first + DEPTH);
    int layers = DEPTH == 1 ? 1 : min(DEPTH, INPUT_SHEETS - first);
    for (int layer = 0; layer < layers; ++layer) {
      for (int column = 0; column < TAP_COLUMNS; ++column) multiply_column(layer, column);
    }
    barrier();
  }
}
