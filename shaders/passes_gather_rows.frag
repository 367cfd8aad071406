// Builds X from a table. A column of X holds SHEETS rows of the table.

uniform ivec2 first;       // the column and the row of X at which this target starts
uniform ivec2 table_size;  // values in a row, rows
layout(std430, binding = 0) readonly buffer Table { float table[]; };

in float row;
in float column;

layout(location = 0) out vec4 X[SHEETS];

void main() {
  for (int s = 0; s < SHEETS; ++s) {
    for (int i = 0; i < 4; ++i) {
      ivec2 at = ivec2(4 * (first.y + int(row)) + i, SHEETS * (first.x + int(column)) + s);
      X[s][i] = all(lessThan(at, table_size)) ? table[at.y * table_size.x + at.x] : 0.0;
    }
  }
}
