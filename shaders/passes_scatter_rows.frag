// Writes the last layer's outputs to a table: the inverse of passes_gather_rows.frag.

uniform sampler2DArray R;
uniform ivec2 first;
uniform ivec2 table_size;
layout(std430, binding = 0) writeonly buffer Table { float table[]; };

in float row;
in float column;

void main() {
  for (int s = 0; s < SHEETS; ++s) {
    vec4 outputs = texelFetch(R, ivec3(column, row, s), 0);
    for (int i = 0; i < 4; ++i) {
      ivec2 at = ivec2(4 * (first.y + int(row)) + i, SHEETS * (first.x + int(column)) + s);
      if (all(lessThan(at, table_size))) table[at.y * table_size.x + at.x] = outputs[i];
    }
  }
}
