// An item is one tap of one cell: a value of the table that a network is run on.

layout(std430, binding = 5) readonly buffer Taps { PlacedTap taps[]; };
layout(std430, binding = 6) writeonly buffer Table { float table[]; };

uniform int tap_count, first_cell, width, level;

void item(int i) {
  PlacedTap tap = taps[i % tap_count];
  int cell = first_cell + i / tap_count;
  table[i] = tap_value(tap.cells, ivec2(tap.x, tap.y), level, ivec2(cell % width, cell / width));
}
