// Work groups are numbered by their sheets along x, and by their cells along y.
uniform int first_group;

// What lies outside the plane goes to texel 0, which no plane uses. Behind a branch, NVIDIA's
// compiler computes a chain cell after cell, and spills all its weights to keep them for the next.
void store(int sheet, ivec2 cell, vec4 value) {
  bool is_stored = all(lessThan(ivec3(cell - ORIGIN, sheet), ivec3(SIZE, RESULT_SHEETS)));
  int index = RESULT_OFFSET + index_in_plane(sheet, cell - ORIGIN, SIZE);
  written_planes[index * int(is_stored)] = value;
}

void main() {
  int group = first_group + int(gl_WorkGroupID.y);
  ivec2 thread = ivec2(gl_LocalInvocationID.xy);
  first_sheet = int(gl_GlobalInvocationID.z + gl_WorkGroupID.x * gl_WorkGroupSize.z) * SHEETS;
#if TILED
  int across = (SIZE.x + TILE.x - 1) / TILE.x;
  ivec2 corner = ORIGIN + TILE * ivec2(group % across, group / across);
  EACH_CELL(cells[c] = corner + ivec2(thread.x, thread.y * CELLS + c);)
#else
  // Cells are counted row after row, so that a thin plane fills its groups too.
  EACH_CELL(
    int n = (group * CELLS + c) * TILE.x + thread.x;
    cells[c] = ORIGIN + ivec2(n % SIZE.x, n / SIZE.x);)
  if (cells[0].y >= ORIGIN.y + SIZE.y) return;
#endif
  run_kernel();
  EACH_RESULT(EACH_CELL(store(first_sheet + s, cells[c], results[c * RESULTS + s]);))
}
